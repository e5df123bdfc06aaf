//! A workspace that differs from the others in all it can: it has no root package, is of edition 2021,
//! denies warnings, calls the dependency `gpu`, and has spaces and other scripts in its paths.

use std::fs;

use unisycl_test_support::builds::PROFILE;

use crate::outcome::Outcome;
use crate::project::{CHECKOUT, Device, Project};

const KERNELS: &str = r#"
    use gpu::prelude::*;

    pub trait Step: Copy + Send + Sync + 'static { fn step(self, x: u32) -> u32; }

    #[sycl_kernel(work_group_size = 1)]
    pub fn twice<S: Step>(_: Item, step: S, y: &mut u32) { *y = step.step(step.step(*y)) + ten() }

    fn ten() -> u32 {
        let mut ten = 10;
        if gpu::DeviceKind::current() == gpu::DeviceKind::Cuda {
            // SAFETY: the instruction touches only its operand.
            unsafe { gpu::ptx!("mov.u32 {}, 10;", out(u32) ten) };
        }
        ten
    }

    #[sycl_host]
    pub fn run<S: Step>(step: S) -> gpu::Result<u32> {
        let queue = Queue::new(&Device::select()?)?;
        let mut y = queue.upload(&[1])?;
        queue.parallel_for(1, (Value(step), &mut y), twice::<S>)?;
        queue.parallel_for(1, (&y,), #[sycl_kernel] |_, y| gpu::println!("größe {}", y[0]))?;
        Ok(queue.download(&y)?[0])
    }
"#;

/// A crate's own instance of the generic kernel, which gives `factor * factor + 10`.
fn scaling(library: &str, factor: u32) -> String {
    format!(
        "#[derive(Clone, Copy)]
        struct Scale;
        impl {library}::Step for Scale {{ fn step(self, x: u32) -> u32 {{ {factor} * x }} }}
        #[gpu::sycl_host]
        fn scale() -> u32 {{ {library}::run(Scale).unwrap() }}"
    )
}

/// It has the library `{name}_kernels`, and the package `name` with no source yet.
fn workspace(name: &str, app_manifest: &str) -> Project {
    let project = Project::in_folder(&format!("{name} año 工作"), name);
    let root = format!(
        "[workspace]
        members = ['the app']
        resolver = '2'
        dependencies.gpu = {{ package = 'unisycl', path = '{CHECKOUT}' }}
        {PROFILE}"
    );
    let member = |name: &str| {
        format!(
            "[package]\nname = '{name}'\nedition = '2021'\n[dependencies]\ngpu.workspace = true\n"
        )
    };
    let kernels = format!("{name}_kernels");
    let app = format!(
        "{}{kernels}.path = '../kérnels'\n{app_manifest}",
        member(name)
    );
    let library = "#[path = \"noyau é.rs\"] mod file; pub use file::*;";
    project
        .write("Cargo.toml", &root)
        .write("the app/Cargo.toml", &app)
        .write("kérnels/Cargo.toml", &member(&kernels))
        .write("kérnels/src/lib.rs", &strict(library))
        .write("kérnels/src/noyau é.rs", KERNELS);
    project
}

fn strict(source: &str) -> String {
    format!("#![deny(warnings)]\n{source}")
}

#[test]
fn a_binary_a_bench_and_a_unit_test_each_instantiate_a_generic_kernel() {
    let project = workspace("spaced", "[[bench]]\nname = 'timed'\nharness = false");
    let program = |factor| strict(&(scaling("spaced_kernels", factor) + "fn main() { scale(); }"));
    let test = "#[test] fn scales() { assert_eq!(scale(), 35) }";
    let tests = format!(
        "#[cfg(test)] mod tests {{ {} {test} }} pub use",
        scaling("crate", 5)
    );
    project
        .write("the app/src/main.rs", &program(3))
        .write("the app/benches/timed.rs", &program(4))
        .edit("kérnels/src/lib.rs", "pub use", &tests)
        .prints("run", "größe 19")
        .prints(
            "bench --profile dev --config release.toml --bench timed",
            "größe 26",
        );
    for outcome in project.cargo_on_each_device("test --lib -p spaced_kernels") {
        outcome.succeeds().says("1 passed");
    }
    for command in ["clippy --workspace", "doc --workspace --no-deps"] {
        let _ = project.cargo(command).succeeds();
    }

    project.edit("kérnels/src/noyau é.rs", "y[0]", "y[1]");
    for outcome in project.cargo_on_each_device("run") {
        outcome.fails().says("kérnels/src/noyau é.rs:23:");
    }
}

#[test]
fn an_error_is_at_the_users_line() {
    let project = workspace("misplaced", "");
    let main = scaling("misplaced_kernels", 3) + "fn main() { scale(); }";
    project.write("the app/src/main.rs", &strict(&main));
    project.edit("the app/src/main.rs", "3 * x", "*Box::new(x)");
    (project.cargo("build").has_one_error("heap"))
        .says("kérnels/src/noyau é.rs:7:")
        .says("the app/src/main.rs:4:");
}

#[test]
fn a_c_program_loads_a_cdylib_and_launches_its_kernel() {
    const LOADER: &str = r#"
        #include <dlfcn.h>
        #include <stdio.h>
        int main(int count, char **arguments) {
            for (int round = 0; round < 2; round++) {
                void *library = dlopen(arguments[1], RTLD_NOW);
                if (!library) return puts(dlerror()), 1;
                unsigned (*answer)(void) = dlsym(library, "answer");
                printf("%u\n", answer());
                fflush(stdout);
                dlclose(library);
            }
        }
    "#;
    let project = workspace("plugin", "[lib]\ncrate-type = ['cdylib']");
    let export = r#"#[no_mangle] pub extern "C" fn answer() -> u32 { scale() }"#;
    let library = strict(&(scaling("plugin_kernels", 6) + export));
    project
        .write("the app/src/lib.rs", &library)
        .write("loader.c", LOADER);
    let _ = project.cargo("build").succeeds();
    let _ = Outcome::of(project.command("cc").args(["loader.c", "-oloader", "-ldl"])).succeeds();

    // The library needs nothing that the build left beside it.
    let library = project.folder.join("plugin.so");
    fs::copy(project.binary().with_file_name("libplugin.so"), &library).unwrap();
    for device in Device::ALL {
        let mut loader = project.command(project.folder.join("loader"));
        let outcome = Outcome::of(device.select(&mut loader).arg(&library)).succeeds();
        assert_eq!(outcome.stdout, "größe 46\n46\n".repeat(2));
    }
}

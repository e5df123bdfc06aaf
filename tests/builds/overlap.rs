//! Rebuilds whose kernels go into the program after it is linked.

use std::fs;

use crate::outcome::Outcome;
use crate::project::Project;
use crate::source::computing;

const UNFINISHED: &str = "this file was copied before rustc had finished it";

/// A project that has been built once, whose linker keeps a copy of its output, and counts its runs.
fn built_once(name: &str, items: &str) -> Project {
    let project = Project::new(name);
    let linker = r#"
        cc "$@" || exit
        while [ "$1" != -o ]; do shift; done
        cp "$2" copy; echo >>links"#;
    project.script("linker", linker);
    project
        .wrap_rustc(r#"exec "$@" -Clinker=./linker"#)
        .write("src/main.rs", &computing(items, "*y + 1"))
        .clean(name);
    project.prints("run", "2");
    project
}

fn links(project: &Project) -> usize {
    fs::read(project.folder.join("links")).unwrap().len()
}

#[test]
fn a_program_that_is_copied_too_soon_says_so() {
    let project = built_once("copied", "");
    project.edit("src/main.rs", "*y + 1", "*y + 2");
    project.prints("run", "3");
    assert_eq!(links(&project), 2);
    let copy = project.folder.join("copy");
    let [_, cpu, gpu] = project.run_on_each_device(&copy);
    cpu.fails().says(UNFINISHED);
    gpu.fails().says(UNFINISHED);

    let mut build = project.cargo_command("build");
    let _ = Outcome::of(build.env("UNISYCL_WAIT_FOR_KERNELS", "1")).succeeds();
    for outcome in project.run_on_each_device(&copy) {
        assert_eq!(outcome.succeeds().stdout, "3\n");
    }
}

#[test]
fn the_room_hides_its_names_from_the_crate() {
    let items = "#[allow(non_upper_case_globals, unused)] static bytes: u8 = 0;";
    let project = built_once("names", items);
    project.edit("src/main.rs", "*y + 1", "*y + 2");
    project.prints("run", "3");
    assert_eq!(links(&project), 2);
}

#[test]
fn an_image_may_outgrow_its_room() {
    let table = "static TABLE: [u32; 1 << 16] = [0x0707_0707; 1 << 16];";
    let project = built_once("outgrown", "");
    project.write("src/main.rs", &computing(table, "TABLE[*y as usize] % 256"));
    project.prints("run", "7");
    assert_eq!(links(&project), 3);

    project.edit("src/main.rs", "% 256", "% 256 + 1");
    project.prints("run", "8");
    assert_eq!(links(&project), 4);
}

/// An attribute that might remove a function has the next function hold the image too.
#[test]
fn every_copy_of_the_room_is_filled() {
    let project = built_once("copies", "#[sycl_host] #[rustfmt::skip] fn _first() {}");
    project.edit("src/main.rs", "*y + 1", "*y + 2");
    project.prints("run", "3");
    assert_eq!(links(&project), 2);
    let count = |file, text| {
        let bytes = fs::read(file).unwrap();
        String::from_utf8_lossy(&bytes).matches(text).count()
    };
    assert_eq!(count(project.folder.join("copy"), UNFINISHED), 2);
    assert_eq!(count(project.binary(), UNFINISHED), 0);
}

#[test]
fn builds_wait_until_a_kernel_is_mended() {
    let project = built_once("mended", "");
    project.edit("src/main.rs", "*y + 1", "*Box::new(*y) + 2");
    for _ in 0..2 {
        let _ = project.cargo("build").has_one_error("uses the heap");
        assert_eq!(links(&project), 2);
        assert!(!project.work_folder().with_extension("").exists());
    }
    project.edit("src/main.rs", "*Box::new(*y)", "*y");
    project.prints("run", "3");
}

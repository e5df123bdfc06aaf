//! What one crate builds to.

use std::fmt::Write;

use crate::outcome::Outcome;
use crate::project::{Project, with_simulator};
use crate::source::computing;

#[test]
fn the_first_example_needs_only_the_dependency() {
    Project::new("first")
        .write("src/main.rs", include_str!("../../examples/saxpy.rs"))
        .prints("run", "")
        .prints("run --config release.toml", "");
}

#[test]
fn one_file_runs_with_and_without_a_driver() {
    let project = Project::new("portable");
    project.write("src/main.rs", &computing("", "*y + 1"));
    let named = r#"eprintln!("{}", Device::select()?.name()); let queue"#;
    project.edit("src/main.rs", "let queue", named);
    let _ = project.cargo("build").succeeds();

    let libraries = Outcome::of(project.command("ldd").arg(project.binary())).succeeds();
    libraries.says("libc.so");
    for library in ["LLVM", "libcuda", "rustc_driver"] {
        assert!(!libraries.stdout.contains(library), "{libraries}");
    }

    let alone = Outcome::of(&mut project.command(project.binary())).succeeds();
    let simulated = Outcome::of(with_simulator(&mut project.command(project.binary()))).succeeds();
    assert_eq!([&alone.stdout, &simulated.stdout], ["2\n"; 2]);
    assert!(simulated.stderr.starts_with("cuda"), "{simulated}");
    assert_ne!(alone.stderr, simulated.stderr);
}

#[test]
fn a_chain_of_5000_calls_compiles() {
    const LENGTH: u32 = 5000;
    let mut chain = "fn f0(x: u32) -> u32 { x }\n".to_owned();
    for link in 1..=LENGTH {
        // These fold together. If they did not, LLVM's inliner would take quadratic time.
        let body = format!("f{}(x).wrapping_mul(3).wrapping_add({link})", link - 1);
        writeln!(chain, "fn f{link}(x: u32) -> u32 {{ {body} }}").unwrap();
    }
    let expected = (1..=LENGTH).fold(1u32, |x, link| x.wrapping_mul(3).wrapping_add(link));
    Project::new("chain")
        .write("src/main.rs", &computing(&chain, &format!("f{LENGTH}(*y)")))
        .prints("run", &expected.to_string());
}

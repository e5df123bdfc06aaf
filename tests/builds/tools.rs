//! The other ways in which a crate meets rustc.

use std::fs;

use crate::outcome::Outcome;
use crate::project::{Device, Project, outputs};
use crate::source::computing;

#[test]
fn checking_and_documenting_run_no_second_pass() {
    let project = Project::new("checked");
    let refused = "std::hint::black_box::<fn(u32) -> u32>(u32::reverse_bits)(*y)";
    project.write("src/main.rs", &computing("", refused));
    project.clean("checked");
    for command in ["check", "clippy -- -Dwarnings", "doc --no-deps"] {
        let _ = project.cargo(command).succeeds();
    }
    assert!(outputs("checked", "unisycl").is_empty());
    let _ = project.cargo("build").has_one_error("function pointer");
}

fn documented(name: &str, tag: &str) -> Project {
    let project = Project::new(name);
    let example = computing("", "*y + 1");
    project.write("src/lib.rs", &format!("/*!\n```{tag}\n{example}```\n*/"));
    project
}

#[test]
fn doctests_of_edition_2024_run() {
    for outcome in documented("merged_doctests", "").cargo_on_each_device("test --doc") {
        outcome.succeeds().says("1 passed");
    }
}

#[test]
fn doctests_that_arrive_on_standard_input_say_why_they_cannot_launch() {
    let old = documented("old_doctests", "");
    old.edit("Cargo.toml", "'2024'", "'2021'");
    let standalone = documented("standalone_doctests", "standalone_crate");
    for (project, cause) in [(old, "edition 2024"), (standalone, "`standalone_crate`")] {
        for outcome in project.cargo_on_each_device("test --doc") {
            outcome.fails().says("standard input").says(cause);
        }
    }
}

#[test]
fn arguments_may_come_from_a_file() {
    let script = r#"
        rustc=$1; shift; file=$(dirname "$0")/arguments.$$
        printf '%s\n' "$@" '--cfg' 'from_file="a b"' > "$file"
        exec "$rustc" "@$file"
    "#;
    let value = r#"if cfg!(from_file = "a b") { 7 } else { 0 }"#;
    Project::new("argument_file")
        .write("src/main.rs", &computing("", value))
        .wrap_rustc(script)
        .prints("run", "7");
}

#[test]
fn a_wrapper_sees_each_crate_once() {
    let project = Project::new("wrapped");
    project.write("src/main.rs", &computing("", "*y + 1"));
    let script = r#"echo "$CARGO_CRATE_NAME" >> "$(dirname "$0")/calls"; exec "$@""#;
    let wrapper = project.script("wrapper", script);
    let _ = Outcome::of(project.cargo_command("build").env("RUSTC_WRAPPER", wrapper)).succeeds();
    for outcome in project.run_on_each_device(&project.binary()) {
        assert_eq!(outcome.succeeds().stdout, "2\n");
    }
    let calls = fs::read_to_string(project.folder.join("calls")).unwrap();
    assert_eq!(calls.lines().filter(|&it| it == "wrapped").count(), 1);
}

#[test]
fn coverage_instruments_the_host_alone() {
    let library = "
        #[inline] pub fn inlined(x: u32) -> u32 { if x > 0 { private(x) } else { 0 } }
        #[unisycl::sycl_host] fn private(x: u32) -> u32 { if x < 9 { x + 4 } else { 0 } }
    ";
    let project = Project::new("covered");
    project
        .write("src/lib.rs", library)
        .write("src/main.rs", &computing("", "covered::inlined(*y)"))
        .wrap_rustc(r#"exec "$@" -Cinstrument-coverage"#);
    for device in Device::ALL {
        let (mut run, profile) = (project.cargo_command("run"), project.folder.join("profile"));
        let outcome = Outcome::of(device.select(&mut run).env("LLVM_PROFILE_FILE", &profile));
        assert_eq!(outcome.succeeds().stdout, "5\n");
        fs::remove_file(profile).expect("the host code is instrumented");
    }
}

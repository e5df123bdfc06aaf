//! `sim`.

use std::fs;
use std::io::Read;
use std::process::{Command, Stdio};

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use unisycl_test_support::builds::{TARGET, build_in, command};

use crate::support::{Run, TOOL, assert_has, inspect, program, scratch, tool, write_package};

fn shell(options: &[&str], script: &str) -> Command {
    let mut sim = tool(&["sim"]);
    sim.args(options).args(["--", "sh", "-c", script]);
    sim
}

#[test]
fn a_users_race_is_caught_far_from_the_checkout() {
    let folder = tempfile::tempdir().unwrap();
    write_package(folder.path(), "racy", include_str!("../user/racy.rs"), "");
    let installed = folder.path().join("cargo-unisycl");
    // A program that is written while another thread forks can be busy when it is run.
    command("cp").arg(TOOL).arg(&installed).succeeds();
    let test = |options: &[&str]| {
        let mut sim = command(&installed);
        build_in(&mut sim, scratch(TARGET));
        sim.args(["unisycl", "sim"]).args(options);
        sim.args(["--", env!("CARGO"), "test", "--lib"]);
        sim.current_dir(&folder).env("UNISYCL_DEVICE", "host").run()
    };
    let caught = test(&[]);
    assert_has(&caught.stderr, "kernel `mark_kernel`");
    assert_has(&caught.stderr, "(src/lib.rs:5)");
    assert_has(&caught.stdout, "the_flag_is_set ... FAILED");
    assert_eq!(caught.code, Some(101));
    for (checks, is_reported) in [("--checks=warn", true), ("--checks=off", false)] {
        let ran = test(&[checks]);
        assert_eq!(
            (ran.code, ran.stderr.contains("data race")),
            (Some(0), is_reported)
        );
    }

    let (_, rest) = caught
        .stderr
        .split_once("Running unittests src/lib.rs (")
        .unwrap();
    let (test_binary, _) = rest.split_once(")\n").unwrap();
    assert_has(
        &inspect(test_binary.as_ref(), &[]).succeeds(),
        "mark at src/lib.rs:4:8\n",
    );
}

#[test]
fn counts_go_to_one_file_from_any_folder() {
    let folder = tempfile::tempdir().unwrap();
    let mut sim = shell(
        &["--counts=counts.csv"],
        r#"mkdir inner && cd inner && "$0""#,
    );
    sim.arg(program()).current_dir(&folder).succeeds();
    let counts = fs::read_to_string(folder.path().join("counts.csv")).unwrap();
    assert_has(&counts, "\ntiles_kernel,");
    (shell(&["--counts=absent/counts.csv"], "echo ran")).fails_with(1, "cannot write the counts");
}

#[test]
fn flags_override_variables() {
    let script = "echo $UNISYCL_DEVICE $UNISYCL_SIM_CHECKS $UNISYCL_SIM_SEED ${LD_LIBRARY_PATH#*:}";
    let settings = [
        ("UNISYCL_DEVICE", "cuda:1"),
        ("UNISYCL_SIM_CHECKS", "off"),
        ("UNISYCL_SIM_SEED", "1"),
        ("LD_LIBRARY_PATH", "/own"),
    ];
    let printed = |flags| shell(flags, script).envs(settings).succeeds();
    assert_eq!(printed(&[]), "cuda:1 off 1 /own\n");
    assert_eq!(
        printed(&["--checks=warn", "--seed=7"]),
        "cuda:1 warn 7 /own\n"
    );
    shell(&["--seed=x"], script).fails_with(2, "invalid value 'x'");
}

#[test]
fn an_empty_variable_is_unset() {
    let settings = ["CHECKS", "COUNTS", "SEED"].map(|name| (format!("UNISYCL_SIM_{name}"), ""));
    let mut sim = shell(&[], "echo $UNISYCL_SIM_CHECKS");
    assert_eq!(sim.envs(settings).succeeds(), "fail\n");
}

#[test]
fn the_exit_status_is_the_commands() {
    assert_eq!(shell(&[], "exit 42").run().code, Some(42));
    assert_eq!(shell(&[], "kill -TERM $$").run().code, Some(128 + 15));
    tool(&["sim", "--", "./absent"]).fails_with(127, "cannot run `./absent`");
    tool(&["sim", "--", "./Cargo.toml"]).fails_with(126, "Permission denied");
}

#[test]
fn a_signal_reaches_the_command_and_nothing_is_left() {
    let folder = tempfile::tempdir().unwrap();
    let entries = || fs::read_dir(&folder).unwrap().count();
    let mut sim = shell(&[], "echo; exec sleep 600");
    let mut sim = sim
        .env("TMPDIR", folder.path())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    sim.stdout.take().unwrap().read_exact(&mut [0]).unwrap();
    assert_eq!(entries(), 1);
    kill(Pid::from_raw(sim.id() as i32), Signal::SIGTERM).unwrap();
    assert_eq!((sim.wait().unwrap().code(), entries()), (Some(128 + 15), 0));
}

#[test]
fn the_command_never_runs_without_the_simulator() {
    let folder = tempfile::Builder::new().prefix("a:b").tempdir().unwrap();
    for unfit in [folder.path(), &folder.path().join("absent")] {
        (shell(&[], "echo ran").env("TMPDIR", unfit))
            .fails_with(1, "set `TMPDIR` to another folder");
    }
}

//! The tool, and builds of the package in `tests/user`.

use std::env;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

pub(crate) const TOOL: &str = env!("CARGO_BIN_EXE_cargo-unisycl");
const CHECKOUT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/..");
/// `tests/builds` has the same, so the compiler is built once for both.
const TARGET: &str = concat!(env!("CARGO_TARGET_TMPDIR"), "/builds/target");

/// What a command did.
pub(crate) struct Ran {
    pub(crate) code: Option<i32>,
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

pub(crate) trait Run {
    fn run(&mut self) -> Ran;

    /// The standard output of a command that must succeed.
    #[track_caller]
    fn succeeds(&mut self) -> String {
        let ran = self.run();
        assert_eq!(ran.code, Some(0), "{}{}", ran.stdout, ran.stderr);
        ran.stdout
    }

    #[track_caller]
    fn fails_with(&mut self, code: i32, message: &str) {
        let ran = self.run();
        assert_has(&ran.stderr, message);
        assert_eq!((ran.code, &*ran.stdout), (Some(code), ""), "{}", ran.stderr);
    }
}

impl Run for Command {
    fn run(&mut self) -> Ran {
        let output = self.output().unwrap();
        Ran {
            code: output.status.code(),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
        }
    }
}

#[track_caller]
pub(crate) fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "there is no {part:?} in:\n{text}");
}

pub(crate) fn tool(arguments: &[&str]) -> Command {
    let mut tool = command(TOOL);
    tool.arg("unisycl").args(arguments);
    tool
}

/// It finds no ptxas.
pub(crate) fn inspect(binary: &Path, options: &[&str]) -> Command {
    let mut inspect = tool(&["inspect"]);
    inspect
        .arg(binary)
        .args(options)
        .env("PATH", "/nonexistent");
    inspect
}

/// A command with none of the caller's settings, under which cargo builds in [`TARGET`].
pub(crate) fn command(program: impl AsRef<Path>) -> Command {
    let settings = [
        "CARGO_BUILD_",
        "CARGO_INCREMENTAL",
        "CARGO_PROFILE_",
        "LD_LIBRARY_PATH",
        "RUSTC_W",
        "UNISYCL_",
    ];
    let is_setting = |name: &String| settings.iter().any(|it| name.starts_with(it));
    let mut command = Command::new(program.as_ref());
    for name in env::vars().map(|it| it.0).filter(is_setting) {
        command.env_remove(name);
    }
    command.envs([
        ("CARGO_ENCODED_RUSTFLAGS", ""),
        ("CARGO_NET_OFFLINE", "true"),
        ("CARGO_TARGET_DIR", TARGET),
        ("CARGO_TERM_COLOR", "never"),
    ]);
    command
}

/// Makes `folder` a package with this library. `rest` continues its table of dependencies.
pub(crate) fn write_package(folder: &Path, name: &str, library: &str, rest: &str) {
    let manifest = format!(
        "[workspace]\n[package]\nname = '{name}'\nedition = '2024'\n\
         [dependencies]\nunisycl.path = '{CHECKOUT}'\n{rest}"
    );
    update(&folder.join("Cargo.toml"), &manifest);
    update(&folder.join("src/lib.rs"), library);
    fs::copy(format!("{CHECKOUT}/Cargo.lock"), folder.join("Cargo.lock")).unwrap();
}

/// Leaves a file that is right as it is, so that cargo builds nothing twice.
fn update(file: &Path, text: &str) {
    if fs::read_to_string(file).ok().as_deref() != Some(text) {
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(file, text).unwrap();
    }
}

/// Runs cargo on the user's package, in which `NAME` is the program and `NAME_kernels` the library. Gives
/// what it wrote on standard error.
pub(crate) fn cargo(name: &str, arguments: &[&str]) -> String {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR"))
        .join("tool")
        .join(name);
    fs::create_dir_all(&folder).unwrap();
    // Tests may be processes of their own.
    let lock = File::create(folder.join("lock")).unwrap();
    lock.lock().unwrap();
    let rest = format!("[lib]\nname = '{name}_kernels'\ncrate-type = ['rlib', 'cdylib']");
    write_package(&folder, name, include_str!("../user/lib.rs"), &rest);
    let main =
        include_str!("../user/program.rs").replace("user_kernels", &format!("{name}_kernels"));
    update(&folder.join("src/main.rs"), &main);
    let ran = command(env!("CARGO"))
        .args(arguments)
        .current_dir(folder)
        .run();
    assert_eq!(ran.code, Some(0), "{}", ran.stderr);
    ran.stderr
}

/// A file that a build in the dev profile has left.
pub(crate) fn built(name: &str) -> PathBuf {
    Path::new(TARGET).join("debug").join(name)
}

/// The user's program.
pub(crate) fn program() -> PathBuf {
    cargo("user", &["build"]);
    built("user")
}

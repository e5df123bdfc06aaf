//! Runs the crate's compilation again, for unoptimised LLVM IR.
//!
//! The target, the cfgs and `-Cmetadata` stay as they are, so types, layouts, symbols and `TypeId`s
//! are those of the first pass. The IR stays on disk, where the crate's dependants find the bodies
//! of its functions.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde::{Deserialize, Serialize};

use super::Invocation;
use super::invocation::Argument;
use super::saved::{SavedIr, work_folder};
use crate::error::{Error, at};

/// Options that say what rustc writes, or that add host-only code.
const DROPPED_OPTIONS: &str = "-o --cap-lints --color --diagnostic-width --emit --error-format \
    --json --out-dir --print";
const DROPPED_CODEGEN: &str = "codegen-units debuginfo embed-bitcode incremental \
    instrument-coverage link-dead-code linker-plugin-lto llvm-args lto opt-level passes \
    profile-generate profile-use save-temps split-debuginfo strip";

const ADDED: &[&str] = &[
    "--emit=llvm-bc",
    "--emit=dep-info",
    "--cap-lints=allow",
    "--error-format=short",
    // Below level 2, rustc borrows generic instances from other crates, and omits the attributes
    // that say what references promise.
    "-Copt-level=3",
    "-Cno-prepopulate-passes",
    "-Clto=off",
    // Lines give the chains of calls, and types give the paths to pointers.
    "-Cdebuginfo=2",
    // With `-Cincremental`, an edit regenerates few of these.
    "-Ccodegen-units=256",
];

/// Where rustup keeps the host's standard library, from the folder that has rustc.
const USUAL_SYSROOT_FOLDER: &str = "../lib/rustlib/x86_64-unknown-linux-gnu/lib";

/// The second compilation of a crate.
pub struct SecondPass<'a> {
    invocation: &'a Invocation,
    folder: PathBuf,
    _lock: fs::File,
}

/// Where the IR of a crate and of its dependencies is.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CrateIr {
    pub(crate) crate_name: String,
    pub(crate) saved: SavedIr,
    /// What the pass before this one saved.
    pub(crate) earlier: SavedIr,
    /// The files of the crate's direct dependencies.
    pub(crate) externs: Vec<PathBuf>,
    /// Where the indirect ones are.
    pub(crate) search_folders: Vec<PathBuf>,
    /// Where the standard library is.
    pub(crate) sysroot_folder: PathBuf,
}

impl<'a> SecondPass<'a> {
    /// Plans the pass, and makes its folder, which no other compilation uses while this value lives.
    pub fn new(invocation: &'a Invocation) -> Result<Self, Error> {
        let folder = work_folder(invocation.output_folder(), &invocation.output_stem());
        fs::create_dir_all(&folder).map_err(at(&folder))?;
        let _lock = super::child::lock(&folder)?;
        let pass = Self {
            invocation,
            folder,
            _lock,
        };
        let [saved, earlier] = [pass.saved().0, pass.earlier().0];
        if earlier.exists() {
            fs::remove_dir_all(&earlier).map_err(at(&earlier))?;
        }
        if saved.exists() {
            fs::rename(&saved, earlier).map_err(at(&saved))?;
        }
        fs::create_dir(&saved).map_err(at(&saved))?;
        Ok(pass)
    }

    /// A folder beside rustc's outputs that belongs to this compilation.
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// Where the IR will be once the pass has run.
    pub fn ir(&self) -> Result<CrateIr, Error> {
        let externs = self.invocation.values("--extern");
        let search_folders = self.invocation.values("-L");
        Ok(CrateIr {
            crate_name: self.invocation.crate_name(),
            saved: self.saved(),
            earlier: self.earlier(),
            externs: externs
                .filter_map(|it| Some(it.split_once('=')?.1.into()))
                .collect(),
            search_folders: search_folders.filter_map(crate_folder).collect(),
            sysroot_folder: self.sysroot_folder()?,
        })
    }

    /// Runs the pass, with one more variable in its environment so that the macros know it.
    pub fn run(&self, guard_name: &str, guard_value: &Path) -> Result<(), Error> {
        let saved = self.saved();
        let mut incremental = std::ffi::OsString::from("-Cincremental=");
        incremental.push(self.folder.join("incremental"));
        let invocation = self.invocation;
        let kept = invocation.arguments().iter().filter(|it| is_kept(it));
        self.output_of(
            invocation
                .command()
                .args(kept.flat_map(Argument::words))
                .args(ADDED)
                // Their defaults follow the level, and `cfg(debug_assertions)` can change a layout.
                .arg(format!(
                    "-Cdebug-assertions={}",
                    invocation.debug_assertions()
                ))
                .arg(format!(
                    "-Coverflow-checks={}",
                    invocation.overflow_checks()
                ))
                // Dependants look for the saved functions under the symbols of the real build.
                .args((invocation.mangling()).map(|it| format!("-Csymbol-mangling-version={it}")))
                // It also keeps rustc from inlining MIR, and from leaving small functions out of
                // the IR on the grounds that every caller will inline them.
                .arg(incremental)
                .arg("--out-dir")
                .arg(&saved.0)
                .env(guard_name, guard_value),
        )?;
        Ok(())
    }

    /// A name that a library must define somewhere, for its dependants to trust its saved IR.
    pub fn stamp(&self) -> Result<Option<String>, Error> {
        if !self.invocation.is_library() {
            return Ok(None);
        }
        Ok(Some(SavedIr::stamp(&self.saved().read()?)))
    }

    fn saved(&self) -> SavedIr {
        SavedIr(self.folder.join(SavedIr::FOLDER))
    }

    fn earlier(&self) -> SavedIr {
        SavedIr(self.folder.join("earlier"))
    }

    fn sysroot_folder(&self) -> Result<PathBuf, Error> {
        // Asking takes another run of rustc, which the usual layout can spare every build.
        let is_set = |option| self.invocation.values(option).next().is_some();
        let usual = (self.invocation.rustc()).with_file_name(USUAL_SYSROOT_FOLDER);
        if !is_set("--sysroot") && !is_set("--target") && usual.exists() {
            return Ok(usual);
        }
        let mut command = self.invocation.command();
        for option in ["--sysroot", "--target"] {
            command.args(self.invocation.values(option).flat_map(|it| [option, it]));
        }
        let folder = self.output_of(command.arg("--print=target-libdir"))?;
        Ok(folder.trim_end().into())
    }

    fn output_of(&self, command: &mut Command) -> Result<String, Error> {
        // rustc has closed the job server's descriptors to its children.
        let command = command.env_remove("CARGO_MAKEFLAGS").stdin(Stdio::null());
        let output = command.output().map_err(at(self.invocation.rustc()))?;
        if !output.status.success() {
            let stderr = String::from_utf8_lossy(&output.stderr);
            let first_lines: Vec<_> = stderr.lines().take(3).collect();
            let summary = format!("{} ({})", first_lines.join("; "), output.status);
            return Err(Error::SecondPass(summary));
        }
        Ok(String::from_utf8_lossy(&output.stdout).into_owned())
    }
}

fn is_kept(argument: &Argument) -> bool {
    match argument {
        Argument::Codegen { name, .. } => !DROPPED_CODEGEN.split(' ').any(|it| it == name),
        Argument::Option { name, .. } => !DROPPED_OPTIONS.split(' ').any(|it| it == name),
        Argument::Plain(_) => true,
    }
}

/// The folder that a `-L` option names, if it may hold crates.
fn crate_folder(option: &str) -> Option<PathBuf> {
    match option.split_once('=') {
        Some(("dependency" | "crate" | "all", folder)) => Some(folder.into()),
        Some(("native" | "framework", _)) => None,
        _ => Some(option.into()),
    }
}

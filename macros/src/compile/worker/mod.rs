//! Does the work in LLVM in a process of its own, because LLVM ends the process on a fatal error.
//!
//! Stable cargo cannot give a macro an executable. But rustc can load this library again, and has
//! LLVM loaded already, so the worker is a rustc whose whole source is a call of `__worker!`.

mod back_ends;
mod cache;
mod crew;
mod work;

use std::error::Error;
use std::ffi::{CStr, OsStr, OsString};
use std::io::{self, PipeReader, PipeWriter, Read, Write};
use std::mem::MaybeUninit;
use std::num::NonZero;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Stdio};
use std::{fs, thread};

use serde::{Deserialize, Serialize};
use unisycl_abi::image;
use unisycl_outliner::{CrateIr, Diagnostic, Invocation};

use self::crew::LastWords;
pub(crate) use self::work::main;

/// Set in the worker, to the folder of the files below.
const FOLDER: &str = "UNISYCL_WORKER";
/// Set in the worker, to the number of threads that it may use.
const THREADS: &str = "UNISYCL_WORKER_THREADS";
const SOURCE: &str = "worker.rs";
const JOB: &str = "job";
const REPORT: &str = "report";
const LOG: &str = "log";

#[derive(Serialize, Deserialize)]
pub(super) struct Report {
    pub(super) kernels: Vec<image::Kernel>,
    pub(super) diagnostics: Vec<Diagnostic>,
}

/// A worker that gets ready while the second pass runs. If this is dropped, it ends without a report.
pub(super) struct Worker<'a> {
    invocation: &'a Invocation,
    folder: &'a Path,
    process: Child,
    /// A byte on its input says that the IR is complete.
    input: PipeWriter,
    /// Without a reader, a write to a worker that has died would end rustc with `SIGPIPE`.
    _reader: PipeReader,
}

impl<'a> Worker<'a> {
    pub(super) fn start(
        invocation: &'a Invocation,
        folder: &'a Path,
        ir: &CrateIr,
    ) -> Result<Self, Box<dyn Error>> {
        // Without `no_std`, rustc would first open std and its score of dependencies.
        let source = "#![no_std] unisycl_macros::__worker!();";
        fs::write(folder.join(SOURCE), source)?;
        fs::write(folder.join(JOB), postcard::to_stdvec(ir)?)?;
        let threads = thread::available_parallelism().map_or(1, NonZero::get);
        Self::spawn(invocation, folder, threads)
    }

    fn spawn(
        invocation: &'a Invocation,
        folder: &'a Path,
        threads: usize,
    ) -> Result<Self, Box<dyn Error>> {
        LastWords::clear(folder)?;
        let mut library = OsString::from("--extern=unisycl_macros=");
        library.push(this_library()?);
        let (reader, input) = io::pipe()?;
        let process = invocation
            .command()
            .args([
                "--edition=2024",
                "--crate-type=lib",
                "--emit=metadata",
                "--out-dir",
            ])
            .args([
                folder.as_os_str(),
                &library,
                folder.join(SOURCE).as_os_str(),
            ])
            .env(FOLDER, folder)
            .env(THREADS, threads.to_string())
            .env("RUST_BACKTRACE", "0")
            .env("RUSTC_ICE", "0")
            .env_remove("CARGO_MAKEFLAGS")
            .stdin(reader.try_clone()?)
            .stdout(Stdio::piped())
            .stderr(fs::File::create(folder.join(LOG))?)
            .spawn()?;
        Ok(Self {
            invocation,
            folder,
            process,
            input,
            _reader: reader,
        })
    }

    /// Says that the second pass is over, and waits for the report.
    pub(super) fn finish(mut self) -> Result<Report, Box<dyn Error>> {
        self.input.write_all(&[0])?;
        // A byte on its output says that the report is complete, well before the process has ended.
        let mut output = self.process.stdout.take().expect("it is piped");
        if output.read_exact(&mut [0]).is_ok() {
            return Ok(postcard::from_bytes(&fs::read(self.folder.join(REPORT))?)?);
        }

        let (status, log) = (self.process.wait()?, fs::read(self.folder.join(LOG))?);
        let log = String::from_utf8_lossy(&log);
        let said: Vec<_> = log
            .lines()
            .filter(|line| !line.is_empty())
            .take(2)
            .collect();
        let cause = format!("{} ({status})", said.join("; "));
        let LastWords {
            mut found,
            suspects,
        } = LastWords::read(self.folder)?;
        match &suspects[..] {
            [] if found.is_empty() => return Err(cause.into()),
            [] => {}
            [suspect] => {
                let mut crash = suspect.clone();
                crash.text += &unisycl_codegen_ptx::Error::Internal(cause).to_string();
                found.push(crash);
            }
            // One thread has only one kernel in hand, and needs less memory.
            _ => return Self::spawn(self.invocation, self.folder, 1)?.finish(),
        }
        Ok(Report {
            kernels: Vec::new(),
            diagnostics: found,
        })
    }
}

fn this_library() -> Result<PathBuf, &'static str> {
    let mut info = MaybeUninit::uninit();
    // SAFETY: `dladdr` only looks the address up, and `info` has room for its answer.
    if unsafe { libc::dladdr(this_library as *const _, info.as_mut_ptr()) } == 0 {
        return Err("the loader does not know the library of the macros");
    }
    // SAFETY: it succeeded, so it filled `info`, and the name is a string that the loader keeps.
    let name = unsafe { CStr::from_ptr(info.assume_init().dli_fname) };
    Ok(OsStr::from_bytes(name.to_bytes()).into())
}

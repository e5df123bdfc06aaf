//! Does the work in LLVM in a process of its own, because LLVM ends the process on a fatal error.
//!
//! Stable cargo cannot give a macro an executable. But rustc can load this library again, and has
//! LLVM loaded already, so the worker is a rustc whose whole source is a call of `__worker!`.

mod back_ends;
mod cache;
mod crew;

use std::error::Error;
use std::ffi::{CStr, OsStr, OsString};
use std::mem::MaybeUninit;
use std::num::NonZero;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::{self, Command, Stdio};
use std::{env, fs, thread};

use serde::{Deserialize, Serialize};
use unisycl_abi::image;
use unisycl_codegen_ptx::Architectures;
use unisycl_llvm::Context;
use unisycl_outliner::{CrateIr, Diagnostic, Invocation, outline};

use self::cache::Cache;
use self::crew::{Crew, LastWords, STACK_BYTES};

/// Set in the worker, to the folder of the files below.
const FOLDER: &str = "UNISYCL_WORKER";
/// Set in the worker, to the number of threads that it may use.
const THREADS: &str = "UNISYCL_WORKER_THREADS";
const SOURCE: &str = "worker.rs";
const JOB: &str = "job";
const REPORT: &str = "report";

type Failure = Box<dyn Error + Send + Sync>;

#[derive(Serialize, Deserialize)]
pub(super) struct Report {
    pub(super) kernels: Vec<image::Kernel>,
    pub(super) diagnostics: Vec<Diagnostic>,
}

/// Starts the worker, and waits for its report.
pub(super) fn run(
    invocation: &Invocation,
    folder: &Path,
    ir: &CrateIr,
) -> Result<Report, Box<dyn Error>> {
    // Without `no_std`, rustc would first open std and its score of dependencies.
    let source = "#![no_std] unisycl_macros::__worker!();";
    fs::write(folder.join(SOURCE), source)?;
    fs::write(folder.join(JOB), postcard::to_stdvec(ir)?)?;
    let threads = thread::available_parallelism().map_or(1, NonZero::get);
    run_on(threads, invocation, folder)
}

fn run_on(
    threads: usize,
    invocation: &Invocation,
    folder: &Path,
) -> Result<Report, Box<dyn Error>> {
    LastWords::default().leave(folder);
    let mut library = OsString::from("--extern=unisycl_macros=");
    library.push(this_library()?);
    let output = Command::new(invocation.rustc())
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
        .stdin(Stdio::null())
        .output()?;
    if output.status.success() {
        return Ok(postcard::from_bytes(&fs::read(folder.join(REPORT))?)?);
    }

    let stderr = String::from_utf8_lossy(&output.stderr);
    let said: Vec<_> = stderr
        .lines()
        .filter(|line| !line.is_empty())
        .take(2)
        .collect();
    let cause = format!("{} ({})", said.join("; "), output.status);
    let LastWords {
        mut found,
        suspects,
    } = LastWords::read(folder)?;
    match &suspects[..] {
        [] if found.is_empty() => return Err(cause.into()),
        [] => {}
        [suspect] => {
            let mut crash = suspect.clone();
            crash.text += &unisycl_codegen_ptx::Error::Internal(cause).to_string();
            found.push(crash);
        }
        // One thread has only one kernel in hand, and needs less memory.
        _ => return run_on(1, invocation, folder),
    }
    Ok(Report {
        kernels: Vec::new(),
        diagnostics: found,
    })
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

/// The worker's side.
pub(crate) fn main() -> ! {
    let thread = thread::Builder::new().stack_size(STACK_BYTES).spawn(work);
    match thread.map(thread::JoinHandle::join) {
        Ok(Ok(Ok(()))) => process::exit(0),
        Ok(Ok(Err(error))) => eprintln!("{error}"),
        // The panic has printed its message.
        Ok(Err(_)) => {}
        Err(error) => eprintln!("{error}"),
    }
    process::exit(1)
}

fn work() -> Result<(), Failure> {
    let folder = PathBuf::from(env::var_os(FOLDER).ok_or("this macro is not for users")?);
    let job = fs::read(folder.join(JOB))?;
    let crew = Crew::new(&folder, env::var(THREADS)?.parse()?);
    let context = Context::create();
    let mut in_hand = None;
    let outlined = outline(&context, &postcard::from_bytes(&job)?, &mut |kernel| {
        LastWords::new(&[], kernel).leave(&folder);
        in_hand = kernel.cloned();
    });
    let mut report = match (outlined, in_hand) {
        (Ok(outlined), _) => {
            let architectures = Architectures::from_environment()?;
            let cache = Cache::open(&folder, format!("{architectures:?}{}", identity(&job)?));
            back_ends::compile_all(outlined, &architectures, cache, &crew)?
        }
        (Err(error), Some(kernel)) => Report {
            kernels: Vec::new(),
            diagnostics: vec![Diagnostic::about(
                &kernel,
                format!("could not be compiled\n{error}"),
            )],
        },
        (Err(error), None) => return Err(error.into()),
    };
    report.diagnostics.sort();
    report.diagnostics.dedup();
    fs::write(folder.join(REPORT), postcard::to_stdvec(&report)?)?;
    Ok(())
}

/// Tells apart the builds of these macros and of LLVM, and all the settings that they are given.
fn identity(job: &[u8]) -> Result<String, Failure> {
    let mut identity = String::from_utf8_lossy(job).into_owned();
    for file in [this_library()?, env::current_exe()?] {
        let metadata = fs::metadata(&file)?;
        identity += &format!("{:?}", (file, metadata.len(), metadata.modified()?));
    }
    Ok(identity)
}

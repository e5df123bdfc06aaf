//! Does the work in LLVM in a process of its own, because LLVM ends the process on a fatal error.
//!
//! Stable cargo cannot give a macro an executable. But rustc can load this library again, and has
//! LLVM loaded already, so the worker is a rustc whose whole source is a call of `__worker!`.

use std::error::Error;
use std::ffi::{CStr, OsStr, OsString};
use std::mem::MaybeUninit;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::{self, Command, Stdio};
use std::{env, fs, thread};

use serde::{Deserialize, Serialize};
use unisycl_abi::image;
use unisycl_llvm::Context;
use unisycl_outliner::{CrateIr, DeviceModule, Diagnostic, Extracted, Invocation, outline};

/// Set in the worker, to the folder of the files below.
const FOLDER: &str = "UNISYCL_WORKER";
const SOURCE: &str = "worker.rs";
const JOB: &str = "job";
const REPORT: &str = "report";
/// What to report if the worker ends while this file exists.
const LAST_WORDS: &str = "last-words";

/// Some of LLVM's passes recurse along chains of calls or of values.
const STACK_BYTES: usize = 1 << 30;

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
    fs::write(folder.join(LAST_WORDS), [])?;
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
    let Ok(mut report) = postcard::from_bytes::<Report>(&fs::read(folder.join(LAST_WORDS))?) else {
        return Err(cause.into());
    };
    if let Some(crash) = report.diagnostics.last_mut() {
        crash.text += &unisycl_codegen_ptx::Error::Internal(cause).to_string();
    }
    Ok(report)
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
    let ir = postcard::from_bytes(&fs::read(folder.join(JOB))?)?;
    let context = Context::create();
    let outlined = outline(&context, &ir)?;

    let (mut kernels, mut diagnostics) = (Vec::new(), outlined.diagnostics);
    for kernel in &outlined.refused {
        let fits = unisycl_codegen_ptx::check_parameters(&kernel.signature);
        diagnostics.extend(fits.err().map(|error| Diagnostic::about(kernel, error)));
    }
    for extracted in outlined.kernels {
        let mut last_words = Report {
            kernels: Vec::new(),
            diagnostics: diagnostics.clone(),
        };
        // The other side completes this one with the cause.
        last_words
            .diagnostics
            .push(Diagnostic::about(&extracted.kernel, ""));
        fs::write(folder.join(LAST_WORDS), postcard::to_stdvec(&last_words)?)?;
        match compile(extracted) {
            Ok(kernel) => kernels.push(kernel),
            Err(diagnostic) => diagnostics.push(diagnostic),
        }
    }
    diagnostics.sort();
    diagnostics.dedup();
    let report = Report {
        kernels,
        diagnostics,
    };
    Ok(fs::write(
        folder.join(REPORT),
        postcard::to_stdvec(&report)?,
    )?)
}

fn compile(extracted: Extracted<'_>) -> Result<image::Kernel, Diagnostic> {
    let device = DeviceModule::new(extracted);
    let ptx = unisycl_codegen_ptx::compile(&device);
    Ok(image::Kernel {
        ptx: ptx.map_err(|error| Diagnostic::about(&device.kernel, error))?,
        prints: device.prints(),
        scratch_element_size: device.scratch_element_size(),
        group_shape: device.kernel.attributes.group_shape,
        key: device.kernel.key,
        name: device.kernel.attributes.name,
        position: device.kernel.attributes.position,
        signature: device.kernel.signature,
        fault_sites: device.fault_sites,
    })
}

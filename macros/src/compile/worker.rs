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
use unisycl_codegen_ptx::Architectures;
use unisycl_llvm::Context;
use unisycl_outliner::{
    CrateIr, DeviceModule, Diagnostic, Invocation, KernelAttributes, Outlined, outline,
};

use super::cache::Cache;

/// Set in the worker, to the folder of the files below.
const FOLDER: &str = "UNISYCL_WORKER";
const SOURCE: &str = "worker.rs";
const JOB: &str = "job";
const REPORT: &str = "report";
/// What to report if the worker ends early.
const LAST_WORDS: &str = "last-words";

/// Some of LLVM's passes recurse along chains of calls or of values.
const STACK_BYTES: usize = 1 << 30;

type Failure = Box<dyn Error + Send + Sync>;

#[derive(Serialize, Deserialize)]
pub(super) struct Report {
    pub(super) kernels: Vec<image::Kernel>,
    pub(super) diagnostics: Vec<Diagnostic>,
}

#[derive(Default, Serialize, Deserialize)]
struct LastWords {
    found: Vec<Diagnostic>,
    /// The start of an error about the kernel in hand, which lacks only the cause.
    crash: Option<Diagnostic>,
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
    let words = postcard::from_bytes(&fs::read(folder.join(LAST_WORDS))?);
    let LastWords { mut found, crash } = words.unwrap_or_default();
    match crash {
        Some(mut crash) => {
            crash.text += &unisycl_codegen_ptx::Error::Internal(cause).to_string();
            found.push(crash);
        }
        None if found.is_empty() => return Err(cause.into()),
        None => {}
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
    let context = Context::create();
    let mut in_hand = None;
    let outlined = outline(&context, &postcard::from_bytes(&job)?, &mut |kernel| {
        leave_last_words(&folder, &[], kernel);
        in_hand = kernel.cloned();
    });
    let mut report = match (outlined, in_hand) {
        (Ok(outlined), _) => compile_all(outlined, &folder, &job)?,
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

fn compile_all(outlined: Outlined<'_>, folder: &Path, job: &[u8]) -> Result<Report, Failure> {
    let architectures = Architectures::from_environment()?;
    let mut cache = Cache::open(folder, format!("{architectures:?}{}", identity(job)?));
    let (mut kernels, mut diagnostics) = (Vec::new(), outlined.diagnostics);
    let mut failed = Vec::new();
    for extracted in outlined.kernels {
        leave_last_words(folder, &diagnostics, Some(&extracted.kernel.attributes));
        let device = DeviceModule::new(extracted);
        match cache.get_or_compile(&device, |device| compile(device, &architectures)) {
            Ok(mut kernel) => {
                for ptx in &mut kernel.ptx {
                    unisycl_codegen_ptx::add_source_lines(ptx, &device.lines);
                }
                kernels.push(kernel);
            }
            Err(error) => {
                diagnostics.push(Diagnostic::about(&device.kernel.attributes, error));
                failed.push(device);
            }
        }
    }
    cache.save()?;

    // These have their errors, so a crash on code that breaks the rules needs no other.
    if !diagnostics.is_empty() {
        leave_last_words(folder, &diagnostics, None);
    }
    for device in failed
        .into_iter()
        .chain(outlined.refused.into_iter().map(DeviceModule::new))
    {
        let limits = unisycl_codegen_ptx::exceeded_limits(&device);
        let about = |limit| Diagnostic::about(&device.kernel.attributes, limit);
        diagnostics.extend(limits.into_iter().map(about));
    }
    Ok(Report {
        kernels,
        diagnostics,
    })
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

fn leave_last_words(folder: &Path, found: &[Diagnostic], in_hand: Option<&KernelAttributes>) {
    let words = LastWords {
        found: found.to_vec(),
        crash: in_hand.map(|kernel| Diagnostic::about(kernel, "")),
    };
    let bytes = postcard::to_stdvec(&words).expect("diagnostics can be encoded");
    // Without them, a crash is still an error, and only names no kernel.
    let _ = fs::write(folder.join(LAST_WORDS), bytes);
}

fn compile(
    device: &DeviceModule<'_>,
    architectures: &Architectures,
) -> Result<image::Kernel, Failure> {
    let kernel = device.kernel.clone();
    Ok(image::Kernel {
        ptx: unisycl_codegen_ptx::compile(device, architectures)?,
        native: unisycl_codegen_cpu::compile(device)?,
        prints: device.prints(),
        scratch_element_size: device.scratch_element_size(),
        group_shape: kernel.attributes.group_shape,
        key: kernel.key,
        name: kernel.attributes.name,
        position: kernel.attributes.position,
        signature: kernel.signature,
        fault_sites: device.fault_sites.clone(),
    })
}

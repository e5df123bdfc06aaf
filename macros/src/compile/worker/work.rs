//! The worker's side.

use std::error::Error;
use std::io::{self, Read, Write};
use std::mem::ManuallyDrop;
use std::path::PathBuf;
use std::{env, fs, process, thread};

use unisycl_codegen_ptx::Architectures;
use unisycl_llvm::Context;
use unisycl_outliner::{Diagnostic, HeadStart, outline};

use super::cache::Cache;
use super::crew::{Crew, STACK_BYTES};
use super::{FOLDER, JOB, REPORT, Report, THREADS, back_ends, this_library};

type Failure = Box<dyn Error + Send + Sync>;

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
    let ir = postcard::from_bytes(&job)?;
    let crew = Crew::new(&folder, env::var(THREADS)?.parse()?)?;
    let architectures = Architectures::from_environment()?;
    let cache = Cache::open(&folder, format!("{architectures:?}{}", identity(&job)?));
    // Ending the process frees it faster.
    let context = ManuallyDrop::new(Context::create());
    let start = HeadStart::take(&context, &ir)?;

    // All of the above overlaps the second pass.
    io::stdin().read_exact(&mut [0])?;
    let mut in_hand = None;
    let outlined = outline(start, &ir, &mut |kernel| {
        crew.announce(&[], kernel);
        in_hand = kernel.cloned();
    });
    let mut report = match (outlined, in_hand) {
        (Ok(outlined), _) => back_ends::compile_all(outlined, &architectures, cache, &crew)?,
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
    io::stdout().write_all(b"\n")?;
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

//! Compiles the kernels while rustc goes on with the crate, so that a rebuild is not two in a row.
//!
//! The expansion cannot hold an image that does not exist yet. It refers to assembly instead, which includes
//! two files of this process. The first is a pipe, which keeps LLVM's assembler waiting for as long as it
//! is open, and the second has the image by then.
//!
//! That is too late to underline anything. So unless all is well, the process becomes a new run of the
//! same command, in which the first attribute waits.

use std::fs::File;
use std::io::{self, PipeWriter, Write};
use std::os::fd::{AsRawFd, FromRawFd, IntoRawFd, RawFd};
use std::os::unix::process::CommandExt;
use std::panic::{UnwindSafe, catch_unwind};
use std::process::{self, Command};
use std::{env, thread};

use unisycl_outliner::Invocation;

/// Set by users whose macros must not run twice at once.
const WAIT: &str = "UNISYCL_WAIT_FOR_KERNELS";
/// Set in the run that starts over.
const STARTED_OVER: &str = "UNISYCL_STARTED_OVER";

/// The files for the assembler, which stay open until the process ends.
pub(super) struct Promise {
    pub(super) gate: RawFd,
    pub(super) image: RawFd,
}

/// A library's metadata must name its IR, and other tools would assemble what LTO or `--emit` leaves.
/// Builds that are not incremental stay reproducible, and have little to gain beside their optimiser.
pub(super) fn suits(invocation: &Invocation) -> bool {
    env::var_os(WAIT).is_none_or(|it| it.is_empty())
        && !has_started_over()
        && invocation.is_incremental()
        && invocation.only_links_a_program()
}

pub(super) fn has_started_over() -> bool {
    env::var_os(STARTED_OVER).is_some()
}

/// Runs `compile` on another thread. Once every attribute has expanded, `accept` may make an image of
/// the result.
pub(super) fn start<T: UnwindSafe>(
    compile: impl FnOnce() -> T + Send + UnwindSafe + 'static,
    accept: impl FnOnce(T) -> Option<Vec<u8>> + Send + UnwindSafe + 'static,
) -> io::Result<Promise> {
    let (gate, mut keeper) = io::pipe()?;
    let mut file = memory_file()?;
    let promise = Promise {
        gate: gate.into_raw_fd(),
        image: file.try_clone()?.into_raw_fd(),
    };
    thread::Builder::new().spawn(move || {
        let compiled = catch_unwind(compile).ok();
        // If the crate has errors of rustc's own, the process ends here, having reported them once.
        let image = wait_for_assembler(&mut keeper)
            .ok()
            .and(compiled)
            .and_then(|compiled| catch_unwind(move || accept(compiled)).ok()?);
        if image.is_none_or(|image| file.write_all(&image).is_err()) {
            start_over();
        }
    })?;
    Ok(promise)
}

/// Writes more than the pipe holds, which returns only when it is being read.
fn wait_for_assembler(keeper: &mut PipeWriter) -> io::Result<()> {
    // SAFETY: this command takes no argument, and the descriptor is open.
    let capacity = unsafe { libc::fcntl(keeper.as_raw_fd(), libc::F_GETPIPE_SZ) };
    let capacity = usize::try_from(capacity).map_err(|_| io::Error::last_os_error())?;
    keeper.write_all(&vec![0; capacity + 1])
}

pub(super) fn start_over() -> ! {
    let error = match env::current_exe() {
        // rustc has arranged for the job server's descriptors to close.
        Ok(rustc) => (Command::new(rustc).args(env::args_os().skip(1)))
            .env(STARTED_OVER, "1")
            .env_remove("CARGO_MAKEFLAGS")
            .exec(),
        Err(error) => error,
    };
    eprintln!("error: {}", super::failure(&error));
    process::exit(1)
}

fn memory_file() -> io::Result<File> {
    // SAFETY: the name ends in a NUL. The wrapper for this call is missing from older C libraries.
    let fd = unsafe { libc::syscall(libc::SYS_memfd_create, c"image".as_ptr(), libc::MFD_CLOEXEC) };
    match RawFd::try_from(fd) {
        // SAFETY: the descriptor is new, so nothing else owns it.
        Ok(fd @ 0..) => Ok(unsafe { File::from_raw_fd(fd) }),
        _ => Err(io::Error::last_os_error()),
    }
}

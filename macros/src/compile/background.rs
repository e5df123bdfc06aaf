//! Compiles the kernels while rustc goes on with the crate, so that a rebuild is not two in a row.
//!
//! The expansion cannot hold an image that does not exist yet, so it holds a [`Room`](super::room::Room). When
//! rustc has linked the program and is about to exit, the image is written into that.
//!
//! That is too late to underline anything. So unless all is well, the process becomes a new run of the
//! same command, in which the first attribute waits.

use std::ffi::{c_int, c_void};
use std::os::unix::process::CommandExt;
use std::process::{self, Command};
use std::sync::{Mutex, MutexGuard};
use std::{env, io, mem, ptr, thread};

use unisycl_outliner::Invocation;

/// Set by users whose macros must not run twice at once, and in the run that starts over.
pub(super) const WAIT: &str = "UNISYCL_WAIT_FOR_KERNELS";

enum State {
    Idle,
    /// An expansion has an error, so rustc will link nothing.
    Doomed,
    /// The function finishes the program, and says whether all was well.
    Running(Box<dyn FnOnce() -> bool + Send>),
}

static STATE: Mutex<State> = Mutex::new(State::Idle);

unsafe extern "C" {
    /// Unlike `atexit`, this tells the handler whether rustc succeeded.
    safe fn on_exit(handler: extern "C" fn(c_int, *mut c_void), argument: *mut c_void) -> c_int;
}

/// Builds that are not incremental stay reproducible, and have little to gain beside their optimiser.
pub(super) fn suits(invocation: &Invocation) -> bool {
    env::var_os(WAIT).is_none_or(|it| it.is_empty())
        && invocation.is_incremental()
        && matches!(*state(), State::Idle)
}

/// Runs `compile` on another thread. If rustc succeeds, `finish` gets the result, or nothing after a panic.
pub(super) fn start<T: Send + 'static>(
    compile: impl FnOnce() -> T + Send + 'static,
    finish: impl FnOnce(Option<T>) -> bool + Send + 'static,
) -> io::Result<()> {
    if on_exit(before_exit, ptr::null_mut()) != 0 {
        return Err(io::ErrorKind::OutOfMemory.into());
    }
    let thread = thread::Builder::new().spawn(compile)?;
    *state() = State::Running(Box::new(|| finish(thread.join().ok())));
    Ok(())
}

/// An error in an expansion stops rustc before it would hear from the background. To report the kernels'
/// errors in the same build, this may start it over.
pub(crate) fn expect_failure() {
    if let State::Running(_running) = mem::replace(&mut *state(), State::Doomed) {
        start_over();
    }
}

extern "C" fn before_exit(status: c_int, _: *mut c_void) {
    // If the crate has errors of rustc's own, it has reported them once, and that is enough.
    if status == 0
        && let State::Running(finish) = mem::replace(&mut *state(), State::Idle)
        && !finish()
    {
        start_over();
    }
}

fn start_over() -> ! {
    let error = match env::current_exe() {
        // rustc has arranged for the job server's descriptors to close.
        Ok(rustc) => (Command::new(rustc).args(env::args_os().skip(1)))
            .env(WAIT, "1")
            .env_remove("CARGO_MAKEFLAGS")
            .exec(),
        Err(error) => error,
    };
    eprintln!("error: {}", super::failure(&error));
    // The process may be in `exit` already, which must not be entered twice.
    process::abort()
}

fn state() -> MutexGuard<'static, State> {
    STATE.lock().expect("no expansion panics")
}

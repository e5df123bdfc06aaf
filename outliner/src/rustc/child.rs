//! Keeps a build that was killed from writing over the files of the next one.

use std::fs::File;
use std::io;
use std::os::unix::process::{CommandExt, parent_id};
use std::path::Path;
use std::process::{self, Command};

use crate::error::{Error, at};

/// A command whose process is killed when the thread that starts it ends.
pub(super) fn command(program: &Path) -> Command {
    let parent = process::id();
    let end_with_parent = move || {
        // SAFETY: this option takes a signal's number, and no pointer.
        match unsafe { libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL as libc::c_ulong) } {
            0 if parent_id() == parent => Ok(()),
            0 => Err(io::ErrorKind::Interrupted.into()),
            _ => Err(io::Error::last_os_error()),
        }
    };
    let mut command = Command::new(program);
    // SAFETY: the closure only makes system calls, and so is safe between `fork` and `exec`.
    unsafe { command.pre_exec(end_with_parent) };
    command
}

/// Waits until no other compilation has `folder`, and keeps it for as long as the file is open.
///
/// Cargo's own lock is not enough: if cargo alone is killed, its rustc goes on.
pub(super) fn lock(folder: &Path) -> Result<File, Error> {
    let path = folder.join("lock");
    let file = (File::options().append(true).create(true).open(&path)).map_err(at(&path))?;
    match file.lock() {
        // Cargo, too, builds on a file system that has no locks.
        Err(error) if error.kind() != io::ErrorKind::Unsupported => Err(at(&path)(error)),
        _ => Ok(file),
    }
}

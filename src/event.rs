//! Waiting for one launch.

use std::fmt;

use crate::Result;

/// A handle to one launch.
///
/// Work is ordered by the buffers that it uses, so an event is needed only to wait for a launch, or
/// to learn how it ended. Dropping one neither waits nor cancels.
pub struct Event {
    pub(crate) raw: unisycl_runtime::Event,
}

impl Event {
    /// Blocks until the launch has finished, and its lines have been printed.
    ///
    /// # Errors
    ///
    /// If the kernel panicked, or used a buffer that a failed kernel wrote, or if the device
    /// failed. Every call returns the error, and the launch's queue still reports it too.
    pub fn wait(&self) -> Result<()> {
        self.raw.wait()
    }
}

impl fmt::Debug for Event {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.raw.fmt(f)
    }
}

//! Streams, and the work that they run.
//!
//! Work runs during the call that submits it, on the caller's thread. That is one of the orders
//! that CUDA allows, and it makes every wait for a stream or an event trivial. All work passes
//! through [`Owned::submit`], as a value that owns what it needs.

use std::cell::Cell;
use std::ffi::c_void;
use std::ptr;
use std::sync::Arc;
use std::time::Instant;

use parking_lot::Mutex;

use super::{Context, Function, Owned, Result, Status};
use crate::address::DEVICE_MEMORY;
use crate::exec::Shape;
use crate::memory::{Allocation, Miss};

#[derive(Default)]
pub(crate) struct Stream {
    /// Keeps apart the work that two host threads submit at once.
    running: Mutex<()>,
}

pub(crate) struct Event {
    pub(crate) is_timed: bool,
    /// When a stream last reached the event.
    pub(crate) reached: Mutex<Option<Instant>>,
}

pub(crate) enum Work {
    /// The regions have the same size.
    Copy {
        to: Region,
        from: Region,
    },
    /// The region holds a whole number of patterns.
    Fill {
        to: Region,
        pattern: Vec<u8>,
    },
    Kernel {
        function: Owned<Function>,
        shape: Shape,
        arguments: Vec<Vec<u8>>,
    },
    Host(HostFunction),
    Record(Owned<Event>),
}

impl Owned<Stream> {
    pub(crate) fn submit(&self, work: Work) {
        let _running = self.running.lock();
        if self.context.has_failed() {
            return;
        }
        match work {
            Work::Copy { to, from } => to.copy_from(&from),
            Work::Fill { to, pattern } => to.fill(&pattern),
            Work::Kernel {
                function,
                shape,
                arguments,
            } => {
                if let Err(fault) = function.run(shape, &arguments) {
                    self.context.fail(&fault);
                }
            }
            Work::Host(function) => function.call(),
            Work::Record(event) => *event.reached.lock() = Some(Instant::now()),
        }
    }
}

/// Bytes that a copy or a fill may touch.
pub(crate) struct Region {
    start: *mut u8,
    size: usize,
    /// Keeps the bytes alive, if they are the driver's.
    _allocation: Option<Arc<Allocation>>,
}

impl Region {
    /// Finds memory that the driver allocated.
    pub(crate) fn device(context: &Context, address: u64, size: usize) -> Result<Self> {
        let found = context.driver.memory.find(address, size as u64);
        let allocation = found.map_err(|miss| {
            Status::InvalidValue.because(format!("the {size}-byte range at {address:#x} {miss}"))
        })?;
        let start = allocation
            .pointer(address - allocation.address, size as u64)
            .as_ptr();
        Ok(Self {
            start,
            size,
            _allocation: Some(allocation),
        })
    }

    /// Takes the caller's word for host memory, unless it is pinned and so has known bounds.
    ///
    /// # Safety
    ///
    /// The bytes must be valid for the use that the work makes of them, until it has run.
    pub(crate) unsafe fn host(context: &Context, start: *mut c_void, size: usize) -> Result<Self> {
        let address = start.addr() as u64;
        match context.driver.memory.find(address, 1) {
            Err(Miss::Unmapped) if address != 0 => Ok(Self {
                start: start.cast(),
                size,
                _allocation: None,
            }),
            _ if address >= DEVICE_MEMORY => {
                Err(Status::InvalidValue.because("the host pointer is a device address"))
            }
            _ => Self::device(context, address, size),
        }
    }

    fn copy_from(&self, source: &Self) {
        assert_eq!(self.size, source.size);
        // SAFETY: both regions are valid for this many bytes, by construction.
        unsafe { ptr::copy(source.start, self.start, self.size) }
    }

    fn fill(&self, pattern: &[u8]) {
        if pattern.iter().all(|&byte| byte == pattern[0]) {
            // SAFETY: the region is valid for this many bytes, by construction.
            return unsafe { self.start.write_bytes(pattern[0], self.size) };
        }
        for (offset, &byte) in (0..self.size).zip(pattern.iter().cycle()) {
            // SAFETY: the offset is within the region.
            unsafe { self.start.add(offset).write(byte) }
        }
    }
}

pub(crate) struct HostFunction {
    function: unsafe extern "C" fn(*mut c_void),
    data: *mut c_void,
}

thread_local! {
    static IN_HOST_FUNCTION: Cell<bool> = const { Cell::new(false) };
}

/// Whether the caller is a host function, which may not call the driver.
pub(crate) fn in_host_function() -> bool {
    IN_HOST_FUNCTION.get()
}

impl HostFunction {
    /// # Safety
    ///
    /// It must be sound to call `function` once with `data`.
    pub(crate) unsafe fn new(
        function: unsafe extern "C" fn(*mut c_void),
        data: *mut c_void,
    ) -> Self {
        Self { function, data }
    }

    fn call(self) {
        IN_HOST_FUNCTION.set(true);
        // SAFETY: the creator promised this, and the value is consumed.
        unsafe { (self.function)(self.data) };
        IN_HOST_FUNCTION.set(false);
    }
}

//! Contexts, and how a kernel's fault reaches the caller.
//!
//! A fault never fails the launch that caused it. It stays hidden until a call waits for the
//! device, and work submitted meanwhile is dropped. From then on, every call in the context fails
//! with the same code.

use std::cell::Cell;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use super::{Driver, Handle, Owned, Result, Status, Stream, report};
use crate::exec::{Cause, Fault};

pub(crate) struct Context {
    pub(crate) driver: &'static Driver,
    pub(crate) device: usize,
    default_stream: Arc<Stream>,
    failure: OnceLock<Status>,
    failure_is_known: AtomicBool,
}

impl Context {
    pub(super) fn new(driver: &'static Driver, device: usize) -> Self {
        Self {
            driver,
            device,
            default_stream: Arc::default(),
            failure: OnceLock::new(),
            failure_is_known: AtomicBool::new(false),
        }
    }

    /// The calling thread's context, unless it is known to have failed.
    pub(crate) fn current() -> Result<Arc<Self>> {
        let driver = Driver::get()?;
        let context = driver.context(ContextStack::required_top()?)?;
        if context.failure_is_known.load(Ordering::Acquire) {
            context.synchronize()?;
        }
        Ok(context)
    }

    /// Finds a stream. The handles 0, 1 and 2 all name this context's default stream.
    pub(crate) fn stream(self: &Arc<Self>, handle: Handle) -> Result<Owned<Stream>> {
        match handle {
            Handle(0..=2) => Ok(Owned::new(self, Arc::clone(&self.default_stream))),
            _ => self.driver.streams.get(handle),
        }
    }

    /// Waits for the work that has been submitted, and reveals its fault.
    pub(crate) fn synchronize(&self) -> Result<()> {
        let Some(&status) = self.failure.get() else {
            return Ok(());
        };
        self.failure_is_known.store(true, Ordering::Release);
        Err(status.into())
    }

    pub(super) fn has_failed(&self) -> bool {
        self.failure.get().is_some()
    }

    pub(super) fn fail(&self, fault: &Fault) {
        report(fault);
        self.failure.get_or_init(|| match fault.cause {
            Cause::Unmapped(..) | Cause::OtherDevice(..) => Status::IllegalAddress,
            Cause::Misaligned(_) => Status::MisalignedAddress,
            Cause::WrongSpace(_) => Status::InvalidAddressSpace,
            Cause::StackOverflow => Status::HardwareStackError,
            Cause::BadCallee(_) | Cause::BadBranchIndex(_) => Status::InvalidPc,
            Cause::BadBarrier(_) | Cause::BadBarrierCount(_) | Cause::NotAMember(_) => {
                Status::IllegalInstruction
            }
            Cause::Trap | Cause::Deadlock => Status::LaunchFailed,
        });
    }
}

/// A host thread's current contexts, as the numbers of their devices.
///
/// It has a fixed size so that it needs no destructor, and so outlives the caller's own
/// thread-local values, whose destructors may call the driver.
#[derive(Clone, Copy)]
pub(crate) struct ContextStack {
    devices: [u8; 63],
    len: u8,
}

thread_local! {
    static STACK: Cell<ContextStack> =
        const { Cell::new(ContextStack { devices: [0; 63], len: 0 }) };
}

impl ContextStack {
    pub(crate) fn top() -> Option<usize> {
        let stack = STACK.get();
        stack.devices[..stack.len.into()]
            .last()
            .map(|&device| device.into())
    }

    pub(crate) fn required_top() -> Result<usize> {
        Self::top()
            .ok_or_else(|| Status::InvalidContext.because("the thread has no current context"))
    }

    pub(crate) fn push(device: usize) -> Result<()> {
        let mut stack = STACK.get();
        let Some(free) = stack.devices.get_mut(usize::from(stack.len)) else {
            return Err(Status::NotSupported.because("the thread has pushed too many contexts"));
        };
        *free = device as u8;
        STACK.set(Self {
            len: stack.len + 1,
            ..stack
        });
        Ok(())
    }

    /// Removes the top context, if there is one.
    pub(crate) fn pop() {
        let stack = STACK.get();
        STACK.set(Self {
            len: stack.len.saturating_sub(1),
            ..stack
        });
    }
}

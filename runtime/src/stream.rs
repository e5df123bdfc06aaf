//! The back-end trait: what a device must do for one queue.
//!
//! A stream runs launches in the order of their [`Ticket`]s, and tells the launcher nothing until
//! asked. The asking has two steps: [`Stream::finish`] blocks, and is called with no lock held;
//! [`Stream::collect`] then fetches what those launches left behind.
//!
//! Allocations and copies are outside that order. They are complete when the call returns.

use std::alloc::Layout;
use std::any::Any;

use unisycl_abi::descriptor::Entry;
use unisycl_abi::image::Kernel;
use unisycl_abi::launch::{Groups, RawBuffer};

use crate::error::{Error, Result};
use crate::launch::HostFn;

/// The number of a launch on its stream. They count up from 1, with no gaps.
pub(crate) type Ticket = u64;

/// The most launches that a stream is given beyond the last one collected.
pub(crate) const MAX_IN_FLIGHT: usize = 1024;

/// An in-order sequence of launches on one device.
///
/// The caller serialises its calls to `follow`, `launch` and `collect`. The other methods may be
/// called at any time, from any thread.
pub(crate) trait Stream: Any + Send + Sync {
    /// Allocates memory and fills it. The size of `layout` is not zero.
    ///
    /// # Safety
    ///
    /// `contents` must be as [`Contents`] describes.
    unsafe fn allocate(&self, layout: Layout, contents: Contents) -> Result<Box<dyn Memory>>;

    /// Copies the first `size` bytes of `memory` to the host.
    ///
    /// # Safety
    ///
    /// `memory` must be of this device, have that many bytes, and be written by no launch in
    /// flight. `destination` must be valid for writing them.
    unsafe fn read(&self, memory: &dyn Memory, destination: *mut u8, size: usize) -> Result<()>;

    /// Holds later launches back until `other`, a stream of the same device, has finished `ticket`.
    fn follow(&self, other: &dyn Stream, ticket: Ticket) -> Result<()>;

    /// Enqueues `job`. After an error nothing of it runs, and the ticket is still free.
    ///
    /// # Safety
    ///
    /// `job` must suit its kernel. Until it has finished, its buffers must stay allocated, and
    /// nothing that is not ordered with it may write what it reads, or use what it writes.
    unsafe fn launch(&self, ticket: Ticket, job: &Job<'_>) -> Result<()>;

    /// Blocks until the launches up to `through` have finished.
    fn finish(&self, through: Ticket) -> Result<()>;

    /// Takes the reports of the launches up to `through`, which have finished. A launch that
    /// succeeded in silence has none. After an error, nothing has been taken.
    fn collect(&self, through: Ticket) -> Result<Vec<(Ticket, Report)>>;
}

/// An allocation on a device, which is freed when this is dropped.
pub(crate) trait Memory: Send + Sync {
    /// The first byte, in the device's address space.
    fn start(&self) -> *mut u8;
}

/// What new memory holds. The bytes may include padding, so they are never viewed as `u8`s.
#[derive(Clone, Copy)]
pub(crate) enum Contents {
    Zeros,
    /// Copies of the `size` readable bytes at `start`. `size` divides the size of the memory.
    Repeat {
        start: *const u8,
        size: usize,
    },
}

/// A launch that has passed every check. It has groups, or its range is not empty.
pub(crate) struct Job<'a> {
    pub(crate) kernel: &'static Kernel,
    pub(crate) run_on_host: HostFn,
    /// The length of each axis, fastest first. The product fits a `usize`.
    pub(crate) range: [usize; 3],
    /// The work-groups, if the kernel has them. `entry` then runs each of their items on the host.
    pub(crate) groups: Option<Groups>,
    pub(crate) entry: Entry,
    /// One for each of the signature's buffers. For local memory, only the length is set.
    pub(crate) buffers: &'a [RawBuffer],
    /// The block of values that the kernel's signature describes, valid only during the call.
    pub(crate) values: *const u8,
}

/// What a finished launch left behind.
#[derive(Default)]
pub(crate) struct Report {
    pub(crate) error: Option<Error>,
    pub(crate) output: Option<Output>,
}

/// The contents of a print buffer.
pub(crate) struct Output {
    /// Whole records, as [`unisycl_abi::print`] lays them out.
    pub(crate) records: Vec<u8>,
    /// The number of records that did not fit.
    pub(crate) lost: u64,
}

/// Views `other` as the type of stream that its device makes.
pub(crate) fn downcast<S: Stream>(other: &dyn Stream) -> &S {
    (other as &dyn Any)
        .downcast_ref()
        .expect("the streams of one device have one type")
}

/// The copies that spread the first `pattern` bytes over `total`, as (offset, size). Each takes its
/// bytes from the start, and doubles the part that is filled.
pub(crate) fn doublings(pattern: usize, total: usize) -> impl Iterator<Item = (usize, usize)> {
    std::iter::successors(Some(pattern), |filled| filled.checked_mul(2))
        .take_while(move |&filled| filled < total)
        .map(move |filled| (filled, filled.min(total - filled)))
}

//! Runs one launch on the host's threads.

use std::alloc::Layout;
use std::ops::Range;

use unisycl_abi::descriptor::Entry;
use unisycl_abi::image::Kernel;
use unisycl_abi::launch::{
    Groups, MAX_COLLECTIVE_BYTES, MAX_GROUP_SIZE, RawBuffer, RawItem, WARP_SIZE, delinearize,
};

use super::group::run_group;
use super::memory::HostMemory;
use super::stacks::Stacks;
use super::{Pool, panic};
use crate::error::{Error, Result};
use crate::launch::HostFn;
use crate::stream::{Contents, Job, Memory};

/// The most local memory that a work-group has. It is more than any GPU's, and fits a core's cache.
pub(crate) const LOCAL_MEMORY_SIZE: usize = 256 << 10;

/// Fresh local memory is not zero, as on a GPU, so that a kernel which counts on that fails here too.
const JUNK: u8 = 0xa5;

/// A [`Job`] that outlives the call to `launch`.
pub(super) struct OwnedJob {
    kernel: &'static Kernel,
    run_on_host: HostFn,
    entry: Entry,
    range: [usize; 3],
    groups: Option<Groups>,
    buffers: Box<[RawBuffer]>,
    values: HostMemory,
}

// SAFETY: whoever launched the job vouched that its items may run on any threads.
unsafe impl Send for OwnedJob {}
// SAFETY: as above.
unsafe impl Sync for OwnedJob {}

impl OwnedJob {
    /// # Safety
    ///
    /// `job` must suit its kernel, and its buffers must be its own until it has run.
    pub(super) unsafe fn new(pool: &Pool, job: &Job<'_>) -> Result<Self> {
        let signature = &job.kernel.signature;
        let size = signature.values_size as usize;
        let layout = Layout::from_size_align(size, signature.values_align as usize)
            .expect("the block of values is a Rust type");
        let start = job.values;
        // SAFETY: `values` points at a block of that size.
        let values = unsafe { HostMemory::new(pool, layout, Contents::Repeat { start, size }) }?;
        Ok(Self {
            kernel: job.kernel,
            run_on_host: job.run_on_host,
            entry: job.entry,
            range: job.range,
            groups: job.groups,
            buffers: job.buffers.into(),
            values,
        })
    }

    pub(super) fn run(&self, pool: &Pool) -> Result<()> {
        let volume = |lengths: [usize; 3]| lengths.iter().product();
        match self.groups {
            None => pool.try_for_each_chunk(volume(self.range), |items| self.run_items(items)),
            Some(groups) => pool.try_for_each_chunk(volume(groups.count), |indices| {
                self.run_groups(pool, groups, indices)
            }),
        }
    }

    fn run_items(&self, items: Range<usize>) -> Result<()> {
        let mut item = RawItem {
            range: self.range,
            ..RawItem::default()
        };
        let (buffers, values) = (self.buffers.as_ptr(), self.values.start());
        // SAFETY: the pool hands out each item once, and the launcher vouched for the arguments.
        panic::catch(|| unsafe { (self.run_on_host)(items, &mut item, buffers, values) })
            .map_err(|caught| Error::KernelPanic(caught.in_item(self.kernel, item.id)))
    }

    fn run_groups(&self, pool: &Pool, groups: Groups, indices: Range<usize>) -> Result<()> {
        // The scratch memory comes first, and has room for any group algorithm.
        let mut size = MAX_COLLECTIVE_BYTES * (MAX_GROUP_SIZE / WARP_SIZE);
        let mut places = Vec::new();
        for (index, argument) in self.kernel.signature.buffers().enumerate() {
            if argument.passing.is_local() {
                let place = argument.place_after(size, self.buffers[index].len);
                places.push((index, place.start));
                size = place.end;
            }
        }
        let layout =
            Layout::from_size_align(size, MAX_COLLECTIVE_BYTES).expect("it is within the limit");
        // SAFETY: `Zeros` points at nothing.
        let local = unsafe { HostMemory::new(pool, layout, Contents::Zeros) }?;
        let mut buffers = self.buffers.clone();
        for (index, offset) in places {
            buffers[index].start = local.start().wrapping_add(offset);
        }

        let mut stacks = Stacks::lease(groups.shape.iter().product());
        for index in indices {
            // SAFETY: the memory has that size, and no group is using it.
            unsafe { local.start().write_bytes(JUNK, size) };
            let first = RawItem {
                range: self.range,
                group: delinearize(index, groups.count),
                groups,
                ..RawItem::default()
            };
            // SAFETY: the pool hands out each group once, and the launcher vouched for the arguments.
            let run = |item: &mut RawItem| unsafe {
                (self.entry)(item, buffers.as_ptr(), self.values.start());
            };
            run_group(self.kernel, first, local.start(), &mut stacks, &run)?;
        }
        Ok(())
    }
}

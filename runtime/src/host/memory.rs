//! Memory of the `host` device, from the global allocator. Running out is an error, not an abort.

use std::alloc::{self, Layout};

use crate::error::{Error, Result};
use crate::memory::{Address, Contents, Memory};
use crate::stream::Owner;

/// A cache line, and the widest vector.
const MIN_ALIGN: usize = 64;

const HUGE_PAGE: usize = 2 << 20;

pub(crate) struct HostMemory {
    allocation: Address,
    /// It has spare bytes in place of an alignment, because only then does zeroed memory come
    /// straight from the system, untouched.
    layout: Layout,
    align: usize,
}

impl HostMemory {
    /// # Safety
    ///
    /// The size must not be zero, and `contents` must be as [`Contents`] describes.
    pub(crate) unsafe fn new(device: &str, wanted: Layout, contents: Contents) -> Result<Self> {
        let out_of_memory = || Error::OutOfMemory {
            device: device.into(),
            bytes: wanted.size(),
        };
        let align = wanted.align().max(MIN_ALIGN);
        let layout = Layout::array::<u8>(wanted.size() + align).map_err(|_| out_of_memory())?;
        // SAFETY: the size is not zero.
        let allocation = unsafe {
            match contents {
                Contents::Zeros => alloc::alloc_zeroed(layout),
                Contents::Repeat { .. } => alloc::alloc(layout),
            }
        };
        if allocation.is_null() {
            return Err(out_of_memory());
        }

        prefer_huge_pages(allocation, layout.size());
        let memory = Self {
            allocation: Address::pageable(allocation),
            layout,
            align,
        };
        if let Contents::Repeat { .. } = contents {
            // SAFETY: the aligned part has that size, and the caller vouches for `contents`.
            unsafe { contents.write_on_host(memory.pointer(), wanted.size()) };
        }
        Ok(memory)
    }

    pub(crate) fn pointer(&self) -> *mut u8 {
        self.start().pointer
    }
}

/// With small pages, a kernel that streams through a large buffer keeps missing the TLB.
fn prefer_huge_pages(start: *mut u8, size: usize) {
    let skipped = start.addr().wrapping_neg() % HUGE_PAGE;
    let len = size.saturating_sub(skipped) / HUGE_PAGE * HUGE_PAGE;
    if len > 0 {
        // SAFETY: the pages are ours, and the advice changes none of their contents. It may be ignored.
        unsafe { libc::madvise(start.add(skipped).cast(), len, libc::MADV_HUGEPAGE) };
    }
}

impl Memory for HostMemory {
    fn start(&self) -> Address {
        self.allocation.aligned_to(self.align)
    }
}

impl Drop for HostMemory {
    fn drop(&mut self) {
        // SAFETY: `new` allocated it with this layout.
        unsafe { alloc::dealloc(self.allocation.pointer, self.layout) };
    }
}

/// Memory that a user has lent, which this device has no need to pin.
pub(super) struct UserMemory {
    start: Address,
    _owner: Owner,
}

impl UserMemory {
    pub(super) fn new(start: *mut u8, owner: Owner) -> Self {
        Self {
            start: Address::pageable(start),
            _owner: owner,
        }
    }
}

impl Memory for UserMemory {
    fn start(&self) -> Address {
        self.start
    }
}

//! Memory of the `host` device, from the global allocator. Running out is an error, not an abort.

use std::alloc::{self, Layout};

use super::Pool;
use crate::error::{Error, Result};
use crate::memory::{Address, Contents, Memory};
use crate::stream::Owner;

/// A cache line, and the widest vector.
const MIN_ALIGN: usize = 64;

pub(super) struct HostMemory {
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
    pub(super) unsafe fn new(pool: &Pool, wanted: Layout, contents: Contents) -> Result<Self> {
        let out_of_memory = || Error::OutOfMemory {
            device: pool.name().into(),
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

    pub(super) fn pointer(&self) -> *mut u8 {
        self.start().pointer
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

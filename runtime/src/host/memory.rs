//! Memory of the `host` device, from the global allocator. Running out is an error, not an abort.

use std::alloc::{self, Layout};
use std::ptr::NonNull;

use super::Pool;
use crate::error::{Error, Result};
use crate::stream::{Contents, Memory, doublings};

pub(super) struct HostMemory {
    start: NonNull<u8>,
    layout: Layout,
}

// SAFETY: it owns its allocation, and only hands out the address.
unsafe impl Send for HostMemory {}
// SAFETY: as above.
unsafe impl Sync for HostMemory {}

impl HostMemory {
    /// # Safety
    ///
    /// Unless the size is zero, `contents` must be as [`Contents`] describes.
    pub(super) unsafe fn new(pool: &Pool, layout: Layout, contents: Contents) -> Result<Self> {
        if layout.size() == 0 {
            let start = layout.dangling_ptr();
            return Ok(Self { start, layout });
        }

        // SAFETY: the size is not zero.
        let memory = unsafe {
            match contents {
                Contents::Zeros => alloc::alloc_zeroed(layout),
                Contents::Repeat { .. } => alloc::alloc(layout),
            }
        };
        let memory = NonNull::new(memory).ok_or_else(|| Error::OutOfMemory {
            device: pool.name().into(),
            bytes: layout.size(),
        })?;

        if let Contents::Repeat { start, size } = contents {
            // SAFETY: the pattern is readable, and no larger than the new memory.
            unsafe { memory.as_ptr().copy_from_nonoverlapping(start, size) };
            for (offset, size) in doublings(size, layout.size()) {
                // SAFETY: the source ends by `offset`, and the destination by the memory's end.
                unsafe { memory.add(offset).copy_from_nonoverlapping(memory, size) };
            }
        }
        Ok(Self {
            start: memory,
            layout,
        })
    }
}

impl Memory for HostMemory {
    fn start(&self) -> *mut u8 {
        self.start.as_ptr()
    }
}

impl Drop for HostMemory {
    fn drop(&mut self) {
        if self.layout.size() != 0 {
            // SAFETY: `new` allocated it with this layout.
            unsafe { alloc::dealloc(self.start.as_ptr(), self.layout) };
        }
    }
}

//! Copies and fills that are complete when they return.
//!
//! They have a stream of their own, so they never queue behind a kernel. The driver's synchronous
//! copies would not do: from pageable memory they may return before the data is on the device, and
//! they do not order with non-blocking streams. Its asynchronous ones may or may not be done with
//! pageable memory when they return. So each transfer is enqueued, then waited for.

use std::alloc::Layout;

use cudarc::driver::sys::{CUdeviceptr, CUstream};

use super::driver::call;
use super::gpu::Gpu;
use super::handles::{GpuMemory, StreamHandle};
use crate::error::Result;
use crate::stream::{Contents, doublings};

/// Its methods expect the GPU's context to be current.
pub(super) struct Transfers {
    gpu: &'static Gpu,
    stream: StreamHandle,
}

impl Transfers {
    pub(super) fn new(gpu: &'static Gpu) -> Result<Self> {
        let stream = StreamHandle::new(gpu)?;
        Ok(Self { gpu, stream })
    }

    /// Uninitialised memory, whose size is not zero.
    pub(super) fn allocate(&self, layout: Layout) -> Result<GpuMemory> {
        GpuMemory::new(self.gpu, layout)
    }

    /// # Safety
    ///
    /// The `size` bytes at `address` must be allocated, and no kernel in flight may use them.
    /// `contents` must be as [`Contents`] describes.
    pub(super) unsafe fn write(
        &self,
        address: CUdeviceptr,
        size: usize,
        contents: Contents,
    ) -> Result<()> {
        self.complete(|stream| match contents {
            // SAFETY: the caller vouches for the memory.
            Contents::Zeros => unsafe { call!(cuMemsetD8Async(address, 0, size, stream)) },
            Contents::Repeat {
                start,
                size: pattern,
            } => {
                // SAFETY: the pattern is readable until we return, and no larger than the memory.
                unsafe { call!(cuMemcpyHtoDAsync_v2(address, start.cast(), pattern, stream)) }?;
                doublings(pattern, size).try_for_each(|(offset, size)| {
                    let destination = address + offset as u64;
                    // SAFETY: the source ends by `offset`, and the destination by the memory's end.
                    unsafe { call!(cuMemcpyDtoDAsync_v2(destination, address, size, stream)) }
                })
            }
        })
    }

    /// # Safety
    ///
    /// The `size` bytes at `address` must be allocated, and no kernel in flight may write them.
    /// `destination` must be valid for writing as many.
    pub(super) unsafe fn read(
        &self,
        address: CUdeviceptr,
        destination: *mut u8,
        size: usize,
    ) -> Result<()> {
        // SAFETY: the caller vouches for both sides until we return.
        self.complete(|stream| unsafe {
            call!(cuMemcpyDtoHAsync_v2(
                destination.cast(),
                address,
                size,
                stream
            ))
        })
    }

    fn complete(&self, enqueue: impl FnOnce(CUstream) -> Result<()>) -> Result<()> {
        let enqueued = enqueue(self.stream.raw());
        // Even after a failure, what was enqueued before it must end before its memory goes.
        let completed = self.stream.synchronize();
        enqueued.and(completed)
    }
}

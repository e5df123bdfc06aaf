//! Owners of the driver's streams, events and memory.
//!
//! Their methods expect the GPU's context to be current. Their destructors can run anywhere, so
//! they bind it themselves, and ignore errors: those mean that the context is lost, and with it
//! whatever was to be freed.

use std::alloc::Layout;
use std::ptr;

use cudarc::driver::sys::{
    self, CUdeviceptr, CUevent, CUevent_flags, CUresult, CUstream, CUstream_flags,
};

use super::driver::{self, call};
use super::gpu::Gpu;
use crate::error::{Error, Result};
use crate::stream::Memory;

/// CUDA aligns every allocation to at least this.
const ALLOCATION_ALIGN: usize = 256;

/// A stream that is not ordered with the default stream, and so with other libraries' work.
pub(super) struct StreamHandle {
    gpu: &'static Gpu,
    raw: CUstream,
}

// SAFETY: the driver's functions on streams are thread-safe.
unsafe impl Send for StreamHandle {}
// SAFETY: as above.
unsafe impl Sync for StreamHandle {}

impl StreamHandle {
    pub(super) fn new(gpu: &'static Gpu) -> Result<Self> {
        let mut raw = ptr::null_mut();
        let flags = CUstream_flags::CU_STREAM_NON_BLOCKING as u32;
        // SAFETY: the pointer is valid.
        unsafe { call!(cuStreamCreate(&mut raw, flags)) }?;
        Ok(Self { gpu, raw })
    }

    pub(super) fn raw(&self) -> CUstream {
        self.raw
    }

    /// A new event that completes with the work enqueued so far.
    pub(super) fn record(&self) -> Result<EventHandle> {
        let mut raw = ptr::null_mut();
        let flags = CUevent_flags::CU_EVENT_DISABLE_TIMING as u32;
        // SAFETY: the pointer is valid.
        unsafe { call!(cuEventCreate(&mut raw, flags)) }?;
        let event = EventHandle { gpu: self.gpu, raw };
        // SAFETY: both handles are live, and of one context.
        unsafe { call!(cuEventRecord(event.raw, self.raw)) }?;
        Ok(event)
    }

    /// Holds later work back until `event` completes. The event may be destroyed before then.
    pub(super) fn wait_for(&self, event: &EventHandle) -> Result<()> {
        // SAFETY: both handles are live.
        unsafe { call!(cuStreamWaitEvent(self.raw, event.raw, 0)) }
    }

    pub(super) fn synchronize(&self) -> Result<()> {
        // SAFETY: the handle is live.
        unsafe { call!(cuStreamSynchronize(self.raw)) }
    }
}

impl Drop for StreamHandle {
    fn drop(&mut self) {
        if self.gpu.bind().is_ok() {
            // SAFETY: the handle is live, and is not used again.
            unsafe { sys::cuStreamDestroy_v2(self.raw) };
        }
    }
}

/// An event that is recorded once, when it is made.
pub(super) struct EventHandle {
    gpu: &'static Gpu,
    raw: CUevent,
}

// SAFETY: the driver's functions on events are thread-safe.
unsafe impl Send for EventHandle {}
// SAFETY: as above.
unsafe impl Sync for EventHandle {}

impl EventHandle {
    pub(super) fn synchronize(&self) -> Result<()> {
        // SAFETY: the handle is live.
        unsafe { call!(cuEventSynchronize(self.raw)) }
    }
}

impl Drop for EventHandle {
    fn drop(&mut self) {
        if self.gpu.bind().is_ok() {
            // SAFETY: the handle is live, and is not used again.
            unsafe { sys::cuEventDestroy_v2(self.raw) };
        }
    }
}

/// Uninitialised global memory. `cuMemFree` need not wait for the kernels that use it, so the owner
/// must.
pub(super) struct GpuMemory {
    gpu: &'static Gpu,
    allocation: CUdeviceptr,
    /// The first address in the allocation that has the alignment asked for.
    address: CUdeviceptr,
}

impl GpuMemory {
    /// The size of `layout` is not zero.
    pub(super) fn new(gpu: &'static Gpu, layout: Layout) -> Result<Self> {
        // A layout's size is at most `isize::MAX`, so this cannot overflow.
        let size = layout.size() + layout.align().saturating_sub(ALLOCATION_ALIGN);
        let mut allocation = 0;
        // SAFETY: the pointer is valid.
        match unsafe { sys::cuMemAlloc_v2(&mut allocation, size) } {
            CUresult::CUDA_ERROR_OUT_OF_MEMORY => Err(Error::OutOfMemory {
                device: gpu.name().into(),
                bytes: layout.size(),
            }),
            status => driver::check("cuMemAlloc", status),
        }?;
        Ok(Self {
            gpu,
            allocation,
            address: allocation.next_multiple_of(layout.align() as u64),
        })
    }

    pub(super) fn address(&self) -> CUdeviceptr {
        self.address
    }
}

impl Memory for GpuMemory {
    fn start(&self) -> *mut u8 {
        ptr::without_provenance_mut(self.address as usize)
    }
}

impl Drop for GpuMemory {
    fn drop(&mut self) {
        if self.gpu.bind().is_ok() {
            // SAFETY: the allocation is live, and is not used again.
            unsafe { sys::cuMemFree_v2(self.allocation) };
        }
    }
}

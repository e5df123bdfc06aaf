//! A queue: the owner of a timeline, and the way data gets on and off a device.
//!
//! Launches are asynchronous. A new buffer is complete when it is returned, and no launch can use
//! it before then, so making one waits for no launch. A download waits for them all.

use std::alloc::Layout;
use std::sync::Arc;
use std::{fmt, mem, ptr};

use unisycl_abi::launch::MAX_COLLECTIVE_BYTES;

use crate::buffer::{Access, Buffer};
use crate::device::Device;
use crate::error::{Error, Result};
use crate::event::Event;
use crate::launch::Launch;
use crate::stream::{Contents, Job};
use crate::timeline::Timeline;

/// An in-order sequence of launches on one device. Dropping it waits for them.
pub struct Queue {
    device: Device,
    timeline: Arc<Timeline>,
}

impl Queue {
    /// Makes an empty queue.
    pub fn new(device: &Device) -> Result<Self> {
        Ok(Self {
            device: device.clone(),
            timeline: Timeline::new(device.create_stream()?),
        })
    }

    /// The device that runs the queue's work.
    pub fn device(&self) -> &Device {
        &self.device
    }

    /// Checks a launch and enqueues it.
    ///
    /// # Safety
    ///
    /// - `run_on_host`, and every registered kernel with the descriptor's key, must be sound to run
    ///   on any thread for each item of the range, with arguments as the descriptor describes them.
    /// - `values` must point at such a block of values, and each buffer must hold elements of the
    ///   type that the kernel expects.
    /// - A buffer that the kernel writes must be as good as mutably borrowed for the call: it is
    ///   passed once, and no other thread is using it.
    pub unsafe fn launch(&self, launch: Launch<'_>) -> Result<Event> {
        let plan = launch.check(&self.device)?;
        if launch.is_empty() {
            return Ok(Event::complete());
        }

        let partials = plan.partials_size.map(|size| {
            let block = Layout::from_size_align(MAX_COLLECTIVE_BYTES, MAX_COLLECTIVE_BYTES);
            self.zeroed(
                block.expect("it is a power of two"),
                size.div_ceil(MAX_COLLECTIVE_BYTES),
            )
        });
        let partials = partials.transpose()?;
        let mut buffers = launch.raw_buffers();
        buffers.extend(partials.as_ref().map(Buffer::as_raw));
        let job = Job {
            kernel: plan.kernel,
            run_on_host: launch.run_on_host,
            range: launch.range,
            groups: plan.groups,
            entry: launch.descriptor.entry,
            buffers: &buffers,
            values: launch.values,
        };
        let accesses = launch
            .accesses()
            .chain(partials.iter().map(|it| (it, Access::Write)));
        // SAFETY: `check` has compared the signature, the devices and the lengths, and the caller
        // vouches for the rest.
        unsafe { self.timeline.submit(&job, accesses) }
    }

    /// Blocks until the launches so far have finished, and takes the first error among them.
    pub fn wait(&self) -> Result<()> {
        self.timeline.settle_all()?;
        match self.timeline.take_failure() {
            Some(failed) => failed.wait(),
            None => Ok(()),
        }
    }

    /// Makes a buffer that holds a copy of `elements`.
    pub fn upload<T: Copy>(&self, elements: &[T]) -> Result<Buffer> {
        // SAFETY: the slice has exactly the buffer's size.
        unsafe { self.allocate(Layout::new::<T>(), elements.len(), repeat(elements)) }
    }

    /// Makes a buffer that holds `len` copies of `value`.
    pub fn filled<T: Copy>(&self, len: usize, value: T) -> Result<Buffer> {
        // SAFETY: the size of an element divides the buffer's.
        unsafe { self.allocate(Layout::new::<T>(), len, repeat(&value)) }
    }

    /// Makes a buffer of `len` elements whose bytes are all zero.
    pub fn zeroed(&self, element: Layout, len: usize) -> Result<Buffer> {
        // SAFETY: `Zeros` points at nothing.
        unsafe { self.allocate(element, len, Contents::Zeros) }
    }

    /// Does what [`wait`](Self::wait) does, waits for the buffer's last writer on any queue, and
    /// returns that writer's error or the elements.
    ///
    /// # Safety
    ///
    /// The buffer's elements must be valid values of `T`.
    pub unsafe fn download<T: Copy>(&self, buffer: &Buffer) -> Result<Vec<T>> {
        buffer.check_device(&self.device)?;
        self.wait()?;

        let mut elements = Vec::<T>::new();
        elements
            .try_reserve_exact(buffer.len())
            .map_err(|_| Error::OutOfMemory {
                device: "the host".into(),
                bytes: buffer.len() * size_of::<T>(),
            })?;
        // SAFETY: the vector has room for the buffer's elements, and `read` writes them all. A
        // launch that writes the buffer needs it to itself, so none is being submitted.
        unsafe {
            buffer.read(self.timeline.stream(), elements.as_mut_ptr().cast())?;
            elements.set_len(buffer.len());
        }
        Ok(elements)
    }

    /// # Safety
    ///
    /// Unless the buffer has no bytes, `contents` must be as [`Contents`] describes.
    unsafe fn allocate(&self, element: Layout, len: usize, contents: Contents) -> Result<Buffer> {
        // SAFETY: the stream is this device's, and the caller vouches for `contents`.
        unsafe { Buffer::new(&self.device, self.timeline.stream(), element, len, contents) }
    }
}

fn repeat<T: ?Sized>(pattern: &T) -> Contents {
    Contents::Repeat {
        start: ptr::from_ref(pattern).cast(),
        size: size_of_val(pattern),
    }
}

impl Drop for Queue {
    fn drop(&mut self) {
        if let Err(error) = self.timeline.settle_all() {
            // Its kernels may still be running, and its events need it to learn their fate.
            mem::forget(Arc::clone(&self.timeline));
            eprintln!("unisycl: a dropped queue could not finish its work: {error}");
        } else if let Some(failed) = self.timeline.take_failure()
            && !failed.was_observed()
            && let Some(error) = failed.error()
        {
            eprintln!("unisycl: a queue was dropped before it could return this error: {error}");
        }
    }
}

impl fmt::Debug for Queue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Queue")
            .field("device", &self.device.name())
            .finish_non_exhaustive()
    }
}

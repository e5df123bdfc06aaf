//! Moving data to and from a device, and waiting for it.

use std::alloc::Layout;
use std::fmt;

use bytemuck::Zeroable;

use crate::{Buffer, Device, Result};

/// An in-order sequence of launches on one device.
///
/// A launch returns before its kernel has run. [`wait`](Self::wait) and
/// [`download`](Self::download) block, and are where a kernel's panic comes back as an error.
/// Threads may share a queue, and the queues of one device may share buffers.
///
/// Dropping a queue waits for its launches. An error that nobody has seen by then is written to
/// standard error.
///
/// # Examples
///
/// ```
/// use unisycl::{Device, Queue};
///
/// let queue = Queue::new(&Device::select()?)?;
/// let primes = queue.upload(&[2, 3, 5, 7])?;
/// assert_eq!(queue.download(&primes)?, [2, 3, 5, 7]);
/// # Ok::<(), unisycl::Error>(())
/// ```
pub struct Queue {
    pub(crate) raw: unisycl_runtime::Queue,
    device: Device,
}

impl Queue {
    /// Makes an empty queue on `device`.
    ///
    /// # Errors
    ///
    /// If the device has run out of resources, or has failed.
    pub fn new(device: &Device) -> Result<Self> {
        Ok(Self {
            raw: unisycl_runtime::Queue::new(&device.raw)?,
            device: device.clone(),
        })
    }

    /// The device that runs this queue's launches.
    pub fn device(&self) -> &Device {
        &self.device
    }

    /// Copies `elements` into a new buffer. The copy is complete when this returns.
    ///
    /// # Errors
    ///
    /// If the device is out of memory, or has failed.
    pub fn upload<T: Copy + Send + Sync + 'static>(&self, elements: &[T]) -> Result<Buffer<T>> {
        let raw = self.raw.upload(elements)?;
        // SAFETY: the elements are copies of values of `T`.
        Ok(unsafe { Buffer::from_raw(raw) })
    }

    /// Makes a buffer of `len` elements whose bytes are all zero.
    ///
    /// # Errors
    ///
    /// If the size overflows, or the device is out of memory, or has failed.
    ///
    /// # Examples
    ///
    /// ```
    /// # let queue = unisycl::Queue::new(&unisycl::Device::select()?)?;
    /// let sums = queue.zeroed::<f32>(3)?;
    /// assert_eq!(queue.download(&sums)?, [0.0; 3]);
    /// # Ok::<(), unisycl::Error>(())
    /// ```
    pub fn zeroed<T: Zeroable + Copy + Send + Sync + 'static>(
        &self,
        len: usize,
    ) -> Result<Buffer<T>> {
        let raw = self.raw.zeroed(Layout::new::<T>(), len)?;
        // SAFETY: zero bytes are a valid `Zeroable` value.
        Ok(unsafe { Buffer::from_raw(raw) })
    }

    /// Makes a buffer of `len` copies of `value`.
    ///
    /// # Errors
    ///
    /// If the size overflows, or the device is out of memory, or has failed.
    ///
    /// # Examples
    ///
    /// ```
    /// # let queue = unisycl::Queue::new(&unisycl::Device::select()?)?;
    /// let nearest = queue.filled(2, (f32::INFINITY, false))?;
    /// assert_eq!(queue.download(&nearest)?, [(f32::INFINITY, false); 2]);
    /// # Ok::<(), unisycl::Error>(())
    /// ```
    pub fn filled<T: Copy + Send + Sync + 'static>(
        &self,
        len: usize,
        value: T,
    ) -> Result<Buffer<T>> {
        let raw = self.raw.filled(len, value)?;
        // SAFETY: the elements are copies of a value of `T`.
        Ok(unsafe { Buffer::from_raw(raw) })
    }

    /// Copies a buffer to the host. Blocks until this queue's launches have finished, and the last
    /// launch on any queue to write the buffer.
    ///
    /// # Errors
    ///
    /// Whatever [`wait`](Self::wait) would return. Otherwise, if the buffer was written by a failed
    /// kernel or computed from such a buffer, that kernel's error, every time. Also if the buffer
    /// is on another device, or the host is out of memory.
    pub fn download<T: Copy + Send + Sync + 'static>(&self, buffer: &Buffer<T>) -> Result<Vec<T>> {
        // SAFETY: a `Buffer<T>` holds valid values of `T`.
        unsafe { self.raw.download(&buffer.raw) }
    }

    /// Blocks until the launches submitted so far have finished, and their lines have been printed.
    ///
    /// # Errors
    ///
    /// The error of the first launch to fail since the queue last returned one. A launch fails if
    /// its kernel panics, or if it uses a buffer that a failed kernel wrote. The queue stays usable.
    pub fn wait(&self) -> Result<()> {
        self.raw.wait()
    }
}

impl fmt::Debug for Queue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.raw.fmt(f)
    }
}

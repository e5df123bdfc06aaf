//! Device memory, and the launches that use it.
//!
//! A buffer remembers its last writer, and the latest reader since then on each queue. A read comes
//! after that writer, and a write after all of them. Any earlier use is ordered before one of
//! these, so they are also all that must finish before the memory is freed.
//!
//! The last writer's outcome is the buffer's: if it failed, there is no data to be had.

use std::alloc::Layout;
use std::sync::Mutex;
use std::{fmt, mem, ptr};

use unisycl_abi::launch::RawBuffer;

use crate::device::Device;
use crate::error::{Error, Result};
use crate::event::Event;
use crate::stream::{Contents, Memory, Stream};
use crate::sync::lock;

/// An array on a device. Dropping it waits for the launches that use it.
pub struct Buffer {
    device: Device,
    len: usize,
    layout: Layout,
    /// Absent if the buffer has no bytes, since no allocator takes that size.
    memory: Option<Box<dyn Memory>>,
    uses: Mutex<Uses>,
}

/// What a launch does with a buffer. A writer may read it too.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Access {
    Read,
    Write,
}

#[derive(Default)]
pub(crate) struct Uses {
    writer: Option<Event>,
    readers: Vec<Event>,
}

impl Buffer {
    /// The number of elements.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are no elements.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// # Safety
    ///
    /// `stream` must be of `device`. Unless the buffer has no bytes, `contents` must be as
    /// [`Contents`] describes.
    pub(crate) unsafe fn new(
        device: &Device,
        stream: &dyn Stream,
        element: Layout,
        len: usize,
        contents: Contents,
    ) -> Result<Self> {
        let element_size = element.pad_to_align().size();
        let layout = element_size
            .checked_mul(len)
            .and_then(|size| Layout::from_size_align(size, element.align()).ok())
            .ok_or(Error::BufferTooLarge { len, element_size })?;
        let memory = match layout.size() {
            0 => None,
            // SAFETY: the caller vouches for `contents`.
            _ => Some(unsafe { stream.allocate(layout, contents) }?),
        };
        Ok(Self {
            device: device.clone(),
            len,
            layout,
            memory,
            uses: Mutex::default(),
        })
    }

    /// Waits for the last writer, and copies every element to `destination`.
    ///
    /// # Safety
    ///
    /// `stream` must be of the buffer's device, and `destination` must have room. No launch that
    /// writes the buffer may be submitted during the call.
    pub(crate) unsafe fn read(&self, stream: &dyn Stream, destination: *mut u8) -> Result<()> {
        let writer = lock(&self.uses).writer.clone();
        if let Some(writer) = writer {
            writer.wait()?;
        }
        match &self.memory {
            // SAFETY: the last writer has finished, and the caller vouches for the rest.
            Some(memory) => unsafe { stream.read(&**memory, destination, self.layout.size()) },
            None => Ok(()),
        }
    }

    pub(crate) fn check_device(&self, queue_device: &Device) -> Result<()> {
        if self.device == *queue_device {
            return Ok(());
        }
        Err(Error::WrongDevice {
            buffer_device: self.device.name().into(),
            queue_device: queue_device.name().into(),
        })
    }

    pub(crate) fn as_raw(&self) -> RawBuffer {
        let start = match &self.memory {
            Some(memory) => memory.start(),
            None => ptr::without_provenance_mut(self.layout.align()),
        };
        RawBuffer {
            start,
            len: self.len,
        }
    }

    pub(crate) fn uses(&self) -> &Mutex<Uses> {
        &self.uses
    }
}

impl Uses {
    pub(crate) fn writer(&self) -> Option<&Event> {
        self.writer.as_ref()
    }

    /// The launches that a new `access` must come after.
    pub(crate) fn conflicts(&self, access: Access) -> impl Iterator<Item = &Event> {
        let readers = match access {
            Access::Read => &[][..],
            Access::Write => &self.readers,
        };
        self.writer.iter().chain(readers)
    }

    /// Notes a launch that has been ordered after its [`conflicts`](Self::conflicts).
    pub(crate) fn record(&mut self, access: Access, event: Event) {
        match access {
            Access::Read => {
                self.readers
                    .retain(|reader| !reader.is_settled() && !reader.shares_queue_with(&event));
                self.readers.push(event);
            }
            Access::Write => {
                self.readers.clear();
                self.writer = Some(event);
            }
        }
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        let uses = mem::take(&mut *lock(&self.uses));
        if uses
            .conflicts(Access::Write)
            .try_for_each(Event::settle)
            .is_err()
        {
            // The device did not say that the kernels have ended, so they may still use the memory.
            mem::forget(self.memory.take());
        }
    }
}

impl fmt::Debug for Buffer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Buffer")
            .field("len", &self.len)
            .field("device", &self.device.name())
            .finish()
    }
}

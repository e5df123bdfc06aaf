//! A launch as the typed layer hands it over, and the checks that it gets on every device.

use std::ops::Range;
use std::panic::Location;

use unisycl_abi::descriptor::{Descriptor, Passing};
use unisycl_abi::image::Kernel;
use unisycl_abi::launch::{RawBuffer, RawItem};

use crate::buffer::{Access, Buffer};
use crate::device::Device;
use crate::error::{Error, Result, in_user_order};
use crate::registry::find_kernel;

/// A kernel, a range and arguments.
pub struct Launch<'a> {
    /// Identifies the kernel, and says how each argument is passed.
    pub descriptor: &'static Descriptor,
    /// The kernel as rustc compiled it.
    pub run_on_host: HostFn,
    /// The length of each axis, fastest first. An axis that the range lacks has length 1.
    pub range: [usize; 3],
    /// The buffers, in argument order.
    pub buffers: &'a [&'a Buffer],
    /// The [`Descriptor::values_size`] bytes of values. They are copied before the call returns.
    pub values: *const u8,
    /// The name of the kernel's type, for the error if it was not compiled.
    pub kernel_type: &'static str,
    /// Where the launch is written.
    pub caller: &'static Location<'static>,
}

/// Runs the items with these linear indices.
///
/// The caller sets `item.range`. The function keeps `item.id` current, so that after a panic it
/// names the item.
pub type HostFn = unsafe fn(
    items: Range<usize>,
    item: &mut RawItem,
    buffers: *const RawBuffer,
    values: *const u8,
);

impl Launch<'_> {
    /// Finds the kernel, and refuses a launch that it could not safely run on `device`.
    pub(crate) fn check(&self, device: &Device) -> Result<&'static Kernel> {
        let kernel = find_kernel(self.descriptor, self.kernel_type, self.caller)?;
        let items = self.count_items().ok_or_else(|| Error::RangeTooLarge {
            range: in_user_order(self.range, kernel.signature.dimensions),
            caller: self.caller,
        })?;
        assert_eq!(
            self.buffers.len(),
            self.buffer_arguments().count(),
            "a launch passes the buffers that its descriptor lists"
        );
        for (buffer, (argument, passing)) in self.buffers.iter().zip(self.buffer_arguments()) {
            buffer.check_device(device)?;
            if passing == Passing::OwnElement && buffer.len() != items {
                return Err(Error::LengthMismatch {
                    kernel: kernel.name.clone(),
                    argument,
                    len: buffer.len(),
                    items,
                    caller: self.caller,
                });
            }
        }
        Ok(kernel)
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.range.contains(&0)
    }

    /// Each buffer, and what the kernel may do with it.
    pub(crate) fn accesses(&self) -> impl Iterator<Item = (&Buffer, Access)> + Clone {
        let accesses = self.buffer_arguments().map(|(_, passing)| match passing {
            Passing::Read => Access::Read,
            _ => Access::Write,
        });
        self.buffers.iter().copied().zip(accesses)
    }

    fn count_items(&self) -> Option<usize> {
        if self.is_empty() {
            return Some(0);
        }
        self.range.into_iter().try_fold(1, usize::checked_mul)
    }

    /// The place among all the arguments, and the passing, of each buffer.
    fn buffer_arguments(&self) -> impl Iterator<Item = (usize, Passing)> + Clone {
        let arguments = self.descriptor.arguments.iter();
        arguments
            .map(|argument| argument.passing)
            .take_while(|&passing| passing != Passing::Absent)
            .enumerate()
            .filter(|&(_, passing)| passing != Passing::Value)
    }
}

//! Launches: the one place where a kernel's type meets its compiled code.

use std::any::{TypeId, type_name};
use std::ops::Range;
use std::panic::Location;

use unisycl_abi::descriptor::{Argument, Descriptor, MAX_ARGUMENTS};
use unisycl_abi::launch::{RawBuffer, RawItem};
use unisycl_runtime::Launch;

use crate::argument::assume_valid;
use crate::argument::sealed::{Kind, Sealed};
use crate::item::sealed::FromRaw;
use crate::{Arguments, Event, KernelCaptures, KernelToken, LaunchRange, Queue, Result};

impl Queue {
    /// Runs a [kernel](crate::sycl_kernel) once for each index of `range`.
    ///
    /// It returns as soon as the launch is queued. Work that uses the same buffers, on any queue,
    /// runs in the order of its submission. A panic in the kernel is an error from the next
    /// [`wait`](Self::wait) or [`download`](Self::download).
    ///
    /// ```
    /// use unisycl::prelude::*;
    ///
    /// #[sycl_host]
    /// fn main() -> unisycl::Result<()> {
    ///     let queue = Queue::new(&Device::select()?)?;
    ///     let mut table = queue.zeroed::<usize>(6)?;
    ///     queue.parallel_for([2, 3], (&mut table,), #[sycl_kernel] |item, cell| {
    ///         let [row, column] = item.id();
    ///         *cell = 10 * row + column;
    ///     })?;
    ///     assert_eq!(queue.download(&table)?, [0, 1, 2, 10, 11, 12]);
    ///     Ok(())
    /// }
    /// ```
    ///
    /// # Errors
    ///
    /// Nothing runs if the number of items overflows a `usize`, if a `&mut Buffer` does not have one
    /// element for each item, if a buffer belongs to another device, or if the binary has no code for
    /// the kernel.
    #[track_caller]
    pub fn parallel_for<R, A, F, T>(&self, range: R, arguments: A, kernel: F) -> Result<Event>
    where
        R: LaunchRange,
        A: Arguments,
        // rustc words the errors for two of these bounds itself, but quotes their lines.
        F: for<'k> Fn(R::Item, View<'k, A>) -> T, // a `#[sycl_kernel]` that takes these arguments
        F: KernelCaptures,
        F: 'static, // capture no reference: pass a `&Buffer` among the arguments
        T: KernelToken,
    {
        let mut buffers = Vec::new();
        let values = Values::<F, A::Kind> {
            kernel,
            arguments: arguments.split(&mut buffers, Sealed),
        };
        let launch = Launch {
            descriptor: const { &describe::<F, A::Kind, R, T>() },
            run_on_host: run_on_host::<F, A::Kind, R, T>,
            range: range.axes(),
            buffers: &buffers,
            values: (&raw const values).cast(),
            kernel_type: type_name::<F>(),
            caller: Location::caller(),
        };
        // SAFETY: the descriptor, the function, the buffers and the values are all made from the
        // same types, and the values are `Copy + Send + Sync + 'static`.
        let raw = unsafe { self.raw.launch(launch) }?;
        Ok(Event { raw })
    }
}

/// What a kernel gets for these arguments.
type View<'k, A> = <<A as Arguments>::Kind as Kind>::View<'k>;

/// A launch's block of values.
struct Values<F, K: Kind> {
    kernel: F,
    arguments: K::Stored,
}

const fn describe<F, K, R, T>() -> Descriptor
where
    F: for<'k> Fn(R::Item, K::View<'k>) -> T + 'static,
    K: Kind,
    R: LaunchRange,
    T: KernelToken,
{
    let mut arguments = [Argument::ABSENT; MAX_ARGUMENTS];
    (arguments.split_at_mut(K::DESCRIPTIONS.len()).0).copy_from_slice(K::DESCRIPTIONS);
    Descriptor {
        entry: __unisycl_entry::<F, K, R, T>,
        launch_type: TypeId::of::<(F, K, R)>(),
        token_hash: T::HASH.0,
        dimensions: R::DIMENSIONS,
        values_size: size_of::<Values<F, K>>() as u64,
        values_align: align_of::<Values<F, K>>() as u64,
        arguments,
    }
}

/// Runs one item, on any device.
///
/// # Safety
///
/// `buffers` and `values` must be those of a launch of these types, whose range has been checked
/// against its buffers. Each item of the range may be run once.
#[inline]
unsafe fn __unisycl_entry<F, K, R, T>(
    item: &RawItem,
    mut buffers: *const RawBuffer,
    values: *const u8,
) where
    F: for<'k> Fn(R::Item, K::View<'k>) -> T,
    K: Kind,
    R: LaunchRange,
{
    let ([x, y, z], [width, height, _]) = (item.id, item.range);
    // The size of the range fits, so nothing wraps. Saying so leaves no checks in a dev build.
    let row = z.wrapping_mul(height).wrapping_add(y);
    let linear_id = row.wrapping_mul(width).wrapping_add(x);
    // SAFETY: the caller vouches for both pointers, and no other item has this linear id.
    let (values, arguments) = unsafe {
        let values: &Values<F, K> = assume_valid(values.cast());
        (values, K::view(&values.arguments, &mut buffers, linear_id))
    };
    (values.kernel)(R::Item::from_raw(item, linear_id), arguments);
}

/// Runs the items with these linear ids, and keeps `item` on the one that is running.
///
/// # Safety
///
/// As for [`__unisycl_entry`].
unsafe fn run_on_host<F, K, R, T>(
    linear_ids: Range<usize>,
    item: &mut RawItem,
    buffers: *const RawBuffer,
    values: *const u8,
) where
    F: for<'k> Fn(R::Item, K::View<'k>) -> T,
    K: Kind,
    R: LaunchRange,
{
    let [width, height, _] = item.range;
    let mut next = linear_ids.start;
    while next < linear_ids.end {
        let (row, first) = (next / width, next % width);
        let count = (width - first).min(linear_ids.end - next);
        for x in first..first + count {
            item.id = [x, row % height, row / height];
            // SAFETY: passed on from the caller.
            unsafe { __unisycl_entry::<F, K, R, T>(item, buffers, values) };
        }
        next += count;
    }
}

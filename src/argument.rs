//! What a launch passes, and what the kernel gets for it.
//!
//! An argument borrows from the host, but the launch outlives the borrow. So each has a `'static`
//! kind, which says what is stored for the device and how an item views it.

use std::marker::PhantomData;
use std::mem::transmute;
use std::ptr::slice_from_raw_parts;

use bytemuck::Pod;
use unisycl_abi::descriptor::{self, Passing};
use unisycl_abi::launch::RawBuffer;

use self::sealed::{ByValue, Kind, OwnElement, Read, Sealed};
use crate::Buffer;

/// The buffers of a launch, in argument order.
type Buffers<'a> = Vec<&'a unisycl_runtime::Buffer>;

/// One argument of a launch.
///
/// | The host passes | The kernel gets |
/// | --- | --- |
/// | a [`Pod`] value, such as a number or an array of them | the value |
/// | [`Value(v)`](Value) | `v` |
/// | `&Buffer<T>` | `&[T]` |
/// | `&mut Buffer<T>` | `&mut T`, the element at the item's [`linear_id`](crate::Item::linear_id) |
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be passed to a kernel",
    note = "pass a number, a `&Buffer` or a `&mut Buffer`; wrap other `Copy` data in `Value(..)`",
    note = "to pass a `Vec` or a slice, make a buffer of it with `Queue::upload`"
)]
pub trait Argument {
    #[doc(hidden)]
    type Kind: Kind;

    /// Appends the buffer, if this is one, and returns the rest. No other crate can name `Sealed`,
    /// and so none can implement or call this.
    #[doc(hidden)]
    fn split<'a>(&'a self, buffers: &mut Buffers<'a>, _: Sealed) -> <Self::Kind as Kind>::Stored;
}

/// A tuple of up to 12 [`Argument`]s.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not the arguments of a launch",
    note = "use a tuple of up to 12 arguments; a tuple of one is written `(a,)`"
)]
pub trait Arguments {
    #[doc(hidden)]
    type Kind: Kind;

    #[doc(hidden)]
    fn split<'a>(&'a self, buffers: &mut Buffers<'a>, _: Sealed) -> <Self::Kind as Kind>::Stored;
}

/// Passes any plain data to a kernel, such as a `bool`, an enum or a struct with padding.
///
/// The build fails if the type holds a reference or a pointer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Value<T>(pub T);

pub(crate) mod sealed {
    use super::{PhantomData, RawBuffer, descriptor};

    #[derive(Clone, Copy)]
    pub struct Sealed;

    /// The kind of an argument, or a tuple of those.
    pub trait Kind: 'static {
        /// What goes into the launch's block of values.
        type Stored: Copy;
        /// What the kernel gets.
        type View<'k>;

        const DESCRIPTIONS: &'static [descriptor::Argument];

        /// Takes this kind's buffers from the front of `buffers`.
        ///
        /// # Safety
        ///
        /// They must be those of an argument of this kind, and stay valid for `'k`. `linear_id` must
        /// be below the length of each that is written, and no other view may have the same one.
        unsafe fn view<'k>(
            stored: &Self::Stored,
            buffers: &mut *const RawBuffer,
            linear_id: usize,
        ) -> Self::View<'k>;
    }

    // The outliner takes a kind's one type argument for the data that crosses to the device.
    pub struct ByValue<T>(PhantomData<T>);
    pub struct Read<T>(PhantomData<T>);
    pub struct OwnElement<T>(PhantomData<T>);
}

#[diagnostic::do_not_recommend]
impl<T: Pod + Send + Sync> Argument for T {
    type Kind = ByValue<T>;

    fn split(&self, _: &mut Buffers<'_>, _: Sealed) -> T {
        *self
    }
}

#[diagnostic::do_not_recommend]
impl<T: Copy + Send + Sync + 'static> Argument for Value<T> {
    type Kind = ByValue<T>;

    fn split(&self, _: &mut Buffers<'_>, _: Sealed) -> T {
        self.0
    }
}

#[diagnostic::do_not_recommend]
impl<T: Copy + Send + Sync + 'static> Argument for &Buffer<T> {
    type Kind = Read<T>;

    fn split<'a>(&'a self, buffers: &mut Buffers<'a>, _: Sealed) {
        buffers.push(&self.raw);
    }
}

#[diagnostic::do_not_recommend]
impl<T: Copy + Send + Sync + 'static> Argument for &mut Buffer<T> {
    type Kind = OwnElement<T>;

    fn split<'a>(&'a self, buffers: &mut Buffers<'a>, _: Sealed) {
        buffers.push(&self.raw);
    }
}

impl<T: Copy + 'static> Kind for ByValue<T> {
    type Stored = T;
    type View<'k> = T;

    const DESCRIPTIONS: &'static [descriptor::Argument] =
        &[descriptor::Argument::of::<T>(Passing::Value)];

    #[inline]
    unsafe fn view<'k>(stored: &T, _: &mut *const RawBuffer, _: usize) -> Self::View<'k> {
        *stored
    }
}

impl<T: 'static> Kind for Read<T> {
    type Stored = ();
    type View<'k> = &'k [T];

    const DESCRIPTIONS: &'static [descriptor::Argument] =
        &[descriptor::Argument::of::<T>(Passing::Read)];

    #[inline]
    unsafe fn view<'k>((): &(), buffers: &mut *const RawBuffer, _: usize) -> &'k [T] {
        // SAFETY: the next buffer holds `T`s, and nothing writes it during the launch.
        unsafe {
            let buffer = next(buffers);
            assume_valid(slice_from_raw_parts(buffer.start.cast::<T>(), buffer.len))
        }
    }
}

impl<T: 'static> Kind for OwnElement<T> {
    type Stored = ();
    type View<'k> = &'k mut T;

    const DESCRIPTIONS: &'static [descriptor::Argument] =
        &[descriptor::Argument::of::<T>(Passing::OwnElement)];

    #[inline]
    unsafe fn view<'k>((): &(), buffers: &mut *const RawBuffer, linear_id: usize) -> &'k mut T {
        // SAFETY: the next buffer holds `T`s, and this element is in it and is this item's alone.
        unsafe { assume_valid_mut(next(buffers).start.cast::<T>().wrapping_add(linear_id)) }
    }
}

/// `&*pointer`, without the checks that a dev build would have every item make.
///
/// # Safety
///
/// As for `&*pointer`.
#[inline]
#[expect(clippy::transmute_ptr_to_ref)]
pub(crate) unsafe fn assume_valid<'a, T: ?Sized>(pointer: *const T) -> &'a T {
    // SAFETY: the caller says so.
    unsafe { transmute(pointer) }
}

/// # Safety
///
/// As for `&mut *pointer`.
#[inline]
#[expect(clippy::transmute_ptr_to_ref)]
unsafe fn assume_valid_mut<'a, T>(pointer: *mut T) -> &'a mut T {
    // SAFETY: the caller says so.
    unsafe { transmute(pointer) }
}

/// # Safety
///
/// There must be a buffer left.
#[inline]
unsafe fn next(buffers: &mut *const RawBuffer) -> RawBuffer {
    // SAFETY: the caller says so.
    unsafe { *std::mem::replace(buffers, buffers.add(1)) }
}

/// Implements the traits for the tuple of all these elements, and for each shorter one.
macro_rules! tuples {
    () => {
        tuples!(@one);
    };
    ($first:ident $first_value:ident $($ty:ident $value:ident)*) => {
        tuples!(@one $first $first_value $($ty $value)*);
        tuples!($($ty $value)*);
    };
    (@one $($ty:ident $value:ident)*) => {
        #[allow(unused_variables, clippy::unused_unit, reason = "the empty tuple uses nothing")]
        impl<$($ty: Argument),*> Arguments for ($($ty,)*) {
            type Kind = ($($ty::Kind,)*);

            fn split<'a>(
                &'a self,
                buffers: &mut Buffers<'a>,
                sealed: Sealed,
            ) -> <Self::Kind as Kind>::Stored {
                let ($($value,)*) = self;
                ($($value.split(buffers, sealed),)*)
            }
        }

        #[allow(unused_variables, clippy::unused_unit, reason = "the empty tuple uses nothing")]
        impl<$($ty: Kind),*> Kind for ($($ty,)*) {
            type Stored = ($($ty::Stored,)*);
            type View<'k> = ($($ty::View<'k>,)*);

            const DESCRIPTIONS: &'static [descriptor::Argument] = &[$($ty::DESCRIPTIONS[0]),*];

            #[inline]
            unsafe fn view<'k>(
                ($($value,)*): &Self::Stored,
                buffers: &mut *const RawBuffer,
                linear_id: usize,
            ) -> Self::View<'k> {
                // SAFETY: the elements take their buffers in the order in which `split` gave them.
                ($(unsafe { $ty::view($value, buffers, linear_id) },)*)
            }
        }
    };
}

tuples!(A a B b C c D d E e F f G g H h I i J j K k L l);

//! What marks a function or a closure as a kernel, for rustc and for the outliner.

use unisycl_abi::descriptor::Attributes;

use crate::argument::sealed::Sealed;

/// What a kernel returns once `#[sycl_kernel]` has rewritten it.
#[diagnostic::on_unimplemented(
    message = "this is launched, but is not a kernel",
    label = "it has no `#[sycl_kernel]`",
    note = "put `#[sycl_kernel]` on it, and if it is a closure, `#[sycl_host]` on the function around it"
)]
pub trait KernelToken: 'static {
    /// The hash of the kernel's tokens. No other crate can name `Sealed`, and so implement this.
    #[doc(hidden)]
    const HASH: (u64, Sealed);
}

/// A kernel whose captures can be copied to a device: they are `Copy + Send + Sync`.
#[diagnostic::on_unimplemented(
    message = "this kernel captures something that cannot be copied to a device",
    label = "every capture must be `Copy`, `Send` and `Sync`",
    note = "to use a `Buffer`, pass `&buffer` or `&mut buffer` in the launch's arguments, and give the kernel a parameter for it",
    note = "to use a `Vec` or a slice, first make a buffer of it with `Queue::upload`"
)]
pub trait KernelCaptures: Copy + Send + Sync {}

#[diagnostic::do_not_recommend]
impl<F: Copy + Send + Sync> KernelCaptures for F {}

/// The token of the kernel whose source has this hash.
pub struct Token<const HASH: u64>(());

#[diagnostic::do_not_recommend]
impl<const HASH: u64> KernelToken for Token<HASH> {
    const HASH: (u64, Sealed) = (HASH, Sealed);
}

/// Tells the outliner that the caller is a kernel. Being generic, it is compiled with the caller,
/// where the optimiser sees that it is empty.
#[inline(never)]
pub fn __unisycl_kernel<const HASH: u64>(_: &'static Attributes) {}

/// Runs the block that the user wrote.
#[inline(always)]
pub fn __unisycl_kernel_body<const HASH: u64, B: FnOnce()>(body: B) -> Token<HASH> {
    body();
    Token(())
}

//! The functions of the `unisycl` crate that the compiler knows by name.
//!
//! Each has a body for the host. Those that are called are `#[inline(never)]`, so that the call is
//! still there in the IR that the outliner reads.

use crate::descriptor::RawStr;

/// A function with a meaning to the compiler.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Intrinsic {
    /// The generic [`Entry`](crate::descriptor::Entry). Its first two type arguments are the
    /// kernel's type and the tuple of the arguments' kinds, which each have one type argument.
    Entry,
    /// `fn(&'static Attributes)`: the caller is a kernel.
    Kernel,
    /// `fn(impl FnOnce())`: runs the block that the user wrote for a kernel.
    KernelBody,
    /// `fn() -> bool`: false on the `host` device, and true in all that the outliner cuts out.
    IsOutlined,
    /// `fn() -> bool`: whether this is PTX. Each back end folds it.
    IsPtx,
    /// `fn<L>()`: a value of type `L` is about to be printed.
    Prints,
    /// `fn() -> *mut PrintBuffer`: the launch's print buffer.
    PrintBuffer,
    /// `fn(&'static InlinePtx, *mut u64)`, with `#[track_caller]`: runs PTX on operands that each start a 64-bit slot.
    InlinePtx,
}

impl Intrinsic {
    /// What the names of all intrinsics start with.
    pub const PREFIX: &str = "__unisycl_";

    /// The intrinsic that the `unisycl` crate defines under this name.
    pub fn from_name(name: &str) -> Option<Self> {
        Some(match name.strip_prefix(Self::PREFIX)? {
            "entry" => Self::Entry,
            "kernel" => Self::Kernel,
            "kernel_body" => Self::KernelBody,
            "is_outlined" => Self::IsOutlined,
            "is_ptx" => Self::IsPtx,
            "prints" => Self::Prints,
            "print_buffer" => Self::PrintBuffer,
            "inline_ptx" => Self::InlinePtx,
            _ => return None,
        })
    }
}

/// One use of the `ptx!` macro.
#[derive(Debug)]
#[repr(C)]
pub struct InlinePtx {
    /// The text, in the syntax of LLVM's inline assembly.
    pub template: RawStr,
    /// The constraints, in the same syntax. The n-th operand has the n-th slot.
    pub constraints: RawStr,
}

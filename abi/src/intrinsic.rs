//! The functions of the `unisycl` crate that the compiler knows by name.
//!
//! Each has a body for the host. Those that are replaced are `#[inline(never)]`, so that the call is
//! still there in the IR that the outliner reads.

use serde::Deserialize;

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
    /// The generic function that combines a launch's reductions, after its kernel.
    Reduce,
    /// `fn()`: a work-group barrier.
    Barrier,
    /// `fn()`: a sub-group barrier.
    SubGroupBarrier,
    /// `fn() -> u32`: the size of a full sub-group, a power of two of at most 32.
    SubGroupSize,
    /// `fn(value: u32, lane: u32) -> u32`: the `value` of that lane of the sub-group.
    Shuffle,
    /// `fn(bool) -> u32`: a bit for each lane of the sub-group that passes true.
    Ballot,
    /// `fn(element_size: usize) -> *mut u8`, with a constant argument: local memory that has room for
    /// one such element for each sub-group. Every call gives the same memory.
    Scratch,
    /// `fn<W>(*mut W) -> W`, for an integer `W`: a read that may race, and then gives some value.
    RacyLoad,
    /// `fn<W>(*mut W, W)`: a write that may race.
    RacyStore,
    /// `fn<W>(*mut W, AtomicOperation, AtomicScope, W, W) -> W`, where the operation and the scope are
    /// constants: a relaxed atomic access, which gives the old value.
    Atomic,
    /// `fn(is_sequential: bool, AtomicScope)`, with constant arguments: a fence that acquires and
    /// releases, and that may be sequentially consistent.
    Fence,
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
            "reduce" => Self::Reduce,
            "barrier" => Self::Barrier,
            "sub_group_barrier" => Self::SubGroupBarrier,
            "sub_group_size" => Self::SubGroupSize,
            "shuffle" => Self::Shuffle,
            "ballot" => Self::Ballot,
            "scratch" => Self::Scratch,
            "racy_load" => Self::RacyLoad,
            "racy_store" => Self::RacyStore,
            "atomic" => Self::Atomic,
            "fence" => Self::Fence,
            _ => return None,
        })
    }
}

/// What an [`Intrinsic::Atomic`] does. All but two use only the first of its two values.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[repr(u8)]
#[allow(missing_docs, reason = "most are the `atomicrmw` of their name")]
pub enum AtomicOperation {
    /// It uses neither value.
    Load,
    /// It gives nothing of use.
    Store,
    /// It stores the second value if the old one equals the first.
    CompareExchange,
    Swap,
    Add,
    And,
    Or,
    Xor,
    MinSigned,
    MaxSigned,
    MinUnsigned,
    MaxUnsigned,
    /// It takes the bits for a float's. A device may flush subnormal `f32`s to zero.
    AddFloat,
}

/// The items that an access is atomic towards, or that a fence orders it for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum AtomicScope {
    /// Those of one work-group.
    Group,
    /// Those of the launch.
    Device,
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

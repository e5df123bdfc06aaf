//! The constants through which host code describes a kernel to the outliner.
//!
//! The outliner reads them as bytes out of LLVM IR, so every type here is `repr(C)`.

use std::any::TypeId;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::launch::{ALLOCATION_ALIGN, MAX_GROUP_SHAPE, MAX_GROUP_SIZE, RawBuffer, RawItem};

/// One instance of a kernel: its code, its generic arguments and the kinds of its arguments.
///
/// Each instance of the launch function refers to one. The outliner compiles [`entry`](Self::entry)
/// and files the result under [`key`](Self::key); the runtime looks the same key up.
#[derive(Debug)]
#[repr(C)]
pub struct Descriptor {
    /// Runs one work-item.
    pub entry: Entry,
    /// The type of the launch, which covers the kernel's own type and those of its arguments.
    pub launch_type: TypeId,
    /// Stands for the kernel's tokens: in both passes of a build, equal labels mean equal source.
    pub label: u64,
    /// The number of dimensions of the range, from 1 to 3.
    pub dimensions: u64,
    /// Whether the items form work-groups.
    pub schedule: Schedule,
    /// The size of the block that holds the captures and the by-value arguments.
    pub values_size: u64,
    /// The alignment of that block.
    pub values_align: u64,
    /// The arguments in order, then [`Argument::ABSENT`].
    pub arguments: [Argument; MAX_BINDINGS],
}

/// The most arguments that a launch takes.
pub const MAX_ARGUMENTS: usize = 12;

/// The most arguments in a descriptor. A launch with reductions has one more than its kernel, for
/// the partial results.
pub const MAX_BINDINGS: usize = MAX_ARGUMENTS + 1;

/// Runs one work-item, given the launch's buffers in argument order and its block of values.
///
/// It may change [`RawItem::id`], and a panic is that of the item which the field then names.
pub type Entry = unsafe fn(item: &mut RawItem, buffers: *const RawBuffer, values: *const u8);

impl Descriptor {
    /// The identity under which the compiled kernel is filed.
    pub fn key(&self) -> KernelKey {
        KernelKey {
            launch_type: self.launch_type.into(),
            label: self.label,
        }
    }

    /// What this compilation believes about the data that crosses to the device.
    pub fn signature(&self) -> Signature {
        Signature::new(
            self.dimensions,
            self.schedule,
            self.values_size,
            self.values_align,
            self.arguments,
        )
    }
}

/// The identity of a kernel instance.
///
/// A `TypeId` alone is not enough. It follows the order in which macros emit closures, and the
/// compilation that made the image may have seen another order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct KernelKey {
    /// See [`Descriptor::launch_type`].
    pub launch_type: TypeKey,
    /// See [`Descriptor::label`].
    pub label: u64,
}

/// The bytes of a `TypeId`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[repr(transparent)]
pub struct TypeKey(pub [u8; 16]);

impl From<TypeId> for TypeKey {
    #[inline]
    fn from(id: TypeId) -> Self {
        // SAFETY: at run time a `TypeId` is a 128-bit hash with no padding. `transmute` checks the size.
        Self(unsafe { std::mem::transmute::<TypeId, [u8; 16]>(id) })
    }
}

/// The shape of the data that a launch passes. A launch is refused unless the host's and the
/// image's are equal.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Signature {
    /// See [`Descriptor::dimensions`].
    pub dimensions: usize,
    /// See [`Descriptor::schedule`].
    pub schedule: Schedule,
    /// See [`Descriptor::values_size`].
    pub values_size: u64,
    /// See [`Descriptor::values_align`].
    pub values_align: u64,
    /// The arguments in order.
    pub arguments: Vec<Argument>,
}

impl Signature {
    /// Makes a signature from the fields of a [`Descriptor`].
    pub fn new(
        dimensions: u64,
        schedule: Schedule,
        values_size: u64,
        values_align: u64,
        arguments: [Argument; MAX_BINDINGS],
    ) -> Self {
        Self {
            dimensions: dimensions as usize,
            schedule,
            values_size,
            values_align,
            arguments: arguments
                .into_iter()
                .take_while(|argument| argument.passing != Passing::Absent)
                .collect(),
        }
    }

    /// The arguments that reach the entry as a [`RawBuffer`], in order: buffers and local memory.
    pub fn buffers(&self) -> impl Iterator<Item = &Argument> {
        self.arguments
            .iter()
            .filter(|argument| argument.passing != Passing::Value)
    }
}

/// How the items of a launch are run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[repr(u64)]
pub enum Schedule {
    /// The entry runs once for each index of the range, in any order and grouping.
    Items,
    /// The entry runs once for each item of each of the launch's [`Groups`](crate::launch::Groups).
    Groups,
}

impl Schedule {
    /// The variant with this discriminant.
    pub fn from_discriminant(discriminant: u64) -> Option<Self> {
        [Self::Items, Self::Groups]
            .into_iter()
            .find(|schedule| *schedule as u64 == discriminant)
    }
}

/// One argument of a launch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[repr(C)]
pub struct Argument {
    /// How it reaches the kernel.
    pub passing: Passing,
    /// The size of the value, or of a buffer's element.
    pub size: u64,
    /// The alignment of the value, or of a buffer's element.
    pub align: u64,
    /// The alignment of a buffer's first byte. It is at least `align`.
    pub start_align: u64,
}

impl Argument {
    /// Fills the unused end of [`Descriptor::arguments`].
    pub const ABSENT: Self = Self::of::<()>(Passing::Absent);

    /// A value of type `T`, or a buffer of them.
    pub const fn of<T>(passing: Passing) -> Self {
        Self {
            passing,
            size: size_of::<T>() as u64,
            align: align_of::<T>() as u64,
            start_align: align_of::<T>() as u64,
        }
    }

    /// The same, for memory that starts where its allocation does.
    pub const fn whole<T>(passing: Passing) -> Self {
        let mut argument = Self::of::<T>(passing);
        if argument.start_align < ALLOCATION_ALIGN {
            argument.start_align = ALLOCATION_ALIGN;
        }
        argument
    }

    /// The bytes that `len` elements of local memory take, in a block whose first `used` bytes are
    /// taken. What overflows is `usize::MAX`.
    pub fn place_after(&self, used: usize, len: usize) -> Range<usize> {
        let start = used.checked_next_multiple_of(self.start_align as usize);
        let start = start.unwrap_or(usize::MAX);
        start..start.saturating_add(len.saturating_mul(self.size as usize))
    }
}

/// How an argument reaches the kernel.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[repr(u64)]
pub enum Passing {
    /// There is no such argument.
    Absent,
    /// It is copied into the block of values.
    Value,
    /// It is a buffer that nothing writes while the kernel runs.
    Read,
    /// It is a buffer that only this argument reaches, and each item only its own element.
    OwnElement,
    /// It is a buffer that only this argument reaches, and no two items the same element.
    Partitioned,
    /// It is a buffer that only this argument reaches, and that items may race on.
    Shared,
    /// It is one element in local memory, which the back end provides for each group.
    Local,
    /// It is elements in local memory, whose number comes with the launch.
    LocalSlice,
}

impl Passing {
    /// The variant with this discriminant.
    pub fn from_discriminant(discriminant: u64) -> Option<Self> {
        use Passing::*;
        [
            Absent,
            Value,
            Read,
            OwnElement,
            Partitioned,
            Shared,
            Local,
            LocalSlice,
        ]
        .into_iter()
        .find(|passing| *passing as u64 == discriminant)
    }

    /// Whether the argument is local memory.
    pub const fn is_local(self) -> bool {
        matches!(self, Self::Local | Self::LocalSlice)
    }
}

/// What `#[sycl_kernel]` knows about a kernel. The rewritten kernel passes it to
/// [`Intrinsic::Kernel`](crate::intrinsic::Intrinsic::Kernel).
#[derive(Debug)]
#[repr(C)]
pub struct Attributes {
    /// The name for messages and for the PTX entry.
    pub name: RawStr,
    /// The file that holds the kernel.
    pub file: RawStr,
    /// The line of the kernel's name, or of the start of the closure, from 1.
    pub line: u64,
    /// The column there, from 1.
    pub column: u64,
    /// The liberties that the compiler may take with floats.
    pub float_mode: FloatMode,
    /// The shape that every work-group must have, if it is not [`GroupShape::ANY`].
    pub group_shape: GroupShape,
    /// The names of the parameters after the item, separated by commas. One that is a pattern is empty.
    pub parameters: RawStr,
}

/// The value of a kernel's `work_group_size` option.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[repr(C)]
pub struct GroupShape {
    /// How many lengths the user gave.
    pub dimensions: u64,
    /// The length of each axis, fastest first.
    pub axes: [u64; 3],
}

impl GroupShape {
    /// For a kernel without the option.
    pub const ANY: Self = Self {
        dimensions: 0,
        axes: [1; 3],
    };

    /// The shape with these lengths, slowest first.
    ///
    /// # Panics
    ///
    /// If no device runs such a group. The macro calls this in a constant, so that is a build error.
    pub const fn new<const D: usize>(lengths: [usize; D]) -> Self {
        let (mut axes, mut size, mut axis) = ([1; 3], 1usize, 0);
        while axis < D {
            let len = lengths[D - 1 - axis];
            (axes[axis], size) = (len as u64, size.saturating_mul(len));
            axis += 1;
        }
        assert!(
            size >= 1 && size <= MAX_GROUP_SIZE,
            "`work_group_size` must give a group 1 to 1024 items"
        );
        assert!(
            axes[2] <= MAX_GROUP_SHAPE[2] as u64,
            "the first of three lengths in `work_group_size` must be at most 64"
        );
        Self {
            dimensions: D as u64,
            axes,
        }
    }
}

/// A `&'static str` with a defined layout.
#[derive(Debug)]
#[repr(C)]
pub struct RawStr {
    /// The first byte.
    pub start: *const u8,
    /// The number of bytes.
    pub len: u64,
}

impl RawStr {
    /// Points at `text`.
    pub const fn new(text: &'static str) -> Self {
        Self {
            start: text.as_ptr(),
            len: text.len() as u64,
        }
    }
}

/// The liberties that the compiler may take with a kernel's floats.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(u64)]
pub enum FloatMode {
    /// Every operation rounds as it does on the host.
    #[default]
    Strict,
    /// A multiplication and an addition may fuse.
    Contract,
    /// Operations may also be approximated.
    Fast,
}

impl FloatMode {
    /// The variant with this discriminant.
    pub fn from_discriminant(discriminant: u64) -> Option<Self> {
        [Self::Strict, Self::Contract, Self::Fast]
            .into_iter()
            .find(|mode| *mode as u64 == discriminant)
    }
}

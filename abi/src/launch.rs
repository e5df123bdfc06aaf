//! What passes between the runtime and a running kernel.
//!
//! A PTX entry takes, in this order:
//!
//! 1. a [`Header`];
//! 2. for each buffer, in argument order, its address and then its number of elements, as two
//!    64-bit parameters;
//! 3. the block of values, unless its size is zero. The parameter is aligned to at most
//!    [`MAX_PARAMETER_ALIGN`].
//!
//! Along each axis, a thread's item is `origin + block index * block size + thread index`, and the
//! thread does nothing if that is past the range. So the runtime may choose any block shape of up
//! to [`MAX_BLOCK_SIZE`] threads, and may cover one range with several grids.
//!
//! Axis 0 is CUDA's x, and the index that varies fastest: the *last* of the user's indices. An axis
//! that the range lacks has length 1.

/// The first parameter of every compiled kernel.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Header {
    /// The length of each axis.
    pub range: [u64; 3],
    /// The item of this grid's first thread.
    pub origin: [u64; 3],
    /// The device address of a zeroed [`FaultRecord`], if the kernel has fault sites.
    pub fault_record: u64,
    /// The device address of a [`PrintBuffer`](crate::print::PrintBuffer), if the kernel prints.
    pub print_buffer: u64,
}

/// The most threads that a block of a launch over a plain range has.
pub const MAX_BLOCK_SIZE: u32 = 256;

/// The most bytes of parameters that every supported driver takes.
pub const MAX_PARAMETER_BYTES: u64 = 4096;

/// The kernel copies a block of values that needs more alignment than this to its stack.
pub const MAX_PARAMETER_ALIGN: u64 = 16;

/// Where the first item of a launch to panic says so, before its thread exits.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct FaultRecord {
    /// One more than an index into [`Kernel::fault_sites`](crate::image::Kernel::fault_sites), or 0
    /// if no item has panicked. Items race to set it, and the winner writes the other fields.
    pub site: u32,
    /// The item that panicked.
    pub id: [u64; 3],
    /// The values in the message.
    pub values: [u64; MAX_FAULT_VALUES],
}

/// The most values that a panic's message can show.
pub const MAX_FAULT_VALUES: usize = 4;

/// A work-item, as an [`Entry`](crate::descriptor::Entry) gets it.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct RawItem {
    /// Its index along each axis.
    pub id: [usize; 3],
    /// The length of each axis.
    pub range: [usize; 3],
}

/// A buffer, as an [`Entry`](crate::descriptor::Entry) gets it.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct RawBuffer {
    /// The first element. It is aligned and not null, even if the buffer has no bytes.
    pub start: *mut u8,
    /// The number of elements.
    pub len: usize,
}

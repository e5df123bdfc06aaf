//! How a kernel prints without formatting anything.
//!
//! A `println!` in a kernel is a closure that holds its arguments. The device appends a record to
//! the launch's print buffer: the closure's [`TypeKey`], a hash of the macro's tokens, and the
//! closure's bytes, padded to [`RECORD_ALIGN`]. The host finds the [`Format`] with that identity,
//! and runs the closure itself.

use std::any::TypeId;
use std::fmt;

use crate::descriptor::TypeKey;

/// The start of a print buffer. The records follow it.
///
/// An item reserves a record by adding its size to `reserved` atomically. If the record would end
/// past `capacity`, the item writes none and adds 1 to `lost`; otherwise it writes the record and
/// adds its size to `written`. So the first `written` bytes are whole records.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct PrintBuffer {
    /// The bytes of room for records.
    pub capacity: u64,
    /// The bytes that items have asked for.
    pub reserved: u64,
    /// The bytes that hold records.
    pub written: u64,
    /// The number of records that did not fit.
    pub lost: u64,
}

/// The start of a record.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(C)]
pub struct RecordHeader {
    /// See [`Format::line_type`].
    pub line_type: TypeKey,
    /// See [`Format::token_hash`].
    pub token_hash: u64,
    /// See [`Format::size`].
    pub size: u64,
}

/// Every record's size is a multiple of this.
pub const RECORD_ALIGN: u64 = 8;

/// One instance of a `println!` in device code.
#[derive(Debug)]
#[repr(C)]
pub struct Format {
    /// The type of the closure.
    pub line_type: TypeId,
    /// A hash of the macro's tokens and their place in the source.
    pub token_hash: u64,
    /// The size of the closure.
    pub size: u64,
    /// Writes the line, with its newline, from the closure's bytes, which need not be aligned.
    pub render: unsafe fn(line: *const u8, out: &mut dyn fmt::Write) -> fmt::Result,
}

impl Format {
    /// The header of this format's records.
    pub fn header(&self) -> RecordHeader {
        RecordHeader {
            line_type: self.line_type.into(),
            token_hash: self.token_hash,
            size: self.size,
        }
    }
}

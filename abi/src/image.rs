//! The compiled kernels of one crate, as the macros embed them in it.
//!
//! The encoding is private to one version, which the image's [`Frame`] names. Strings are stored as
//! they are, so the PTX is plain text.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::description::Description;
use crate::descriptor::{GroupShape, KernelKey, Signature};
use crate::frame::{Frame, Unreadable};
use crate::launch::{RawBuffer, WARP_SIZE, scratch_size};
use crate::native::Native;

/// The kernels that one crate instantiates.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Image {
    /// The compiler ran.
    Compiled(Vec<Kernel>),
    /// The compiler could not run, so the crate's launches will miss.
    Unavailable {
        /// The name of the crate.
        crate_name: String,
        /// Why, and what to do about it, as a sentence without its full stop.
        reason: String,
    },
}

impl Image {
    /// The bytes to embed.
    pub fn encode(&self) -> Vec<u8> {
        Frame::around(&postcard::to_stdvec(self).expect("every type in an image can be encoded"))
    }

    /// Reads what [`encode`](Self::encode) wrote.
    pub fn decode(bytes: &[u8]) -> Result<Self, Unreadable> {
        Frame::split(bytes)?.0.image()
    }
}

/// One compiled instance of a kernel.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Kernel {
    /// What a launch looks it up by.
    pub key: KernelKey,
    /// The name for messages.
    pub name: String,
    /// Where the kernel is written.
    pub position: Position,
    /// The data that it was compiled to receive.
    pub signature: Signature,
    /// The shape that its work-groups must have.
    pub group_shape: Option<GroupShape>,
    /// The size of the largest value that its group algorithms carry, or 0 if it has none.
    pub scratch_element_size: u64,
    /// The panics that the compiled code can report, by
    /// [`FaultRecord::site`](crate::launch::FaultRecord::site). If there are none, it never touches
    /// its fault record.
    pub fault_sites: Vec<FaultSite>,
    /// Whether the compiled code uses its print buffer.
    pub prints: bool,
    /// The code for NVIDIA GPUs, oldest architecture first.
    pub ptx: Vec<Ptx>,
    /// The code for the `cpu` device.
    pub native: Native,
    /// What `cargo unisycl inspect` shows. No launch reads it.
    pub description: Description,
}

impl Kernel {
    /// The local memory that its group algorithms take, where a sub-group is a warp.
    pub fn scratch_size(&self) -> u64 {
        scratch_size(self.scratch_element_size)
    }
}

/// A PTX module that holds one kernel.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Ptx {
    /// The oldest compute capability that runs it, as in `sm_75`.
    pub sm: u32,
    /// The name of its `.entry`.
    pub entry: String,
    /// How its threads take a plain range of one dimension. It is the same in all the modules of a kernel.
    pub mapping: Mapping,
    /// The module. It has no NUL.
    pub text: String,
}

/// How the threads of a launch take a plain range of one dimension.
///
/// The first threads each run `items_per_thread` consecutive items, with no test of their ids against the
/// range or against the lengths of `unchecked_buffers`. All these lengths limit the number of those
/// threads. Each item after theirs has a thread of its own, which makes the tests.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Mapping {
    /// At least 1.
    pub items_per_thread: u32,
    /// A bit for each of [`Signature::buffers`].
    pub unchecked_buffers: u16,
}

impl Mapping {
    /// A thread runs one item, with all its checks.
    pub const PLAIN: Self = Self {
        items_per_thread: 1,
        unchecked_buffers: 0,
    };

    /// The value of [`Header::unchecked`](crate::launch::Header::unchecked).
    pub fn unchecked_threads(self, items: usize, buffers: &[RawBuffer]) -> u64 {
        let listed = (0..)
            .zip(buffers)
            .filter(|(bit, _)| self.unchecked_buffers >> bit & 1 != 0);
        let least = listed.fold(items, |least, (_, buffer)| least.min(buffer.len));
        match self.items_per_thread as usize {
            1 => least as u64,
            // Whole warps, so that none takes both paths, and no two paths share a line of memory.
            run => (least / run / WARP_SIZE * WARP_SIZE) as u64,
        }
    }

    /// The number of threads in all.
    pub fn threads(self, items: usize, unchecked_threads: u64) -> u64 {
        items as u64 - unchecked_threads * u64::from(self.items_per_thread - 1)
    }
}

/// A place in the user's source.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Position {
    /// The file, as `file!()` spells it.
    pub file: String,
    /// The line, from 1.
    pub line: u32,
    /// The column, from 1.
    pub column: u32,
}

impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}", self.file, self.line, self.column)
    }
}

/// A place where a compiled kernel can panic.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct FaultSite {
    /// What `Location::caller` gives there.
    pub position: Position,
    /// The message. Its n-th [`Piece::Value`] is the n-th of
    /// [`FaultRecord::values`](crate::launch::FaultRecord::values).
    pub message: Vec<Piece>,
}

impl FaultSite {
    /// The message, with the values that the device recorded.
    pub fn render(&self, values: &[u64]) -> String {
        let mut values = values.iter().copied();
        let render = |piece: &Piece| match piece {
            Piece::Text(text) => text.clone(),
            Piece::Value(scalar, style) => scalar.render(values.next().unwrap_or(0), *style),
        };
        self.message.iter().map(render).collect()
    }
}

/// A part of a panic's message.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Piece {
    /// Text known when the kernel is compiled.
    Text(String),
    /// A value that the device records, zero-extended to 64 bits.
    Value(Scalar, Style),
}

/// The type of a recorded value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[allow(missing_docs, reason = "each variant is the Rust type of its name")]
pub enum Scalar {
    U8,
    U16,
    U32,
    U64,
    I8,
    I16,
    I32,
    I64,
    F32,
    F64,
    Bool,
    Char,
}

/// The trait that formats a recorded value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Style {
    /// `{}`
    Display,
    /// `{:?}`
    Debug,
}

impl Scalar {
    /// The width of the type in memory.
    pub fn bits(self) -> u32 {
        match self {
            Self::U8 | Self::I8 | Self::Bool => 8,
            Self::U16 | Self::I16 => 16,
            Self::U32 | Self::I32 | Self::F32 | Self::Char => 32,
            Self::U64 | Self::I64 | Self::F64 => 64,
        }
    }

    fn render(self, bits: u64, style: Style) -> String {
        match self {
            Self::U8 | Self::U16 | Self::U32 | Self::U64 => style.apply(bits),
            Self::I8 => style.apply(bits as i8),
            Self::I16 => style.apply(bits as i16),
            Self::I32 => style.apply(bits as i32),
            Self::I64 => style.apply(bits as i64),
            Self::F32 => style.apply(f32::from_bits(bits as u32)),
            Self::F64 => style.apply(f64::from_bits(bits)),
            Self::Bool => style.apply(bits != 0),
            Self::Char => {
                style.apply(char::from_u32(bits as u32).unwrap_or(char::REPLACEMENT_CHARACTER))
            }
        }
    }
}

impl Style {
    fn apply(self, value: impl fmt::Display + fmt::Debug) -> String {
        match self {
            Self::Display => format!("{value}"),
            Self::Debug => format!("{value:?}"),
        }
    }
}

//! A loaded module, in the form that the interpreter runs.
//!
//! Each PTX instruction becomes exactly one [`Instruction`], and each of its operands a [`Slot`] of
//! the function's frame. Constants, special registers and the addresses of variables get slots just
//! as registers do, so the interpreter never asks what kind an operand is. Arithmetic is a closure,
//! which the loader has specialised for the instruction's type and modifiers.
//!
//! A slot holds its value zero-extended to 64 bits. A predicate is 0 or 1.

use std::collections::HashMap;

use crate::memory::Mapping;
use crate::ptx::Space;
use crate::ptx::ast::{Position, Target};

pub(crate) struct Program {
    pub(crate) target: Target,
    pub(crate) functions: Vec<Function>,
    pub(crate) kernels: Vec<Kernel>,
    /// The `.global` variables.
    pub(crate) globals: Vec<ModuleVariable>,
    /// The `.const` variables, in the order of their addresses.
    pub(crate) constants: Vec<ModuleVariable>,
    /// The names of the source files, by number.
    pub(crate) files: HashMap<u32, String>,
}

pub(crate) struct ModuleVariable {
    pub(crate) name: String,
    pub(crate) align: u64,
    pub(crate) mapping: Mapping,
}

/// What an entry has beyond its code.
pub(crate) struct Kernel {
    /// An index into [`Program::functions`].
    pub(crate) function: usize,
    pub(crate) parameters: Vec<Extent>,
    pub(crate) max_block: Option<[u32; 3]>,
    pub(crate) required_block: Option<[u32; 3]>,
    /// The module's shared variables. Those that this kernel cannot reach have size zero, and so
    /// has the first, which stands for the memory whose size the launch gives.
    pub(crate) shared: Vec<Extent>,
}

impl Kernel {
    /// The offset of each parameter when all are in one buffer, and the size of that buffer.
    pub(crate) fn parameter_layout(&self) -> (Vec<u64>, u64) {
        let mut end = 0;
        let offsets = self.parameters.iter().map(|parameter| {
            end = parameter.end_after(end);
            end - parameter.size
        });
        (offsets.collect(), end)
    }

    pub(crate) fn static_shared_size(&self) -> u64 {
        let used = self.shared.iter().filter(|variable| variable.size > 0);
        used.fold(0, |end, variable| variable.end_after(end))
    }
}

/// The size and alignment of a variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Extent {
    pub(crate) size: u64,
    pub(crate) align: u64,
}

impl Extent {
    /// Where the variable ends if it is packed after `end` other bytes.
    fn end_after(self, end: u64) -> u64 {
        end.next_multiple_of(self.align) + self.size
    }
}

pub(crate) struct Function {
    pub(crate) name: String,
    /// The last instruction is an unconditional return.
    pub(crate) code: Vec<Instruction>,
    /// Where each instruction is in the text.
    pub(crate) positions: Vec<Position>,
    /// A fresh frame: constants in their slots, and poison in the registers.
    pub(crate) slots: Vec<u64>,
    /// The slots that differ between threads or calls.
    pub(crate) inputs: Vec<(Slot, Input)>,
    /// The frame's local memory. A device function's results come first, then its parameters.
    pub(crate) variables: Vec<Extent>,
    /// An entry has none.
    pub(crate) signature: Option<Signature>,
}

/// The sizes of what passes between a caller and a device function.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Signature {
    pub(crate) results: Vec<u64>,
    pub(crate) parameters: Vec<u64>,
}

/// An index into a frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Slot(pub(crate) u32);

impl Slot {
    /// Always holds 0. It fills unused operands.
    pub(crate) const ZERO: Self = Self(0);
    /// Takes unwanted results, and is never read.
    pub(crate) const SINK: Self = Self(1);
    /// The carry flag, which a call does not preserve.
    pub(crate) const CARRY: Self = Self(2);

    pub(crate) fn index(self) -> usize {
        self.0 as usize
    }
}

/// A value that is fixed when a frame is entered. The numbers are axes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Input {
    Thread(usize),
    BlockShape(usize),
    Block(usize),
    GridShape(usize),
    Lane,
    Warp,
    /// The lanes below, at and above this one, as far as each is wanted.
    LaneMask {
        below: bool,
        own: bool,
        above: bool,
    },
    DynamicSharedSize,
    /// The local address of one of [`Function::variables`].
    Variable(usize),
}

pub(crate) struct Instruction {
    pub(crate) guard: Predicate,
    pub(crate) op: Op,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Predicate {
    pub(crate) slot: Slot,
    pub(crate) negated: bool,
}

impl Predicate {
    pub(crate) const TRUE: Self = Self {
        slot: Slot::ZERO,
        negated: true,
    };

    pub(crate) fn holds(self, slot_value: u64) -> bool {
        (slot_value != 0) != self.negated
    }
}

/// The arithmetic of most instructions.
pub(crate) type Scalar = Box<dyn Fn(u64, u64, u64) -> u64 + Send + Sync>;

/// The arithmetic of instructions with more operands or results.
pub(crate) type Multiple = Box<dyn Fn([u64; 4]) -> [u64; 4] + Send + Sync>;

/// Gives the new value of an atomic from its old value, its operands and the space that it is in.
pub(crate) type Update = Box<dyn Fn(u64, [u64; 2], Space) -> u64 + Send + Sync>;

// A plain tag is quicker to dispatch on than one that hides in a niche.
#[repr(u8)]
pub(crate) enum Op {
    Compute {
        sources: [Slot; 3],
        function: Scalar,
        destination: Destination,
    },
    ComputeMultiple {
        sources: [Slot; 4],
        function: Multiple,
        destinations: Box<[Destination]>,
    },
    Load {
        signed: bool,
        access: Access,
        destinations: Box<[Destination]>,
    },
    /// A load that touches only the bytes whose bits are set in `used_bytes`.
    LoadSparse {
        signed: bool,
        used_bytes: u32,
        access: Access,
        destinations: Box<[Destination]>,
    },
    Store {
        access: Access,
        sources: Box<[Slot]>,
    },
    Atomic {
        sources: [Slot; 2],
        destination: Slot,
        access: Access,
        update: Update,
    },
    Fence(Semantics),
    /// Reads the number of instructions that the launch has executed.
    Clock(Destination),
    Branch(u32),
    BranchIndexed {
        index: Slot,
        targets: Box<[u32]>,
    },
    Call(Box<Call>),
    Return,
    Exit,
    Trap,
    /// Lets the other threads of the block run.
    Sleep,
    Barrier(Barrier),
    Collective(Collective),
}

/// Where a result goes, and which of its bits.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Destination {
    pub(crate) slot: Slot,
    pub(crate) mask: u64,
}

impl Destination {
    pub(crate) const SINK: Self = Self {
        slot: Slot::SINK,
        mask: 0,
    };
}

/// The bytes that a memory instruction touches.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Access {
    /// `None` for a generic address.
    pub(crate) space: Option<Space>,
    pub(crate) base: Slot,
    pub(crate) offset: u64,
    /// Whether the base is a 32-bit register, so that the sum wraps at 32 bits.
    pub(crate) narrow: bool,
    /// The bytes of one element.
    pub(crate) width: u8,
    /// The bytes of all elements, which is also the alignment needed.
    pub(crate) size: u8,
    /// `None` for a weak access.
    pub(crate) semantics: Option<Semantics>,
}

/// How a fence or a strong access orders memory.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Semantics {
    pub(crate) scope: Scope,
    pub(crate) acquires: bool,
    pub(crate) releases: bool,
}

/// The threads of a launch that an operation can synchronise with.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Scope {
    Block,
    Device,
}

pub(crate) struct Call {
    /// Holds the callee's address.
    pub(crate) callee: Slot,
    pub(crate) signature: Signature,
    /// Indices into the caller's [`Function::variables`].
    pub(crate) results: Vec<usize>,
    /// Likewise.
    pub(crate) arguments: Vec<usize>,
}

/// A meeting of the threads of a block.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Barrier {
    pub(crate) id: Slot,
    /// How many threads meet, if not the whole block.
    pub(crate) threads: Option<Slot>,
    /// Whether the threads promise to meet at this very instruction.
    pub(crate) is_aligned: bool,
    pub(crate) tally: Tally,
    pub(crate) vote: Predicate,
    pub(crate) destination: Slot,
}

/// What a group of threads learns of its votes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Tally {
    Count,
    All,
    Any,
    Uniform,
}

/// A meeting of the lanes of a warp.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Collective {
    pub(crate) kind: CollectiveKind,
    /// Holds the mask of the lanes that meet.
    pub(crate) members: Slot,
    /// What the lane contributes. Only a vote can be negated.
    pub(crate) value: Predicate,
    /// A shuffle's lane and clamp operands.
    pub(crate) control: [Slot; 2],
    /// The result, and the predicate that some kinds also give.
    pub(crate) destinations: [Slot; 2],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum CollectiveKind {
    Sync,
    ActiveMask,
    Shuffle(Shuffle),
    Vote(Tally),
    Ballot,
    MatchAny,
    MatchAll,
    Reduce(Reduction),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Shuffle {
    Up,
    Down,
    Butterfly,
    Index,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Reduction {
    Add,
    And,
    Or,
    Xor,
    Min { signed: bool },
    Max { signed: bool },
}

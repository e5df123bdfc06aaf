//! Finds the memory that a pointer points into.

use std::collections::HashSet;

use unisycl_abi::descriptor::{Argument, Passing, Signature};
use unisycl_llvm::{Address, Function, Opcode, Value};

use crate::item::{Parameter, SCRATCH};

/// A kind of memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Origin {
    /// Nothing writes it during the launch.
    Immutable,
    /// Only this group reaches it: a stack, the frame, local memory or the scratch memory.
    Group,
    /// A buffer that the kernel can write.
    Buffer(Argument),
    Unknown,
}

impl Origin {
    /// `function` is that of the item, or a region. A parameter of any other is unknown.
    pub(crate) fn of<'ctx>(
        pointer: Value<'ctx>,
        function: Function<'ctx>,
        signature: &Signature,
    ) -> Self {
        let (mut pending, mut seen, mut found) = (vec![pointer], HashSet::new(), None);
        while let Some(pointer) = pending.pop() {
            if !seen.insert(pointer) {
                continue;
            }
            match pointer.as_instruction().map(|it| it.opcode()) {
                Some(Opcode::LLVMGetElementPtr) => pending.push(pointer.operand(0)),
                Some(Opcode::LLVMPHI) => pending.extend(pointer.operands()),
                Some(Opcode::LLVMSelect) => pending.extend(pointer.operands().skip(1)),
                _ => {
                    let origin = Self::of_start(pointer, function, signature);
                    if *found.get_or_insert(origin) != origin {
                        return Self::Unknown;
                    }
                }
            }
        }
        found.unwrap_or(Self::Unknown)
    }

    fn of_start<'ctx>(start: Value<'ctx>, function: Function<'ctx>, signature: &Signature) -> Self {
        let starts = function
            .parameters()
            .skip(Parameter::Buffers as usize)
            .step_by(2);
        if let Some((_, buffer)) = starts.zip(signature.buffers()).find(|it| it.0 == start) {
            return match buffer.passing {
                Passing::Read => Self::Immutable,
                passing if passing.is_local() => Self::Group,
                _ => Self::Buffer(*buffer),
            };
        }
        let is = |parameter: Parameter| start == parameter.of(function);
        let is_slot = (start.as_instruction()).is_some_and(|it| it.allocated_bytes().is_some());
        let is_scratch = (start.as_call()).is_some_and(|it| it.callee().name() == SCRATCH);
        // A device module has no mutable globals.
        if is(Parameter::Values) || Address::of(start, function).base.as_variable().is_some() {
            Self::Immutable
        } else if is_slot || is_scratch || is(Parameter::Frame) || is(Parameter::Saving) {
            Self::Group
        } else {
            Self::Unknown
        }
    }
}

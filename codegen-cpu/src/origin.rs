//! Finds the memory that a pointer points into.

use std::collections::HashSet;

use unisycl_abi::descriptor::{Argument, Passing};
use unisycl_llvm::{Address, Opcode, Value};

use crate::item::{Item, Parameter, SCRATCH};

/// A kind of memory, as the item's function sees it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Origin {
    /// Nothing writes it during the launch.
    Immutable,
    /// The item's stack.
    Private,
    /// Local memory, or the scratch memory.
    Local,
    /// A buffer that the kernel can write.
    Buffer(Argument),
    Unknown,
}

impl Origin {
    pub(crate) fn of<'ctx>(pointer: Value<'ctx>, item: &Item<'ctx>) -> Self {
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
                    let origin = Self::of_start(pointer, item);
                    if *found.get_or_insert(origin) != origin {
                        return Self::Unknown;
                    }
                }
            }
        }
        found.unwrap_or(Self::Unknown)
    }

    fn of_start<'ctx>(pointer: Value<'ctx>, item: &Item<'ctx>) -> Self {
        if let Some(buffer) = item.buffer(pointer) {
            return match buffer.passing {
                Passing::Read => Self::Immutable,
                passing if passing.is_local() => Self::Local,
                _ => Self::Buffer(*buffer),
            };
        }
        let is_slot = (pointer.as_instruction()).is_some_and(|it| it.allocated_bytes().is_some());
        match Address::of(pointer, item.function).base.as_variable() {
            // A device module has no mutable globals.
            Some(_) => Self::Immutable,
            None if pointer == Parameter::Values.of(item.function) => Self::Immutable,
            None if pointer
                .as_call()
                .is_some_and(|it| it.callee().name() == SCRATCH) =>
            {
                Self::Local
            }
            None if is_slot => Self::Private,
            None => Self::Unknown,
        }
    }
}

//! Finds the buffers that a kernel can write without bringing them into the cache.
//!
//! An ordinary store first reads its whole line from memory. For a large output that is wasted, and it is
//! a quarter of the traffic of `a = b + c`.

use unisycl_abi::descriptor::Passing;
use unisycl_llvm::{Opcode, Value};

use crate::item::{Item, Parameter};

/// A smaller output may still be in the cache when the next kernel reads it.
pub(crate) const MIN_STREAMED_BYTES: u64 = 32 << 20;

/// A buffer that the kernel only stores to, and that no other item watches.
#[derive(Clone, Copy)]
pub(crate) struct Output {
    /// The position of its start among the parameters. Its length comes next.
    pub(crate) parameter: usize,
    pub(crate) element_size: u64,
}

pub(crate) fn find_outputs(item: &Item<'_>) -> Vec<Output> {
    let starts = item
        .function
        .parameters()
        .enumerate()
        .skip(Parameter::Buffers as usize);
    (starts.step_by(2).zip(item.signature.buffers()))
        .filter(|(_, buffer)| matches!(buffer.passing, Passing::OwnElement | Passing::Partitioned))
        .filter(|((_, start), _)| is_only_stored_to(*start))
        .map(|((parameter, _), buffer)| Output {
            parameter,
            element_size: buffer.size,
        })
        .collect()
}

fn is_only_stored_to(pointer: Value<'_>) -> bool {
    let mut users = pointer
        .users()
        .into_iter()
        .filter_map(Value::as_instruction);
    users.all(|user| match user.opcode() {
        Opcode::LLVMGetElementPtr => is_only_stored_to(user.value()),
        Opcode::LLVMStore => user.operand(0) != pointer,
        opcode => opcode == Opcode::LLVMICmp,
    })
}

//! Finds how a kernel uses each of its buffers, while that can be seen in one function.

use unisycl_abi::descriptor::Passing;
use unisycl_llvm::{Opcode, Value};

use crate::item::{Item, Parameter};

/// A buffer that is not local memory.
#[derive(Clone, Copy)]
pub(crate) struct Buffer {
    /// The position of its start among the parameters. Its length comes next.
    pub(crate) parameter: usize,
    pub(crate) element_size: u64,
    /// Whether the kernel only stores to it, and no item watches another's stores.
    pub(crate) is_output: bool,
}

pub(crate) fn find_buffers(item: &Item<'_>) -> Vec<Buffer> {
    let starts = item
        .function
        .parameters()
        .enumerate()
        .skip(Parameter::Buffers as usize);
    (starts.step_by(2).zip(item.signature.buffers()))
        .filter(|(_, argument)| !argument.passing.is_local())
        .map(|((parameter, start), argument)| Buffer {
            parameter,
            element_size: argument.size,
            is_output: matches!(argument.passing, Passing::OwnElement | Passing::Partitioned)
                && is_only_stored_to(start),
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

//! Bounds an unsigned integer by how it is computed.

use unisycl_llvm::{Builder, Opcode, Value};

/// How far the bound looks through sums and products.
const MAX_DEPTH: usize = 4;

/// Whether it fits 32 bits.
pub(super) fn is_narrow(value: Value<'_>) -> bool {
    greatest(value) <= u32::MAX.into()
}

/// A number that an integer of up to 64 bits never exceeds.
pub(super) fn greatest(value: Value<'_>) -> u64 {
    greatest_within(value, MAX_DEPTH)
}

fn greatest_within(value: Value<'_>, depth: usize) -> u64 {
    let of_type = u64::MAX >> (64 - value.ty().int_bits().expect("it is an integer"));
    let Some(it) = value.as_instruction().filter(|_| depth > 0) else {
        return value.as_integer().unwrap_or(of_type);
    };
    let operand = |index| greatest_within(it.operand(index), depth - 1);
    let unwrapped = match it.opcode() {
        Opcode::LLVMZExt => greatest_within(it.operand(0), 0) >> u32::from(it.is_non_negative()),
        Opcode::LLVMAdd | Opcode::LLVMOr => operand(0).saturating_add(operand(1)),
        Opcode::LLVMMul => operand(0).saturating_mul(operand(1)),
        Opcode::LLVMShl => match it.operand(1).as_integer() {
            Some(shift @ ..64) => operand(0).saturating_mul(1 << shift),
            _ => of_type,
        },
        Opcode::LLVMLShr => match it.operand(1).as_integer() {
            Some(shift @ ..64) => operand(0) >> shift,
            _ => of_type,
        },
        _ => of_type,
    };
    unwrapped.min(of_type)
}

/// The low 32 bits of a value, computed from the low bits of its parts where that is cheap.
pub(super) fn low_half<'ctx>(builder: &Builder<'ctx>, value: Value<'ctx>) -> Value<'ctx> {
    let half = value.ty().integer(32);
    match value
        .as_instruction()
        .filter(|_| value.ty() != half)
        .map(|it| (it, it.opcode()))
    {
        Some((it, Opcode::LLVMZExt)) => builder.cast(it.operand(0), half),
        Some((it, opcode @ (Opcode::LLVMAdd | Opcode::LLVMOr))) if it.operand(1).is_constant() => {
            builder.binary(
                opcode,
                low_half(builder, it.operand(0)),
                builder.cast(it.operand(1), half),
            )
        }
        _ => builder.cast(value, half),
    }
}

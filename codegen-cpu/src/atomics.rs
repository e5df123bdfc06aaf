//! Takes the lock prefix off the atomics that concern one group, since a group stays on one thread.

use unisycl_llvm::{
    Builder, Instruction, Module, ModuleExt, Opcode, Predicate, RmwOperation, SyncScope, Value,
};

use crate::item::Item;
use crate::origin::Origin;

/// Leaves two scopes: this thread, and the whole system.
pub(crate) fn narrow_scopes<'ctx>(module: &Module<'ctx>, item: &Item<'ctx>) {
    let instructions = module
        .definitions()
        .into_iter()
        .flat_map(|it| it.instructions());
    for atomic in instructions.filter(|it| it.ordering().is_some()) {
        let origin = atomic
            .accessed_pointer()
            .map(|it| Origin::of(it, item.function, &item.signature));
        atomic.set_single_thread(
            atomic.is_single_thread()
                || atomic.sync_scope() == Some(SyncScope::Block)
                || origin == Some(Origin::Group),
        );
    }
}

/// Replaces each read-modify-write of one thread with a load and a store. It runs after the
/// vectoriser, for which lanes can still collide.
pub(crate) fn remove_locks(module: &Module<'_>) {
    let instructions = module
        .definitions()
        .into_iter()
        .flat_map(|it| it.instructions());
    for atomic in instructions.filter(|it| it.is_single_thread()) {
        let opcode = atomic.opcode();
        if !matches!(opcode, Opcode::LLVMAtomicRMW | Opcode::LLVMAtomicCmpXchg) {
            continue;
        }
        let (builder, pointer, operand) = (
            Builder::before(atomic),
            atomic.operand(0),
            atomic.operand(1),
        );
        let mut old = builder.load(operand.ty(), pointer);
        // Safe code can make another group race with this one. Whoever loads the new value freezes it.
        if !atomic.users().is_empty() {
            old = builder.freeze(old).value();
        }
        let (new, result) = if opcode == Opcode::LLVMAtomicRMW {
            let Some(new) = modified(&builder, atomic, old) else {
                continue;
            };
            (new, old)
        } else {
            let is_equal = builder.compare(Predicate::LLVMIntEQ, old, operand);
            let pair = builder.with_field(atomic.ty().poison(), 0, old);
            let new = builder.select(is_equal, atomic.operand(2), old);
            (new, builder.with_field(pair, 1, is_equal))
        };
        builder.store(new, pointer);
        atomic.replace(result);
    }
}

/// What an `atomicrmw` stores, if it is one that kernels can make.
fn modified<'ctx>(
    builder: &Builder<'ctx>,
    atomic: Instruction<'ctx>,
    old: Value<'ctx>,
) -> Option<Value<'ctx>> {
    use {Opcode::*, Predicate::*, RmwOperation::*};
    let operand = atomic.operand(1);
    let combine = |opcode| builder.binary(opcode, old, operand);
    let keep_if = |by| builder.select(builder.compare(by, old, operand), old, operand);
    Some(match atomic.modification() {
        LLVMAtomicRMWBinOpXchg => operand,
        LLVMAtomicRMWBinOpAdd => combine(LLVMAdd),
        LLVMAtomicRMWBinOpSub => combine(LLVMSub),
        LLVMAtomicRMWBinOpAnd => combine(LLVMAnd),
        LLVMAtomicRMWBinOpOr => combine(LLVMOr),
        LLVMAtomicRMWBinOpXor => combine(LLVMXor),
        LLVMAtomicRMWBinOpFAdd => combine(LLVMFAdd),
        LLVMAtomicRMWBinOpMax => keep_if(LLVMIntSGT),
        LLVMAtomicRMWBinOpMin => keep_if(LLVMIntSLT),
        LLVMAtomicRMWBinOpUMax => keep_if(LLVMIntUGT),
        LLVMAtomicRMWBinOpUMin => keep_if(LLVMIntULT),
        _ => return None,
    })
}

#[test]
fn only_other_threads_need_a_lock() {
    unisycl_llvm::testing::check_pass("tests/ir/atomics.ll", |_, module| remove_locks(module));
}

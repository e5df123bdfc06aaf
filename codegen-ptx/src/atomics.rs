//! Makes Rust's atomics mean on a GPU what they mean on the host.
//!
//! PTX has no atomics on local memory, where an `AtomicU32` on the stack lives. Only its own thread
//! can reach that, so plain accesses do. LLVM also drops the ordering of a read-modify-write, so
//! every access becomes a relaxed one between fences.

use std::collections::BTreeMap;

use unisycl_llvm::Ordering::{
    LLVMAtomicOrderingAcquire as Acquire, LLVMAtomicOrderingAcquireRelease as AcqRel,
    LLVMAtomicOrderingRelease as Release, LLVMAtomicOrderingSequentiallyConsistent as SeqCst,
};
use unisycl_llvm::{
    Builder, Context, Function, Instruction, Module, ModuleExt, Opcode, Ordering, Type, Value,
};

use crate::{Error, link_ir};

/// Replaces each atomic access with a call of a helper that tests the address space, which the
/// optimiser folds where it is known. It removes `compiler_fence`, since a GPU has no signal
/// handlers, and leaves other fences alone. So it does the library's scoped accesses, which are
/// relaxed and never on the stack.
pub(crate) fn lower_atomics<'ctx>(
    context: &'ctx Context,
    module: &Module<'ctx>,
) -> Result<(), Error> {
    let mut helpers = BTreeMap::new();
    for instruction in module
        .definitions()
        .into_iter()
        .flat_map(Function::instructions)
    {
        let Some(ordering) = instruction.ordering() else {
            continue;
        };
        if instruction.sync_scope().is_some() {
            continue;
        }
        if instruction.opcode() == Opcode::LLVMFence {
            if instruction.is_single_thread() {
                instruction.erase();
            }
            continue;
        }
        let (access, operands) = Access::of(instruction, ordering)
            .ok_or_else(|| Error::internal("an atomic operation is not one of Rust's"))?;
        let name = access.name();
        call_helper(context, instruction, &name, access.bits, &operands);
        helpers.entry(name).or_insert_with(|| access.helper());
    }
    link_ir(context, module, &helpers.into_values().collect::<String>())
}

struct Access {
    operation: Operation,
    bits: u32,
    ordering: Ordering,
}

#[derive(Clone, Copy)]
enum Operation {
    Load,
    Store,
    CompareExchange,
    Modify(&'static str),
}

impl Access {
    /// Also gives the address and then the values.
    fn of(instruction: Instruction<'_>, ordering: Ordering) -> Option<(Self, Vec<Value<'_>>)> {
        let mut operands: Vec<_> = instruction.operands().collect();
        let operation = match instruction.opcode() {
            Opcode::LLVMLoad => Operation::Load,
            Opcode::LLVMStore => {
                operands.reverse();
                Operation::Store
            }
            Opcode::LLVMAtomicCmpXchg => Operation::CompareExchange,
            _ => Operation::Modify(instruction.atomic_operation()?),
        };
        let ty = operands.get(1).map_or(instruction.ty(), |value| value.ty());
        let bits = ty.int_bits().or(ty.float_bits()).unwrap_or(64);
        let access = Self {
            operation,
            bits,
            ordering,
        };
        Some((access, operands))
    }

    fn name(&self) -> String {
        let operation = match self.operation {
            Operation::Load => "load",
            Operation::Store => "store",
            Operation::CompareExchange => "cmpxchg",
            Operation::Modify(name) => name,
        };
        format!(
            "unisycl.atomic.{operation}.i{}.{}",
            self.bits, self.ordering as u32
        )
    }

    /// Every helper takes an address and two values, and returns the old value and a success flag.
    fn helper(&self) -> String {
        let (name, ty, align) = (self.name(), format!("i{}", self.bits), self.bits / 8);
        let relaxed = r#"syncscope("device") monotonic"#;
        let (on_stack, shared) = match self.operation {
            Operation::Load => (
                String::new(),
                format!("%old.shared = load atomic {ty}, ptr %p {relaxed}, align {align}"),
            ),
            Operation::Store => (
                format!("store {ty} %a, ptr %p"),
                format!(
                    "store atomic {ty} %a, ptr %p {relaxed}, align {align}
                     %old.shared = add {ty} 0, 0"
                ),
            ),
            Operation::CompareExchange => (
                format!(
                    "%matches = icmp eq {ty} %old.stack, %a
                     %new = select i1 %matches, {ty} %b, {ty} %old.stack
                     store {ty} %new, ptr %p"
                ),
                format!(
                    "%pair = cmpxchg ptr %p, {ty} %a, {ty} %b {relaxed} monotonic
                     %old.shared = extractvalue {{ {ty}, i1 }} %pair, 0"
                ),
            ),
            Operation::Modify(operation) => (
                format!("{}\nstore {ty} %new, ptr %p", modify(operation, &ty)),
                format!("%old.shared = atomicrmw {operation} ptr %p, {ty} %a {relaxed}"),
            ),
        };
        let fence = |ordering| format!(r#"fence syncscope("device") {ordering}"#);
        let before = match self.ordering {
            SeqCst => fence("seq_cst"),
            Release | AcqRel => fence("acq_rel"),
            _ => String::new(),
        };
        let after = match self.ordering {
            SeqCst | Acquire | AcqRel => fence("acq_rel"),
            _ => String::new(),
        };
        format!(
            "define {{ {ty}, i1 }} @{name}(ptr %p, {ty} %a, {ty} %b) alwaysinline {{
               %is_on_stack = call i1 @llvm.nvvm.isspacep.local(ptr %p)
               {before}
               br i1 %is_on_stack, label %stack, label %shared
             stack:
               %old.stack = load {ty}, ptr %p
               {on_stack}
               br label %done
             shared:
               {shared}
               br label %done
             done:
               %old = phi {ty} [%old.stack, %stack], [%old.shared, %shared]
               {after}
               %success = icmp eq {ty} %old, %a
               %first = insertvalue {{ {ty}, i1 }} poison, {ty} %old, 0
               %both = insertvalue {{ {ty}, i1 }} %first, i1 %success, 1
               ret {{ {ty}, i1 }} %both
             }}\n"
        )
    }
}

/// Sets `%new` to what `atomicrmw` stores.
fn modify(operation: &str, ty: &str) -> String {
    let intrinsic = |name| format!("%new = call {ty} @llvm.{name}.{ty}({ty} %old.stack, {ty} %a)");
    match operation {
        "xchg" => format!("%new = add {ty} %a, 0"),
        "nand" => format!("%and = and {ty} %old.stack, %a\n%new = xor {ty} %and, -1"),
        "max" => intrinsic("smax"),
        "min" => intrinsic("smin"),
        "umax" | "umin" => intrinsic(operation),
        _ => format!("%new = {operation} {ty} %old.stack, %a"),
    }
}

fn call_helper<'ctx>(
    context: &'ctx Context,
    instruction: Instruction<'ctx>,
    name: &str,
    bits: u32,
    operands: &[Value<'ctx>],
) {
    let (builder, integer) = (Builder::before(instruction), Type::int(context, bits));
    let result = Type::structure(context, &[integer, Type::int(context, 1)]);
    let signature = result.function(&[Type::pointer(context), integer, integer]);
    let value = |index: usize| match operands.get(index) {
        Some(&value) => builder.cast(value, integer),
        None => integer.constant(0),
    };
    let helper = instruction.function().sibling(name, signature);
    let pair = builder
        .call(helper, &[operands[0], value(1), value(2)])
        .value();
    let old = |ty| builder.cast(builder.field(pair, 0), ty);
    match instruction.opcode() {
        Opcode::LLVMStore => instruction.erase(),
        Opcode::LLVMAtomicCmpXchg => {
            let first = builder.with_field(instruction.ty().poison(), 0, old(operands[1].ty()));
            instruction.replace(builder.with_field(first, 1, builder.field(pair, 1)));
        }
        _ => instruction.replace(old(instruction.ty())),
    }
}

#[test]
fn orderings_become_fences() {
    unisycl_llvm::testing::check_pass("tests/ir/atomics.ll", |context, module| {
        lower_atomics(context, module).unwrap();
    });
}

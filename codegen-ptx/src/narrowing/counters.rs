//! Removes the second counter of a `step_by` loop.
//!
//! The iterator counts its rounds down beside the index that it steps. A CPU has registers to spare for
//! that. On a GPU the two that it takes can cost a quarter of the resident threads.

use unisycl_llvm::{Block, Builder, Function, Instruction, Opcode, Predicate, Value};

use super::range::greatest;

/// A count that starts at 0 wraps, and the loop never ends. Up to this step, it does not in practice after
/// the change either.
const MAX_STEP: i64 = 1 << 12;

/// A `phi` that starts at `start`, and to which `next` adds a constant.
struct Counter<'ctx> {
    phi: Instruction<'ctx>,
    start: Value<'ctx>,
    next: Instruction<'ctx>,
    step: i64,
    /// The blocks that it comes from: first from outside the loop, and then with `next`.
    edges: [Block<'ctx>; 2],
}

/// Where a counter only counts down to a loop's exit, tests another of the loop's instead.
pub(super) fn merge_counters(function: Function<'_>) {
    for header in function.blocks() {
        let counters: Vec<_> = header.phis().into_iter().filter_map(Counter::of).collect();
        let rising = counters.iter().find(|it| (1..=MAX_STEP).contains(&it.step));
        if let Some((rounds, index)) = counters.iter().find(|it| it.step == -1).zip(rising) {
            merge(rounds, index);
        }
    }
}

fn merge<'ctx>(rounds: &Counter<'ctx>, index: &Counter<'ctx>) -> Option<()> {
    let mut users = rounds.next.users();
    users.retain(|&user| user != rounds.phi.value());
    let ([test], [_]) = (&users[..], &rounds.phi.users()[..]) else {
        return None;
    };
    let test = test
        .as_instruction()
        .filter(|it| it.opcode() == Opcode::LLVMICmp)?;
    let [entry, latch] = rounds.edges;
    // The loop ends when the count reaches 0, and the index cannot come round to one value twice before.
    let ends_loop = latch.terminator().condition() == Some(test.value())
        && test.block() == latch
        && test.predicate() == Predicate::LLVMIntEQ
        && test.operand(1).as_integer() == Some(0)
        && latch.successors()[0] != rounds.phi.block();
    let distance = u128::from(greatest(rounds.start)) * index.step as u128;
    (ends_loop && index.edges == rounds.edges && distance <= 1 << 64).then_some(())?;

    let builder = Builder::before(entry.terminator());
    let steps = builder.binary(Opcode::LLVMSub, rounds.start, rounds.phi.ty().constant(1));
    let distance = builder.binary(Opcode::LLVMMul, steps, index.phi.ty().wrapped(index.step));
    test.set_operand(0, index.phi.value());
    test.set_operand(1, builder.binary(Opcode::LLVMAdd, index.start, distance));
    Some(())
}

impl<'ctx> Counter<'ctx> {
    fn of(phi: Instruction<'ctx>) -> Option<Self> {
        let [first, second] = phi.edges()[..] else {
            return None;
        };
        [(first, second), (second, first)].into_iter().find_map(
            |((start, entry), (next, latch))| {
                let next = next
                    .as_instruction()
                    .filter(|it| it.opcode() == Opcode::LLVMAdd)?;
                let is_step = phi.ty().int_bits() == Some(64) && next.operand(0) == phi.value();
                Some(Self {
                    phi,
                    start,
                    next,
                    step: next.operand(1).as_signed().filter(|_| is_step)?,
                    edges: [entry, latch],
                })
            },
        )
    }
}

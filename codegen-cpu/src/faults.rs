//! What happens when an item panics.
//!
//! It records the panic in its task, and *abandons* the task: it returns to the runtime from whatever
//! depth it is at. That takes no check after calls, and a bounds check changes no mask.
//!
//! The items in the other lanes then stop wherever they are. If one could be between two stores to one
//! element, it could leave half of an enum for a later kernel to read. In such a kernel an item only
//! *records* its panic and returns, and the others run on.

use std::mem::offset_of;

use unisycl_abi::descriptor::{Passing, Signature};
use unisycl_abi::launch::FaultRecord;
use unisycl_abi::native::Task;
use unisycl_llvm::flow::Order;
use unisycl_llvm::{Attributes, Builder, Context, Function, Instruction, Module, Opcode, Value};

use crate::loops::RUN;
use crate::origin::Origin;
use crate::{Error, link_ir};

/// `void (ptr task, i32 site, 3 x i64 id, 4 x i64 values)`, and it does not return.
pub(crate) const ABANDON: &str = "unisycl.cpu.abandon";
/// The same, but it returns.
const RECORD: &str = "unisycl.cpu.record";
/// The function that the runtime calls.
pub(crate) const ENTER: &str = "unisycl.cpu.enter";

// The layout that the IR below spells out.
const _: () = assert!(offset_of!(FaultRecord, id) == 8 && offset_of!(FaultRecord, values) == 32);

/// Whether one lane can panic after another has written part of an element. That depends on the order of
/// the region's blocks, so its control flow must be final.
pub(crate) fn can_tear(region: Function<'_>, signature: &Signature) -> bool {
    let Some(order) = Order::of(region) else {
        return true;
    };
    let last_panic = (order.blocks())
        .filter(|(_, block)| (block.successors().iter()).any(|&it| order.position(it).is_none()))
        .map(|(position, _)| *order.loops_around(position).first().unwrap_or(&position))
        .max();
    (order.blocks())
        .filter(|&(position, _)| Some(position) <= last_panic)
        .flat_map(|(_, block)| block.instructions())
        .any(|instruction| writes_part(instruction, signature))
}

fn writes_part<'ctx>(instruction: Instruction<'ctx>, signature: &Signature) -> bool {
    let region = instruction.function();
    let is_part = |pointer: Value<'ctx>, bytes| match Origin::of(pointer, region, signature) {
        // Any bytes are valid in memory that items share.
        Origin::Buffer(buffer) => buffer.passing != Passing::Shared && Some(buffer.size) != bytes,
        Origin::Unknown => true,
        Origin::Immutable | Origin::Group => false,
    };
    if instruction.opcode() == Opcode::LLVMStore {
        let bytes = region.size_of(instruction.operand(0).ty());
        return is_part(instruction.operand(1), Some(bytes));
    }
    let arguments = instruction.as_call().map(|call| call.arguments());
    (arguments.into_iter().flatten()).any(|it| it.ty().is_pointer() && is_part(it, None))
}

/// Makes the panics of a region record themselves and return.
pub(crate) fn return_from_panics(region: Function<'_>) {
    for call in region.calls().filter(|it| it.callee().name() == ABANDON) {
        call.redirect(RECORD);
        call.remove_attribute("noreturn");
        let block = call.block();
        block.terminator().erase();
        Builder::at_end(block).finish();
    }
}

/// Defines the two, and the way in that abandoning returns through.
pub(crate) fn define_faults<'ctx>(
    context: &'ctx Context,
    module: &Module<'ctx>,
) -> Result<(), Error> {
    let (fault, stack) = (offset_of!(Task, fault), offset_of!(Task, stack));
    let fields = "i32 %site, i64 %x, i64 %y, i64 %z, i64 %a, i64 %b, i64 %c, i64 %d";
    let mut stores = String::new();
    for (index, name) in (1..).zip(["x", "y", "z", "a", "b", "c", "d"]) {
        crate::emit!(
            stores,
            "%{name}.at = getelementptr i64, ptr %record, i64 {index}
             %{name}.frozen = freeze i64 %{name}
             store i64 %{name}.frozen, ptr %{name}.at"
        );
    }
    let ir = format!(
        r#"
declare void @unisycl.cpu.leave(ptr) noreturn

define linkonce_odr void @{RECORD}(ptr %task, {fields}) cold noinline {{
  %record = getelementptr i8, ptr %task, i64 {fault}
  %earlier = load i32, ptr %record
  %is_first = icmp eq i32 %earlier, 0
  br i1 %is_first, label %write, label %done
write:
  store i32 %site, ptr %record
  {stores}
  br label %done
done:
  ret void
}}

define linkonce_odr void @{ABANDON}(ptr %task, {fields}) cold noinline noreturn {{
  call void @{RECORD}(ptr %task, {fields})
  call void @unisycl.cpu.leave(ptr %task)
  unreachable
}}"#
    );
    link_ir(context, module, &ir)?;

    // The fence is for the stores that went past the cache.
    let saved = ["rbp", "rbx", "r12", "r13", "r14", "r15"];
    let pushes: String = saved.iter().map(|it| format!("push %{it}\n")).collect();
    let pops: String = saved
        .iter()
        .rev()
        .map(|it| format!("pop %{it}\n"))
        .collect();
    module.set_inline_assembly(&format!(
        ".text
         {ENTER}:
         {pushes}
         push %rdi
         mov %rsp, {stack}(%rdi)
         call {RUN}
         mov (%rsp), %rdi
         unisycl.cpu.leave:
         mov {stack}(%rdi), %rsp
         pop %rdi
         {pops}
         sfence
         ret"
    ));
    Ok(())
}

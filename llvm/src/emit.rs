//! Builds whole functions: arithmetic, control flow and copies of instructions.
//!
//! Nothing built here carries a flag that could make its result poison.

use std::ffi::c_char;

use inkwell::llvm_sys::core::*;

use crate::{Block, Builder, Call, Function, Instruction, Opcode, Predicate, Type, Value};

pub(crate) const UNNAMED: *const c_char = c"".as_ptr();

impl<'ctx> Builder<'ctx> {
    /// The block that it inserts into.
    pub fn block(&self) -> Block<'ctx> {
        Block::from_raw(ffi!(LLVMGetInsertBlock(self.raw)))
    }

    /// Goes on at the end of `block`.
    pub fn move_to(&self, block: Block<'ctx>) {
        ffi!(LLVMPositionBuilderAtEnd(self.raw, block.raw_block()));
    }

    /// An operation on two numbers, or on two vectors.
    pub fn binary(&self, opcode: Opcode, left: Value<'ctx>, right: Value<'ctx>) -> Value<'ctx> {
        assert_eq!(left.ty(), right.ty());
        Value::new(ffi!(LLVMBuildBinOp(
            self.raw, opcode, left.0, right.0, UNNAMED
        )))
    }

    /// Flips every bit.
    pub fn not(&self, value: Value<'ctx>) -> Value<'ctx> {
        self.binary(Opcode::LLVMXor, value, value.ty().all_ones())
    }

    /// An `fneg`.
    pub fn negate_float(&self, value: Value<'ctx>) -> Value<'ctx> {
        Value::new(ffi!(LLVMBuildFNeg(self.raw, value.0, UNNAMED)))
    }

    /// The cast with this opcode.
    pub fn convert(&self, opcode: Opcode, value: Value<'ctx>, ty: Type<'ctx>) -> Value<'ctx> {
        Value::new(ffi!(LLVMBuildCast(
            self.raw, opcode, value.0, ty.0, UNNAMED
        )))
    }

    /// An `icmp`.
    pub fn compare(&self, by: Predicate, left: Value<'ctx>, right: Value<'ctx>) -> Value<'ctx> {
        assert_eq!(left.ty(), right.ty());
        Value::new(ffi!(LLVMBuildICmp(self.raw, by, left.0, right.0, UNNAMED)))
    }

    /// An `fcmp` with the predicate of `like`.
    pub fn compare_floats(
        &self,
        like: Instruction<'ctx>,
        left: Value<'ctx>,
        right: Value<'ctx>,
    ) -> Value<'ctx> {
        assert_eq!(like.opcode(), Opcode::LLVMFCmp);
        let by = ffi!(LLVMGetFCmpPredicate(like.raw()));
        Value::new(ffi!(LLVMBuildFCmp(self.raw, by, left.0, right.0, UNNAMED)))
    }

    /// A `select`.
    pub fn select(&self, test: Value<'ctx>, yes: Value<'ctx>, no: Value<'ctx>) -> Value<'ctx> {
        assert_eq!(yes.ty(), no.ty());
        Value::new(ffi!(LLVMBuildSelect(
            self.raw, test.0, yes.0, no.0, UNNAMED
        )))
    }

    /// The pointer `index` times `size` bytes past `pointer`. Either may be a vector.
    pub fn element(&self, pointer: Value<'ctx>, index: Value<'ctx>, size: u64) -> Value<'ctx> {
        let element = ffi!(LLVMArrayType2(index.ty().integer(8).0, size));
        let mut index = index.0;
        Value::new(ffi!(LLVMBuildGEP2(
            self.raw, element, pointer.0, &mut index, 1, UNNAMED
        )))
    }

    /// A stack slot for one value.
    pub fn variable(&self, ty: Type<'ctx>) -> Value<'ctx> {
        Value::new(ffi!(LLVMBuildAlloca(self.raw, ty.0, UNNAMED)))
    }

    /// A stack slot of `size` bytes.
    pub fn allocate(&self, size: u64, align: u64) -> Value<'ctx> {
        let bytes = ffi!(LLVMArrayType2(self.block().ty().integer(8).0, size));
        let slot = self.variable(Type::new(bytes));
        Instruction(slot).set_alignment(align);
        slot
    }

    /// A load with this alignment.
    pub fn load_aligned(&self, ty: Type<'ctx>, pointer: Value<'ctx>, align: u64) -> Value<'ctx> {
        let load = self.load(ty, pointer);
        Instruction(load).set_alignment(align);
        load
    }

    /// A store with this alignment.
    pub fn store_aligned(&self, value: Value<'ctx>, pointer: Value<'ctx>, align: u64) {
        let store = ffi!(LLVMBuildStore(self.raw, value.0, pointer.0));
        Instruction(Value::new(store)).set_alignment(align);
    }

    /// The same, with the hint that nothing will read the value soon.
    pub fn store_past_cache(&self, value: Value<'ctx>, pointer: Value<'ctx>, align: u64) {
        let store = Instruction(Value::new(ffi!(LLVMBuildStore(
            self.raw, value.0, pointer.0
        ))));
        store.set_alignment(align);
        let one = ffi!(LLVMValueAsMetadata(value.ty().integer(32).constant(1).0));
        store.set_metadata("nontemporal", &mut [one]);
    }

    /// Calls the intrinsic `name`, such as `llvm.sqrt`, at these overloaded types.
    pub fn intrinsic(
        &self,
        name: &str,
        types: &[Type<'ctx>],
        arguments: &[Value<'ctx>],
    ) -> Call<'ctx> {
        let id = ffi!(LLVMLookupIntrinsicID(name.as_ptr().cast(), name.len()));
        assert_ne!(id, 0, "LLVM has no `{name}`");
        let function = self.block().function();
        let (start, len) = (types.as_ptr().cast_mut().cast(), types.len());
        let callee = ffi!(LLVMGetIntrinsicDeclaration(
            function.module(),
            id,
            start,
            len
        ));
        self.call(Function::from_raw(callee), arguments)
    }

    /// A copy of an instruction, with the same operands and flags.
    pub fn copy(&self, instruction: Instruction<'ctx>) -> Instruction<'ctx> {
        let copy = ffi!(LLVMInstructionClone(instruction.raw()));
        ffi!(LLVMInsertIntoBuilder(self.raw, copy));
        Instruction(Value::new(copy))
    }

    /// A `phi` that has these edges so far.
    pub fn phi(&self, ty: Type<'ctx>, edges: &[(Value<'ctx>, Block<'ctx>)]) -> Instruction<'ctx> {
        let phi = Instruction(Value::new(ffi!(LLVMBuildPhi(self.raw, ty.0, UNNAMED))));
        (edges.iter()).for_each(|&(value, from)| phi.add_edge(value, from));
        phi
    }

    /// An unconditional branch.
    pub fn jump(&self, to: Block<'ctx>) {
        ffi!(LLVMBuildBr(self.raw, to.raw_block()));
    }

    /// A conditional branch.
    pub fn branch(
        &self,
        test: Value<'ctx>,
        yes: Block<'ctx>,
        no: Block<'ctx>,
    ) -> Instruction<'ctx> {
        let (yes, no) = (yes.raw_block(), no.raw_block());
        Instruction(Value::new(ffi!(LLVMBuildCondBr(self.raw, test.0, yes, no))))
    }

    /// A `ret void`.
    pub fn finish(&self) {
        ffi!(LLVMBuildRetVoid(self.raw));
    }
}

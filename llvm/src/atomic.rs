//! Atomic instructions with synchronisation scopes.

use inkwell::llvm_sys::core::*;

use crate::{Builder, Instruction, Ordering, RmwOperation, Type, Value};

const RELAXED: Ordering = Ordering::LLVMAtomicOrderingMonotonic;

/// The threads that an atomic instruction synchronises with, under NVPTX's names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SyncScope {
    /// `syncscope("block")`: those of one work-group.
    Block,
    /// `syncscope("device")`: those of one launch.
    Device,
}

impl SyncScope {
    fn id(self, user: Instruction<'_>) -> u32 {
        let name = match self {
            Self::Block => "block",
            Self::Device => "device",
        };
        let context = ffi!(LLVMGetTypeContext(user.ty().0));
        ffi!(LLVMGetSyncScopeID(
            context,
            name.as_ptr().cast(),
            name.len()
        ))
    }
}

impl Instruction<'_> {
    /// The scope of an atomic instruction, if it is one of those two. rustc emits neither.
    pub fn sync_scope(self) -> Option<SyncScope> {
        self.ordering()?;
        let id = ffi!(LLVMGetAtomicSyncScopeID(self.raw()));
        [SyncScope::Block, SyncScope::Device]
            .into_iter()
            .find(|scope| scope.id(self) == id)
    }

    /// Makes a load or a store a relaxed atomic one.
    pub fn make_relaxed(self, scope: SyncScope) {
        ffi!(LLVMSetOrdering(self.raw(), RELAXED));
        in_scope(self.value(), scope);
    }

    /// Makes a load or a store volatile.
    pub fn make_volatile(self) {
        ffi!(LLVMSetVolatile(self.raw(), 1));
    }
}

/// The accesses are relaxed.
impl<'ctx> Builder<'ctx> {
    /// `load atomic`
    pub fn atomic_load(
        &self,
        ty: Type<'ctx>,
        pointer: Value<'ctx>,
        scope: SyncScope,
    ) -> Value<'ctx> {
        let load = self.load(ty, pointer);
        ffi!(LLVMSetOrdering(load.raw(), RELAXED));
        in_scope(load, scope)
    }

    /// `store atomic`
    pub fn atomic_store(&self, value: Value<'ctx>, pointer: Value<'ctx>, scope: SyncScope) {
        let store = ffi!(LLVMBuildStore(self.raw, value.raw(), pointer.raw()));
        ffi!(LLVMSetOrdering(store, RELAXED));
        in_scope(Value::new(store), scope);
    }

    /// `atomicrmw`
    pub fn atomic_modify(
        &self,
        operation: RmwOperation,
        pointer: Value<'ctx>,
        value: Value<'ctx>,
        scope: SyncScope,
    ) -> Value<'ctx> {
        let (pointer, value) = (pointer.raw(), value.raw());
        let raw = ffi!(LLVMBuildAtomicRMW(
            self.raw, operation, pointer, value, RELAXED, 0
        ));
        in_scope(Value::new(raw), scope)
    }

    /// The old value of a `cmpxchg`.
    pub fn compare_exchange(
        &self,
        pointer: Value<'ctx>,
        [expected, new]: [Value<'ctx>; 2],
        scope: SyncScope,
    ) -> Value<'ctx> {
        let (pointer, expected, new) = (pointer.raw(), expected.raw(), new.raw());
        let raw = ffi!(LLVMBuildAtomicCmpXchg(
            self.raw, pointer, expected, new, RELAXED, RELAXED, 0
        ));
        self.field(in_scope(Value::new(raw), scope), 0)
    }

    /// `fence`
    pub fn fence(&self, ordering: Ordering, scope: SyncScope) {
        let raw = ffi!(LLVMBuildFence(self.raw, ordering, 0, c"".as_ptr()));
        in_scope(Value::new(raw), scope);
    }
}

fn in_scope(atomic: Value<'_>, scope: SyncScope) -> Value<'_> {
    let id = scope.id(Instruction(atomic));
    ffi!(LLVMSetAtomicSyncScopeID(atomic.raw(), id));
    atomic
}

//! The stacks on which the items of work-groups wait for each other.

use std::sync::{Condvar, Mutex, PoisonError};

use corosensei::stack::DefaultStack;

use crate::error::{Error, Result};
use crate::sync::lock;

/// Eight times a GPU thread's most, since unoptimised code copies its arrays. Untouched pages cost nothing.
const STACK_SIZE: usize = 4 << 20;

/// Each stack is two mappings, and Linux allows a process 65,530.
const MAX_STACKS: usize = 16 << 10;

struct Store {
    idle: Vec<DefaultStack>,
    leased: usize,
}

static STORE: Mutex<Store> = Mutex::new(Store {
    idle: Vec::new(),
    leased: 0,
});
static RETURNED: Condvar = Condvar::new();

/// The right to some number of stacks. They are made as they are needed, and kept for later leases.
pub(super) struct Stacks {
    count: usize,
    idle: Vec<DefaultStack>,
}

impl Stacks {
    /// Blocks until other threads have left that many.
    pub(super) fn lease(count: usize) -> Self {
        let store = RETURNED.wait_while(lock(&STORE), |store| store.leased + count > MAX_STACKS);
        let mut store = store.unwrap_or_else(PoisonError::into_inner);
        store.leased += count;
        let kept = store.idle.len().saturating_sub(count);
        let idle = store.idle.split_off(kept);
        Self { count, idle }
    }

    pub(super) fn take(&mut self) -> Result<DefaultStack> {
        let made = self
            .idle
            .pop()
            .map_or_else(|| DefaultStack::new(STACK_SIZE), Ok);
        made.map_err(|_| Error::OutOfMemory {
            device: "the host".into(),
            bytes: STACK_SIZE,
        })
    }

    pub(super) fn give_back(&mut self, stack: DefaultStack) {
        self.idle.push(stack);
    }
}

impl Drop for Stacks {
    fn drop(&mut self) {
        let mut store = lock(&STORE);
        store.leased -= self.count;
        store.idle.append(&mut self.idle);
        RETURNED.notify_all();
    }
}

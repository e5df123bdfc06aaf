//! Locks that ignore poisoning, and two ways to wait.
//!
//! The runtime catches the panics of all the foreign code that it runs under a lock. Destructors
//! take these locks too, and must not panic in turn.

use std::sync::{
    Condvar, Mutex, MutexGuard, PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard,
};
use std::time::{Duration, Instant};
use std::{hint, thread};

pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

pub(crate) fn read<T>(lock: &RwLock<T>) -> RwLockReadGuard<'_, T> {
    lock.read().unwrap_or_else(PoisonError::into_inner)
}

pub(crate) fn write<T>(lock: &RwLock<T>) -> RwLockWriteGuard<'_, T> {
    lock.write().unwrap_or_else(PoisonError::into_inner)
}

/// Polls for about as long as it takes to sleep and be woken, and returns whether `is_ready` held.
pub(crate) fn spin_until(is_ready: impl Fn() -> bool) -> bool {
    const SPINS: usize = 100;
    const PATIENCE: Duration = Duration::from_micros(50);

    for _ in 0..SPINS {
        if is_ready() {
            return true;
        }
        hint::spin_loop();
    }
    // The thread that we wait for may need this core.
    let start = Instant::now();
    while !is_ready() {
        if start.elapsed() > PATIENCE {
            return false;
        }
        thread::yield_now();
    }
    true
}

/// Sleeps until `condition` is notified, or `timeout` has passed.
pub(crate) fn sleep<'a, T>(
    condition: &Condvar,
    guard: MutexGuard<'a, T>,
    timeout: Option<Duration>,
) -> MutexGuard<'a, T> {
    match timeout {
        Some(timeout) => {
            let woken = condition.wait_timeout(guard, timeout);
            woken.unwrap_or_else(PoisonError::into_inner).0
        }
        None => (condition.wait(guard)).unwrap_or_else(PoisonError::into_inner),
    }
}

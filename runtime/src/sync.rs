//! Locks that ignore poisoning, and two ways to wait.
//!
//! The runtime catches the panics of all the foreign code that it runs under a lock. Destructors
//! take these locks too, and must not panic in turn.

use std::sync::{
    Condvar, LazyLock, Mutex, MutexGuard, PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard,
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
///
/// It does not yield: on a busy machine that gives away a whole time slice, where a sleeper would be
/// woken at once.
pub(crate) fn spin_until(is_ready: impl Fn() -> bool) -> bool {
    const PATIENCE: Duration = Duration::from_micros(30);
    static HAS_OTHER_CORES: LazyLock<bool> =
        LazyLock::new(|| thread::available_parallelism().is_ok_and(|cores| cores.get() > 1));

    let mut start = None;
    while !is_ready() {
        if !*HAS_OTHER_CORES || start.get_or_insert_with(Instant::now).elapsed() > PATIENCE {
            return false;
        }
        hint::spin_loop();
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

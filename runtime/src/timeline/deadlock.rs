//! Waits for a worker, and refuses a wait that could never end.
//!
//! Only a worker can be held up by the host, so a cycle of waits runs through workers alone. Each
//! says what it is waiting for. Dependencies point back in time, so every cycle has a callback in it,
//! and that is where the error goes.

use std::cell::Cell;
use std::ptr;
use std::sync::Arc;
use std::time::Duration;

use super::Timeline;
use crate::error::{Error, Result};
use crate::stream::Ticket;
use crate::sync::{lock, sleep};

/// How often a blocked callback looks for a cycle that another thread has closed.
const CHECK_INTERVAL: Duration = Duration::from_millis(5);

thread_local! {
    /// The timeline whose worker this thread is, or null.
    static SERVED: Cell<*const Timeline> = const { Cell::new(ptr::null()) };
}

impl Timeline {
    /// Calls `work` with this thread known as the timeline's worker.
    pub(super) fn as_worker(&self, work: impl FnOnce()) {
        SERVED.set(self);
        work();
        SERVED.set(ptr::null());
    }

    pub(super) fn is_served_by_this_thread(&self) -> bool {
        ptr::eq(SERVED.get(), self)
    }

    /// Blocks until `ticket` has been issued, unless that needs the calling callback to return.
    pub(crate) fn wait_until_issued(self: &Arc<Self>, ticket: Ticket) -> Result<()> {
        // SAFETY: a worker keeps its timeline alive for as long as the pointer is set.
        let Some(served) = (unsafe { SERVED.get().as_ref() }) else {
            self.block_until_issued(ticket, None);
            return Ok(());
        };
        served.awaiting(self, ticket, || {
            while !served.holds_up(self, ticket) {
                if self.block_until_issued(ticket, Some(CHECK_INTERVAL)) {
                    return Ok(());
                }
            }
            Err(Error::Deadlock)
        })
    }

    /// Blocks this timeline's worker until `other` has issued `ticket`.
    pub(super) fn wait_for_dependency(&self, other: &Arc<Self>, ticket: Ticket) {
        self.awaiting(other, ticket, || other.block_until_issued(ticket, None));
    }

    fn awaiting<T>(&self, other: &Arc<Self>, ticket: Ticket, wait: impl FnOnce() -> T) -> T {
        *lock(&self.awaited) = Some((Arc::clone(other), ticket));
        let result = wait();
        *lock(&self.awaited) = None;
        result
    }

    /// Whether `other` cannot issue `ticket` while this timeline's worker is blocked.
    fn holds_up(&self, other: &Arc<Self>, ticket: Ticket) -> bool {
        let mut chain = vec![(Arc::clone(other), ticket)];
        while let Some((timeline, _)) = chain.last()
            && !ptr::eq(&**timeline, self)
        {
            let Some(next) = lock(&timeline.awaited).clone() else {
                return false;
            };
            // A cycle that we only wait for will be broken by a callback within it.
            if chain.iter().any(|(seen, _)| Arc::ptr_eq(seen, &next.0)) {
                return false;
            }
            chain.push(next);
        }
        // From our end, since each link is frozen once the one that it waits for is.
        (chain.iter().rev()).all(|(timeline, ticket)| timeline.issued() < *ticket)
    }

    /// Returns whether `ticket` was issued before the `timeout`.
    fn block_until_issued(&self, ticket: Ticket, timeout: Option<Duration>) -> bool {
        let is_issued = || self.issued() >= ticket;
        if self.worker_core.spin_until(is_issued) {
            return true;
        }
        let mut state = lock(&self.state);
        while !is_issued() {
            state.sleepers.insert(ticket);
            state = sleep(&self.progress, state, timeout);
            if timeout.is_some() {
                break;
            }
        }
        is_issued()
    }
}

//! One launch: its place on its queue, and in the end its outcome.
//!
//! An event does not keep its queue alive. A queue settles all its launches before it goes, so an
//! event whose timeline is gone has its outcome.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock, Weak};
use std::{fmt, ptr};

use crate::error::{Error, Result};
use crate::stream::Ticket;
use crate::timeline::Timeline;

/// A handle to one launch.
#[derive(Clone)]
pub struct Event(Arc<State>);

struct State {
    timeline: Weak<Timeline>,
    ticket: Ticket,
    outcome: OnceLock<Result<()>>,
    /// Whether the outcome has been returned to the user.
    observed: AtomicBool,
}

impl Event {
    /// Blocks until the launch has finished, and returns its outcome.
    pub fn wait(&self) -> Result<()> {
        self.settle()?;
        self.0.observed.store(true, Ordering::Relaxed);
        let outcome = self.0.outcome.get();
        outcome.expect("a settled launch has an outcome").clone()
    }

    pub(crate) fn new(timeline: Weak<Timeline>, ticket: Ticket) -> Self {
        Self(Arc::new(State {
            timeline,
            ticket,
            outcome: OnceLock::new(),
            observed: AtomicBool::new(false),
        }))
    }

    /// The event of a launch that has nothing to run.
    pub(crate) fn complete() -> Self {
        let event = Self::new(Weak::new(), 0);
        event.set_outcome(Ok(()));
        event
    }

    /// Blocks until the launch has an outcome. An error is the device's, not the launch's.
    pub(crate) fn settle(&self) -> Result<()> {
        match self.unsettled_timeline() {
            Some(timeline) => timeline.settle(self.ticket()),
            None => Ok(()),
        }
    }

    /// The timeline of the launch, unless it has an outcome already.
    pub(crate) fn unsettled_timeline(&self) -> Option<Arc<Timeline>> {
        if self.is_settled() {
            return None;
        }
        let timeline = self.0.timeline.upgrade();
        if timeline.is_none() {
            // A failed upgrade orders no memory. This returns at once, and does.
            self.0.outcome.wait();
        }
        timeline
    }

    pub(crate) fn set_outcome(&self, outcome: Result<()>) {
        let was_unset = self.0.outcome.set(outcome).is_ok();
        debug_assert!(was_unset, "a launch is settled once");
    }

    pub(crate) fn ticket(&self) -> Ticket {
        self.0.ticket
    }

    pub(crate) fn is_settled(&self) -> bool {
        self.0.outcome.get().is_some()
    }

    pub(crate) fn has_succeeded(&self) -> bool {
        matches!(self.0.outcome.get(), Some(Ok(())))
    }

    pub(crate) fn error(&self) -> Option<&Error> {
        self.0.outcome.get()?.as_ref().err()
    }

    pub(crate) fn was_observed(&self) -> bool {
        self.0.observed.load(Ordering::Relaxed)
    }

    pub(crate) fn is_on(&self, timeline: &Timeline) -> bool {
        ptr::eq(self.0.timeline.as_ptr(), timeline)
    }

    pub(crate) fn shares_queue_with(&self, other: &Self) -> bool {
        self.0.timeline.ptr_eq(&other.0.timeline)
    }
}

impl fmt::Debug for Event {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Event").finish_non_exhaustive()
    }
}

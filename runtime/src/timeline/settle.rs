//! Waits for operations, fixes their outcomes, and wakes those who watch them.

use std::mem;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;
use std::task::Waker;

use super::{State, Timeline, Watch};
use crate::error::Result;
use crate::event::Event;
use crate::output::write_lines;
use crate::stream::{Report, Ticket};
use crate::sync::lock;
use crate::trace::{self, Activity, Track};

impl Timeline {
    /// Blocks until the operations up to `through` have outcomes. The only error is `Deadlock`.
    pub(crate) fn settle(self: &Arc<Self>, through: Ticket) -> Result<()> {
        trace::call(self.label, Activity::Wait, || {
            self.wait_until_issued(through)?;
            self.settle_issued(through);
            Ok(())
        })
    }

    /// Settles the operations up to `through` if they have finished, and returns whether they have.
    pub(crate) fn try_settle(&self, through: Ticket) -> bool {
        let has_finished = self.issued() >= through && self.stream.has_finished(through);
        if has_finished {
            self.settle_issued(through);
        }
        has_finished
    }

    /// The first operation to fail since the last call.
    pub(crate) fn take_failure(&self) -> Option<Event> {
        lock(&self.state).failure.take()
    }

    /// See [`Event::watch`].
    pub(crate) fn watch(
        self: &Arc<Self>,
        ticket: Ticket,
        previous: Option<Watch>,
        waker: &Waker,
    ) -> Result<Option<Watch>> {
        // Cloning and dropping a waker run foreign code, so both are outside the lock.
        let waker = waker.clone();
        let mut state = lock(&self.state);
        if ticket <= state.settled {
            return Ok(None);
        }
        self.rouse_worker(&mut state)?;
        state.watch_count += 1;
        let serial = state.watch_count;
        let watch = previous.unwrap_or(Watch { ticket, serial });
        let _replaced = state.watchers.insert(watch, waker);
        drop(state);
        Ok(Some(watch))
    }

    pub(crate) fn unwatch(&self, watch: Watch) {
        let _removed = lock(&self.state).watchers.remove(&watch);
    }

    /// Like `settle`, for operations that have been issued.
    pub(super) fn settle_issued(&self, through: Ticket) {
        let finished = self.stream.finish(through);
        // A dependency on another queue has been issued too, but is settled under that queue's lock.
        // It is older than anything unsettled here, so the recursion does not come back.
        while let Some(dependency) = self.settle_until_blocked(through, &finished) {
            if let Some(other) = dependency.unsettled_timeline() {
                other.settle_issued(dependency.ticket());
            }
        }
    }

    /// Settles up to `through`, or up to an operation with an unsettled dependency, which it returns.
    fn settle_until_blocked(&self, through: Ticket, finished: &Result<()>) -> Option<Event> {
        let mut state = lock(&self.state);
        if state.settled >= through {
            return None;
        }
        if let Err(error) = finished {
            for ticket in state.settled + 1..=through {
                state.operation(ticket).report().error = Some(error.clone());
            }
        }
        for (ticket, Report { error, output }) in self.stream.collect(through) {
            let report = state.operation(ticket).report();
            report.error = report.error.take().or(error);
            report.output = output;
        }

        let mut blocker = None;
        while state.settled < through && blocker.is_none() {
            let mut dependencies = state.unsettled[0].dependencies.iter().map(|it| &it.event);
            blocker = dependencies.find(|event| !event.is_settled()).cloned();
            if blocker.is_none() {
                state.settle_oldest(self.track.as_ref());
            }
        }

        let due = state.take_due_wakers();
        drop(state);
        for waker in due {
            // One executor's panic must not keep the others' tasks asleep.
            _ = panic::catch_unwind(AssertUnwindSafe(|| waker.wake())).map_err(mem::forget);
        }
        blocker
    }
}

impl State {
    /// The queue's first error, without taking it.
    pub(super) fn status(&self) -> Result<()> {
        let error = self.failure.as_ref().and_then(Event::error);
        error.cloned().map_or(Ok(()), Err)
    }

    fn settle_oldest(&mut self, track: Option<&Track>) {
        let mut operation = self.unsettled.pop_front().expect("one is unsettled");
        self.settled += 1;

        let own = operation.report.take().and_then(|report| {
            let print_error = report.output.and_then(|output| write_lines(&output).err());
            report.error.or(print_error)
        });
        // An operation that met the remains of a failure may fail too, but the cause is the first.
        let mut sources = operation.dependencies.iter().filter(|it| it.is_source);
        let inherited = sources.find_map(|source| source.event.error()).cloned();
        let (event, error) = (&operation.event, inherited.or(own));
        // Before the outcome is set, since whoever sees that may end the process.
        if let Some(track) = track {
            track.settle(self.settled, error.as_ref());
        }
        match error {
            Some(error) => {
                event.set_outcome(Err(error));
                self.failure.get_or_insert_with(|| event.clone());
            }
            None if event.has_stamp() => event.set_outcome(self.status()),
            None => event.set_outcome(Ok(())),
        }

        operation.dependencies.clear();
        // A stamp holds a resource of the driver, which is to go with the user's last handle.
        if !operation.event.has_stamp() {
            self.spare.push_back(operation);
        }
    }

    fn take_due_wakers(&mut self) -> Vec<Waker> {
        let mut due = Vec::new();
        while let Some(first) = self.watchers.first_entry()
            && first.key().ticket <= self.settled
        {
            due.push(first.remove());
        }
        due
    }
}

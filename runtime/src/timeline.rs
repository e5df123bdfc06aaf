//! The launches of one queue, from submission to outcome.
//!
//! A launch is *submitted* to the stream behind every launch that conflicts with it, *finishes* on
//! the device, and is *settled* when the host next asks. Settling goes in launch order. It writes
//! the launch's lines and fixes its outcome: the error of the launch that wrote one of its buffers,
//! if that failed, else its own.
//!
//! A launch is thus forgotten only when settled. A submission that finds too many unsettled first
//! settles the older half, which bounds memory and still leaves the device work to do.
//!
//! Locks are taken in the order timeline, buffer, stream, and never two of a kind at once. None is
//! held while waiting for a kernel.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard};

use unisycl_abi::image::Kernel;

use crate::buffer::{Access, Buffer};
use crate::error::Result;
use crate::event::Event;
use crate::output::write_lines;
use crate::stream::{Job, MAX_IN_FLIGHT, Report, Stream, Ticket};
use crate::sync::lock;

/// The most launches in flight when one that prints joins them, as each may hold a print buffer.
const MAX_PRINTING_IN_FLIGHT: usize = 16;

pub(crate) struct Timeline {
    stream: Box<dyn Stream>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    submitted: Ticket,
    /// The latest launches, up to `submitted`.
    unsettled: VecDeque<Unsettled>,
    /// The first launch to fail since this was last taken.
    failure: Option<Event>,
}

struct Unsettled {
    event: Event,
    kernel: &'static Kernel,
    /// The launches that wrote its buffers, less those known to have succeeded.
    sources: Vec<Event>,
    report: Report,
}

impl Timeline {
    pub(crate) fn new(stream: Box<dyn Stream>) -> Arc<Self> {
        Arc::new(Self {
            stream,
            state: Mutex::default(),
        })
    }

    pub(crate) fn stream(&self) -> &dyn Stream {
        &*self.stream
    }

    /// Enqueues `job` behind the launches that conflict with its `accesses`.
    ///
    /// # Safety
    ///
    /// `job` must suit its kernel, and `accesses` must list its buffers, which are of this device.
    /// Nothing else may use a buffer that it writes during the call.
    pub(crate) unsafe fn submit<'a>(
        self: &Arc<Self>,
        job: &Job<'_>,
        accesses: impl Iterator<Item = (&'a Buffer, Access)> + Clone,
    ) -> Result<Event> {
        let mut state = self.lock_with_room_for(job.kernel)?;

        let mut sources = Vec::new();
        for (buffer, access) in accesses.clone() {
            let uses = lock(buffer.uses());
            for conflict in uses.conflicts(access) {
                self.order_after(conflict)?;
            }
            sources.extend(
                uses.writer()
                    .filter(|writer| !writer.has_succeeded())
                    .cloned(),
            );
        }

        let ticket = state.submitted + 1;
        // SAFETY: the stream now follows every conflicting launch. Recording the uses below makes
        // later launches, and the buffers' destructors, wait for this one.
        unsafe { self.stream.launch(ticket, job) }?;
        state.submitted = ticket;

        let event = Event::new(Arc::downgrade(self), ticket);
        for (buffer, access) in accesses {
            lock(buffer.uses()).record(access, event.clone());
        }
        state.unsettled.push_back(Unsettled {
            event: event.clone(),
            kernel: job.kernel,
            sources,
            report: Report::default(),
        });
        Ok(event)
    }

    /// Blocks until every launch submitted so far has an outcome.
    pub(crate) fn settle_all(&self) -> Result<()> {
        let submitted = lock(&self.state).submitted;
        self.settle(submitted)
    }

    /// Blocks until the launches up to `through` have outcomes. An error is the device's, and
    /// leaves them unsettled.
    pub(crate) fn settle(&self, through: Ticket) -> Result<()> {
        self.stream.finish(through)?;
        // A source on another queue has finished too, but is settled under that queue's lock. It
        // is older than anything unsettled here, so the recursion does not come back to this queue.
        while let Some(source) = self.settle_until_blocked(through)? {
            source.settle()?;
        }
        Ok(())
    }

    /// The first launch to fail since the last call.
    pub(crate) fn take_failure(&self) -> Option<Event> {
        lock(&self.state).failure.take()
    }

    fn lock_with_room_for(&self, kernel: &Kernel) -> Result<MutexGuard<'_, State>> {
        let limit = if kernel.prints {
            MAX_PRINTING_IN_FLIGHT
        } else {
            MAX_IN_FLIGHT
        };
        loop {
            let state = lock(&self.state);
            if state.unsettled.len() < limit {
                return Ok(state);
            }
            let older_half = state.submitted - limit as Ticket / 2;
            drop(state);
            self.settle(older_half)?;
        }
    }

    fn order_after(&self, earlier: &Event) -> Result<()> {
        if earlier.is_on(self) {
            return Ok(());
        }
        match earlier.unsettled_timeline() {
            Some(other) => self.stream.follow(other.stream(), earlier.ticket()),
            None => Ok(()),
        }
    }

    /// Settles finished launches up to `through`, or up to one with an unsettled source, which it
    /// returns.
    fn settle_until_blocked(&self, through: Ticket) -> Result<Option<Event>> {
        let mut state = lock(&self.state);
        let oldest = state.submitted + 1 - state.unsettled.len() as Ticket;
        for (ticket, report) in self.stream.collect(through)? {
            state.unsettled[(ticket - oldest) as usize].report = report;
        }

        while let Some(launch) = state.unsettled.front() {
            if launch.event.ticket() > through {
                break;
            }
            if let Some(source) = launch.unsettled_source() {
                return Ok(Some(source.clone()));
            }
            state.settle_oldest();
        }
        Ok(None)
    }
}

impl State {
    fn settle_oldest(&mut self) {
        let Some(launch) = self.unsettled.pop_front() else {
            return;
        };
        let Report { error, output } = launch.report;
        let print_error = output.and_then(|output| write_lines(launch.kernel, &output).err());
        // A launch that ran on the remains of a failure may fail too, but the cause is the first.
        let inherited = launch.sources.iter().find_map(Event::error).cloned();
        match inherited.or(error).or(print_error) {
            None => launch.event.set_outcome(Ok(())),
            Some(error) => {
                launch.event.set_outcome(Err(error));
                self.failure.get_or_insert(launch.event);
            }
        }
    }
}

impl Unsettled {
    fn unsettled_source(&self) -> Option<&Event> {
        self.sources.iter().find(|source| !source.is_settled())
    }
}

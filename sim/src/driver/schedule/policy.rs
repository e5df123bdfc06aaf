//! Chooses among the orders that CUDA allows.
//!
//! A missing wait shows when the later work overtakes the earlier. Uniform choices seldom let one
//! stream overtake a long run of another's work, so each busy stream has a random priority, and
//! most choices follow it.

use fastrand::Rng;

use super::backlog::{Backlog, Point};
use crate::driver::StreamId;

pub(super) enum Policy {
    /// Work starts as soon as it may.
    Prompt,
    /// Most work stays queued until something waits for it, and some streams run ahead.
    Seeded(Rng),
}

/// Streams from this priority up, a third of all, start work when it is submitted.
const EAGER: u32 = u32::MAX / 3 * 2;

impl Policy {
    pub(super) fn new(seed: Option<u64>) -> Self {
        seed.map_or(Self::Prompt, |seed| Self::Seeded(Rng::with_seed(seed)))
    }

    pub(super) fn priority(&mut self) -> u32 {
        match self {
            Self::Prompt => EAGER,
            Self::Seeded(random) => random.u32(..),
        }
    }

    /// What to start after a submission to `stream`.
    pub(super) fn on_submission(
        &mut self,
        backlog: &Backlog,
        stream: StreamId,
    ) -> Option<StreamId> {
        if backlog.priority(stream) >= EAGER && backlog.is_ready(stream) {
            Some(stream)
        } else if self.one_in(8) {
            self.choose(backlog, backlog.ready_before(backlog.horizon()))
        } else {
            None
        }
    }

    /// What to start for a thread that waits. Mostly that is only what it needs, so that it finds
    /// the rest undone. There is a choice whenever something that it needs is ready.
    pub(super) fn on_wait(&mut self, backlog: &Backlog, points: &[Point]) -> Option<StreamId> {
        let ready = if self.one_in(4) {
            backlog.ready_before(backlog.horizon())
        } else {
            backlog.ready_for(points)
        };
        self.choose(backlog, ready)
    }

    pub(super) fn choose(&mut self, backlog: &Backlog, ready: Vec<StreamId>) -> Option<StreamId> {
        match (self.one_in(4), self) {
            (true, Self::Seeded(random)) => random.choice(ready),
            _ => ready.into_iter().max_by_key(|&s| backlog.priority(s)),
        }
    }

    fn one_in(&mut self, n: u32) -> bool {
        match self {
            Self::Prompt => false,
            Self::Seeded(random) => random.u32(..n) == 0,
        }
    }
}

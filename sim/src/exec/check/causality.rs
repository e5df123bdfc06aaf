//! Happens-before, as the memory model of PTX defines it.
//!
//! Threads synchronise at a barrier, or where an acquire pattern reads what a release pattern
//! wrote. A release pattern is a releasing write, or a fence and then any strong write. An acquire
//! pattern mirrors it. Every operation in both must have a scope that includes the other thread.
//! Atomic updates in between pass the release on, and any other write ends it.

use foldhash::HashMap;

use super::clock::{Clock, Moment};
use crate::exec::fault::{Operation, Touch};
use crate::exec::watch::Event;
use crate::program::{Scope, Semantics};
use crate::ptx::Space;

pub(super) struct Causality {
    block: u32,
    /// Those of the running block, by rank.
    threads: Vec<Knowledge>,
    /// By address.
    global: HashMap<u64, Release>,
    /// Likewise.
    shared: HashMap<u64, Release>,
}

#[derive(Clone, Default)]
struct Knowledge {
    /// How many moments of the thread are over.
    past: u32,
    /// What happens before the thread's next instruction.
    known: Clock,
    /// What its fences have made ready, for its strong writes to release.
    fenced: Scoped,
    /// What its strong reads have picked up, for its fences to acquire.
    observed: Scoped,
}

/// What passes only within the block, and what passes between blocks.
#[derive(Clone, Default)]
struct Scoped {
    block: Clock,
    device: Clock,
}

/// What a reader can acquire from the value at an address.
struct Release {
    /// The last to write.
    writer: Moment,
    clocks: Scoped,
}

impl Causality {
    pub(super) fn new(threads: usize) -> Self {
        Self {
            block: 0,
            threads: vec![Knowledge::default(); threads],
            global: HashMap::default(),
            shared: HashMap::default(),
        }
    }

    pub(super) fn start_block(&mut self, block: u32) {
        self.block = block;
        self.threads.fill(Knowledge::default());
        self.shared.clear();
    }

    pub(super) fn now(&self, rank: usize) -> Moment {
        Moment {
            block: self.block,
            rank: rank as u16,
            epoch: self.threads[rank].past.saturating_add(1),
        }
    }

    /// Whether a moment happens before the next instruction of a thread.
    pub(super) fn precedes(&self, moment: Moment, rank: usize) -> bool {
        self.is_of(moment, rank) || self.threads[rank].known.covers(moment)
    }

    /// Lets each of some threads know all that any of them knows.
    pub(super) fn meet(&mut self, ranks: impl Iterator<Item = usize> + Clone) {
        let mut all = Clock::default();
        for rank in ranks.clone() {
            all.join(&self.threads[rank].known);
        }
        for rank in ranks.clone() {
            all.advance(self.end_moment(rank));
        }
        for rank in ranks {
            self.threads[rank].known.clone_from(&all);
        }
    }

    pub(super) fn fence(&mut self, rank: usize, semantics: Semantics) {
        if semantics.acquires {
            let thread = &mut self.threads[rank];
            thread.observed.tell(&mut thread.known, semantics.scope);
        }
        if semantics.releases {
            let released = self.release(rank, semantics.scope);
            self.threads[rank].fenced.join(&released, Scope::Device);
        }
    }

    /// Follows the reading half of an access, if it has one.
    pub(super) fn read(&mut self, event: &Event<'_>) {
        let &Event { rank, touch, .. } = event;
        let Some(semantics) = event.access.semantics else {
            return;
        };
        if touch.operation == Operation::Store {
            return;
        }
        for address in elements(event) {
            let Some(found) = self.released_at(touch.space, address) else {
                continue;
            };
            let thread = &mut self.threads[rank];
            thread.observed.join(&found, semantics.scope);
            if semantics.acquires {
                found.tell(&mut thread.known, semantics.scope);
            }
        }
    }

    /// Follows the writing half of an access, if it has one.
    pub(super) fn write(&mut self, event: &Event<'_>) {
        let &Event { rank, touch, .. } = event;
        if touch.operation == Operation::Load {
            return;
        }
        let mut released = Scoped::default();
        if let Some(semantics) = event.access.semantics {
            released.join(&self.threads[rank].fenced, semantics.scope);
            if semantics.releases {
                released.join(&self.release(rank, semantics.scope), Scope::Device);
            }
        }

        let writer = self.now(rank);
        for address in elements(event) {
            let earlier = self.releases(touch.space).remove(&address);
            // A strong store continues the thread's own release pattern.
            let continues = |earlier: &Release| {
                touch.operation == Operation::Atomic
                    || (event.access.semantics.is_some() && self.is_of(earlier.writer, rank))
            };
            let earlier = earlier.filter(continues);
            let mut clocks = earlier.map_or_else(Scoped::default, |it| it.seen_from(self.block));
            clocks.join(&released, Scope::Device);
            if !(clocks.block.is_empty() && clocks.device.is_empty()) {
                self.releases(touch.space)
                    .insert(address, Release { writer, clocks });
            }
        }
    }

    fn released_at(&mut self, space: Space, address: u64) -> Option<Scoped> {
        let block = self.block;
        Some(self.releases(space).get(&address)?.seen_from(block))
    }

    fn releases(&mut self, space: Space) -> &mut HashMap<u64, Release> {
        if space == Space::Shared {
            &mut self.shared
        } else {
            &mut self.global
        }
    }

    /// All that a thread has done and knows, for those in a scope.
    fn release(&mut self, rank: usize, scope: Scope) -> Scoped {
        let moment = self.end_moment(rank);
        let known = &mut self.threads[rank].known;
        known.advance(moment);
        Scoped {
            block: known.clone(),
            device: match scope {
                Scope::Block => Clock::default(),
                Scope::Device => known.clone(),
            },
        }
    }

    fn end_moment(&mut self, rank: usize) -> Moment {
        let moment = self.now(rank);
        self.threads[rank].past = moment.epoch;
        moment
    }

    fn is_of(&self, moment: Moment, rank: usize) -> bool {
        moment.block == self.block && usize::from(moment.rank) == rank
    }
}

impl Scoped {
    /// Adds what an operation with a scope acquires to what its thread knows.
    fn tell(&self, known: &mut Clock, scope: Scope) {
        known.join(&self.block);
        if scope == Scope::Device {
            known.join(&self.device);
        }
    }

    /// Takes in as much of `other` as an operation with a scope passes on.
    fn join(&mut self, other: &Self, scope: Scope) {
        self.block.join(&other.block);
        if scope == Scope::Device {
            self.device.join(&other.device);
        }
    }
}

impl Release {
    fn seen_from(&self, block: u32) -> Scoped {
        let mut clocks = self.clocks.clone();
        if self.writer.block != block {
            clocks.block = Clock::default();
        }
        clocks
    }
}

/// The addresses of the elements of an access, each of which is an operation of its own.
fn elements(event: &Event<'_>) -> impl Iterator<Item = u64> {
    let Touch { address, size, .. } = event.touch;
    (address..address + size).step_by(event.access.width.into())
}

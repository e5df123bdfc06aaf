//! Schedules the threads of a block, and lets them through barriers.
//!
//! A round gives ready threads a turn each, and then releases those whose wait is over. A thread
//! that has exited holds up no barrier. Threads meet by a barrier's number, at whichever
//! instruction they are.

use super::check::{Checker, Finding};
use super::fault::{Cause, Fault};
use super::order::{Order, Turn};
use super::site::Site;
use super::spaces::Spaces;
use super::thread::{State, Thread};
use super::watch::Watch;
use super::{Launch, Statistics, WARP_SIZE, index_of, warp};

const BARRIERS: u64 = 16;

/// A cause, with the rank of the thread to blame.
pub(super) type Blame = (usize, Cause);

/// The state of a running block. Each block of a launch reuses it.
pub(super) struct Block<'a> {
    launch: &'a Launch<'a>,
    threads: Vec<Thread<'a>>,
    spaces: Spaces<'a>,
    watch: Watch<'a>,
    /// The number of instructions that the launch has executed.
    clock: u64,
}

impl<'a> Block<'a> {
    pub(super) fn new(launch: &'a Launch<'a>) -> Self {
        Self {
            launch,
            threads: (0..launch.threads())
                .map(|rank| Thread::new(launch, rank))
                .collect(),
            spaces: Spaces::new(launch),
            watch: Watch::new(launch),
            clock: 0,
        }
    }

    pub(super) fn statistics(&self) -> Statistics {
        let traffic = self.watch.traffic.as_ref();
        Statistics {
            instructions: self.clock,
            transactions: traffic.map_or(0, |traffic| traffic.transactions),
            generic_accesses: traffic.map_or(0, |traffic| traffic.generic_accesses),
        }
    }

    pub(super) fn into_findings(self) -> Vec<Finding> {
        self.watch
            .checker
            .map_or_else(Vec::new, Checker::into_findings)
    }

    /// Runs the block that has a rank in the grid.
    pub(super) fn run(&mut self, rank: u64, order: &mut Order) -> Result<(), Box<Fault>> {
        let index = index_of(rank, self.launch.shape.grid);
        self.spaces.start_block();
        self.watch.start_block(rank);
        self.threads
            .iter_mut()
            .for_each(|thread| thread.restart(index));
        self.schedule(order)
            .map_err(|blame| self.fault(rank, blame))
    }

    fn schedule(&mut self, order: &mut Order) -> Result<(), Blame> {
        let options = self.launch.options;
        let run = if options.checks || options.counts || options.seed.is_some() {
            Thread::run::<true>
        } else {
            Thread::run::<false>
        };
        loop {
            for &Turn { rank, slice } in order.round() {
                let thread = &mut self.threads[rank];
                if let State::Ready = thread.state {
                    run(
                        thread,
                        &mut self.spaces,
                        &mut self.watch,
                        &mut self.clock,
                        slice,
                    )
                    .map_err(|cause| (rank, cause))?;
                }
            }
            let Some(live) = self.threads.iter().position(|thread| !has_exited(thread)) else {
                return Ok(());
            };

            for (warp, lanes) in self.threads.chunks_mut(WARP_SIZE).enumerate() {
                warp::release(lanes, |group| self.watch.warp_barrier(warp, group))
                    .map_err(|(lane, cause)| (warp * WARP_SIZE + lane, cause))?;
            }
            self.release_barriers()?;
            if !self
                .threads
                .iter()
                .any(|thread| matches!(thread.state, State::Ready))
            {
                return Err((live, Cause::Deadlock));
            }
        }
    }

    fn release_barriers(&mut self) -> Result<(), Blame> {
        let mut seen = 0u32;
        for rank in 0..self.threads.len() {
            let thread = &self.threads[rank];
            let State::AtBarrier(barrier) = thread.state else {
                continue;
            };
            let id = thread.get(barrier.id);
            if id >= BARRIERS {
                return Err((rank, Cause::BadBarrier(id)));
            }
            if seen & 1 << id != 0 {
                continue;
            }
            seen |= 1 << id;

            let warps = match barrier.threads.map(|count| thread.get(count)) {
                None => self
                    .threads
                    .chunks(WARP_SIZE)
                    .filter(|lanes| !lanes.iter().all(has_exited))
                    .count(),
                Some(count) if count > 0 && count.is_multiple_of(WARP_SIZE as u64) => {
                    count as usize / WARP_SIZE
                }
                Some(count) => return Err((rank, Cause::BadBarrierCount(count))),
            };
            self.release_barrier(id, warps);
        }
        Ok(())
    }

    /// Releases `count` warps from a barrier, if so many have arrived with all their lanes.
    fn release_barrier(&mut self, id: u64, count: usize) {
        let has_arrived = |(_, lanes): &(usize, &[Thread<'_>])| {
            let mut live = lanes.iter().filter(|lane| !has_exited(lane)).peekable();
            live.peek().is_some() && live.all(|lane| waits_at(lane, id))
        };
        let warps = self.threads.chunks(WARP_SIZE).enumerate();
        let warps = Vec::from_iter(warps.filter(has_arrived).take(count));
        if warps.len() < count {
            return;
        }

        let (mut ranks, mut ayes) = (Vec::with_capacity(count * WARP_SIZE), 0);
        for (warp, lanes) in warps {
            for (rank, thread) in (warp * WARP_SIZE..).zip(lanes) {
                if let State::AtBarrier(barrier) = thread.state {
                    ayes += u32::from(thread.holds(barrier.vote));
                    ranks.push(rank);
                }
            }
        }
        self.watch.barrier(&self.threads, &ranks);
        for &rank in &ranks {
            let thread = &mut self.threads[rank];
            if let State::AtBarrier(barrier) = thread.state {
                let tally = warp::tally(barrier.tally, ayes, ranks.len() as u32);
                thread.set(barrier.destination, tally);
                thread.state = State::Ready;
            }
        }
    }

    fn fault(&self, block: u64, (rank, cause): Blame) -> Box<Fault> {
        Box::new(Fault {
            cause,
            kernel: self.launch.name().to_owned(),
            site: Site::new(self.launch, self.threads[rank].position(), block, rank),
        })
    }
}

fn has_exited(thread: &Thread<'_>) -> bool {
    matches!(thread.state, State::Exited)
}

fn waits_at(thread: &Thread<'_>, id: u64) -> bool {
    matches!(thread.state, State::AtBarrier(barrier) if thread.get(barrier.id) == id)
}

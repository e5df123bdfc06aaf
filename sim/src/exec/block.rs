//! Schedules the threads of a block, and lets them through barriers.
//!
//! A round gives every ready thread a turn, and then releases those whose wait is over. A thread
//! that has exited holds up no barrier. Threads meet by a barrier's number, at whichever
//! instruction they are.

use super::fault::{Cause, Fault};
use super::spaces::Spaces;
use super::thread::{State, Thread};
use super::{Launch, Statistics, WARP_SIZE, indices, warp};

const BARRIERS: u64 = 16;

/// A cause, with the rank of the thread to blame.
pub(super) type Blame = (usize, Cause);

/// The state of a running block. Each block of a launch reuses it.
pub(super) struct Block<'a> {
    launch: &'a Launch<'a>,
    threads: Vec<Thread<'a>>,
    spaces: Spaces<'a>,
    statistics: Statistics,
}

impl<'a> Block<'a> {
    pub(super) fn new(launch: &'a Launch<'a>) -> Self {
        let threads = indices(launch.shape.block).enumerate();
        Self {
            launch,
            threads: threads
                .map(|(rank, index)| Thread::new(launch, rank, index))
                .collect(),
            spaces: Spaces::new(launch),
            statistics: Statistics::default(),
        }
    }

    pub(super) fn statistics(&self) -> Statistics {
        self.statistics
    }

    pub(super) fn run(&mut self, index: [u32; 3]) -> Result<(), Box<Fault>> {
        self.spaces.start_block();
        self.threads
            .iter_mut()
            .for_each(|thread| thread.restart(index));
        self.schedule().map_err(|blame| self.fault(index, blame))
    }

    fn schedule(&mut self) -> Result<(), Blame> {
        loop {
            for (rank, thread) in self.threads.iter_mut().enumerate() {
                if let State::Ready = thread.state {
                    let result = thread.run(&mut self.spaces, &mut self.statistics.instructions);
                    result.map_err(|cause| (rank, cause))?;
                }
            }
            let Some(live) = self.threads.iter().position(|thread| !has_exited(thread)) else {
                return Ok(());
            };

            for (warp, lanes) in self.threads.chunks_mut(WARP_SIZE).enumerate() {
                warp::release(lanes).map_err(|(lane, cause)| (warp * WARP_SIZE + lane, cause))?;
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
        let has_arrived = |lanes: &&mut [Thread<'_>]| {
            let mut live = lanes.iter().filter(|lane| !has_exited(lane)).peekable();
            live.peek().is_some() && live.all(|lane| waits_at(lane, id))
        };
        let mut warps: Vec<_> = self
            .threads
            .chunks_mut(WARP_SIZE)
            .filter(has_arrived)
            .take(count)
            .collect();
        if warps.len() < count {
            return;
        }

        let (mut ayes, mut voters) = (0, 0);
        for thread in warps.iter().flat_map(|lanes| lanes.iter()) {
            if let State::AtBarrier(barrier) = thread.state {
                ayes += u32::from(thread.holds(barrier.vote));
                voters += 1;
            }
        }
        for thread in warps.iter_mut().flat_map(|lanes| lanes.iter_mut()) {
            if let State::AtBarrier(barrier) = thread.state {
                thread.set(
                    barrier.destination,
                    warp::tally(barrier.tally, ayes, voters),
                );
                thread.state = State::Ready;
            }
        }
    }

    fn fault(&self, block: [u32; 3], (rank, cause): Blame) -> Box<Fault> {
        let (program, thread) = (self.launch.program, &self.threads[rank]);
        let position = thread.position();
        let source = position
            .source
            .and_then(|(file, line)| Some((program.files.get(&file)?.clone(), line)));
        let kernel = program.functions[self.launch.kernel.function].name.clone();
        Box::new(Fault {
            cause,
            kernel,
            line: position.line,
            source,
            block,
            thread: thread.index,
        })
    }
}

fn has_exited(thread: &Thread<'_>) -> bool {
    matches!(thread.state, State::Exited)
}

fn waits_at(thread: &Thread<'_>, id: u64) -> bool {
    matches!(thread.state, State::AtBarrier(barrier) if thread.get(barrier.id) == id)
}

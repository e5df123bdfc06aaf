//! Chooses the order of blocks, and which thread runs next and for how long.
//!
//! Without a seed, both go by rank. With one, the choices depend on nothing but the seed and the
//! launch, so a run can be repeated.

use fastrand::Rng;

use super::{Launch, WARP_SIZE};

/// About how many instructions a thread executes before the others get a turn.
const TIME_SLICE: u64 = 4096;

pub(super) struct Order {
    random: Option<Rng>,
    threads: usize,
    round: Vec<Turn>,
}

#[derive(Clone, Copy)]
pub(super) struct Turn {
    pub(super) rank: usize,
    /// The instructions that the thread can execute before it must make way.
    pub(super) slice: u64,
}

impl Order {
    pub(super) fn new(launch: &Launch<'_>) -> Self {
        let (threads, slice) = (launch.threads(), TIME_SLICE);
        Self {
            random: launch.options.seed.map(Rng::with_seed),
            threads,
            round: (0..threads).map(|rank| Turn { rank, slice }).collect(),
        }
    }

    /// The ranks of `count` blocks, each once.
    pub(super) fn blocks(&mut self, count: u64) -> impl Iterator<Item = u64> + use<> {
        // A grid can be too large to list and shuffle. Steps that share no factor with its size
        // reach every block too.
        let (mut first, mut step) = (0, 1);
        if let Some(random) = &mut self.random {
            (first, step) = (random.u64(..count), random.u64(..count));
            while greatest_common_divisor(step, count) != 1 {
                step += 1;
            }
        }
        let ranks = std::iter::successors(Some(first), move |rank| Some((rank + step) % count));
        ranks.take(count as usize)
    }

    /// The next turns. No thread is left out for ever, so one that spins sees the others progress.
    pub(super) fn round(&mut self) -> &[Turn] {
        let Some(random) = &mut self.random else {
            return &self.round;
        };
        self.round.clear();
        for first in (0..self.threads).step_by(WARP_SIZE) {
            // Whole warps fall behind, as they do on a GPU.
            if random.bool() {
                continue;
            }
            for rank in first..self.threads.min(first + WARP_SIZE) {
                // Every magnitude is as likely, so that threads both interleave and run far ahead.
                let longest = TIME_SLICE >> random.u32(..=TIME_SLICE.ilog2());
                let slice = random.u64(..longest);
                self.round.push(Turn { rank, slice });
            }
        }
        random.shuffle(&mut self.round);
        &self.round
    }
}

fn greatest_common_divisor(a: u64, b: u64) -> u64 {
    if b == 0 {
        a
    } else {
        greatest_common_divisor(b, a % b)
    }
}

//! Runs a kernel on the calling host thread.
//!
//! Blocks run one after another. The threads of a block take turns: each runs until it waits for
//! others, exits or has used its time slice. Lanes of a warp are not in lockstep, which PTX allows
//! from `sm_70` on, and a thread that spins does not starve the one that it waits for.
//!
//! [`block`] is the only place that chooses which thread runs, and [`spaces`] the only one that
//! turns an address into bytes.

mod arena;
mod block;
mod fault;
mod interpreter;
mod spaces;
mod thread;
mod warp;

use self::block::Block;
pub(crate) use self::fault::{Cause, Fault};
use crate::memory::Memory;
use crate::program::{Kernel, Program};

pub(crate) const WARP_SIZE: usize = 32;

pub(crate) struct Launch<'a> {
    pub(crate) program: &'a Program,
    pub(crate) kernel: &'a Kernel,
    pub(crate) shape: Shape,
    /// The bytes of each parameter.
    pub(crate) arguments: &'a [Vec<u8>],
    pub(crate) memory: &'a Memory,
    pub(crate) device: usize,
}

/// The size of a launch. Axes are in the order x, y, z.
#[derive(Clone, Copy)]
pub(crate) struct Shape {
    pub(crate) grid: [u32; 3],
    pub(crate) block: [u32; 3],
    pub(crate) dynamic_shared: u32,
}

/// What a launch did.
#[derive(Clone, Copy, Default)]
pub(crate) struct Statistics {
    /// Summed over threads. An instruction whose guard is false counts too.
    pub(crate) instructions: u64,
}

/// Runs a launch to its end, or to its first fault.
pub(crate) fn run(launch: &Launch<'_>) -> Result<Statistics, Box<Fault>> {
    let mut block = Block::new(launch);
    indices(launch.shape.grid).try_for_each(|index| block.run(index))?;
    Ok(block.statistics())
}

/// Every index in a shape, with x varying fastest.
fn indices([nx, ny, nz]: [u32; 3]) -> impl Iterator<Item = [u32; 3]> {
    (0..nz).flat_map(move |z| (0..ny).flat_map(move |y| (0..nx).map(move |x| [x, y, z])))
}

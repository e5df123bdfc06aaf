//! Says where in a launch something happened.

use std::fmt;

use super::{Launch, index_of};
use crate::ptx::ast::Position;

/// One thread at one instruction.
#[derive(Debug)]
pub(super) struct Site {
    line: u32,
    /// The file and line that the PTX says it was compiled from.
    source: Option<(String, u32)>,
    block: [u32; 3],
    thread: [u32; 3],
}

impl Site {
    /// `block` and `thread` are ranks.
    pub(super) fn new(launch: &Launch<'_>, position: Position, block: u64, thread: usize) -> Self {
        let name = |(file, line)| Some((launch.program.files.get(&file)?.clone(), line));
        Self {
            line: position.line,
            source: position.source.and_then(name),
            block: index_of(block, launch.shape.grid),
            thread: index_of(thread as u64, launch.shape.block),
        }
    }
}

impl fmt::Display for Site {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "PTX line {}", self.line)?;
        if let Some((file, line)) = &self.source {
            write!(f, " ({file}:{line})")?;
        }
        write!(f, ", block {:?}, thread {:?}", self.block, self.thread)
    }
}

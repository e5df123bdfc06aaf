//! What the checks have found, with each bug told once however many threads meet it.

use std::mem::{self, Discriminant};

use foldhash::HashSet;

use crate::exec::Launch;
use crate::exec::fault::{Operation, Touch};
use crate::exec::site::Site;
use crate::ptx::ast::Position;

/// A bug that did not stop the kernel. It prints as one line.
#[derive(Debug, thiserror::Error)]
#[error("kernel `{kernel}`, {site}: {problem}")]
pub(crate) struct Finding {
    kernel: String,
    site: Site,
    problem: Problem<Site>,
}

/// `At` says where another thread was.
#[derive(Clone, Copy, Debug, thiserror::Error)]
pub(super) enum Problem<At> {
    #[error("data race: {0} is not ordered with the {1} at {2}")]
    Race(Touch, Operation, At),
    #[error("uninitialised read: {0} reads bytes that no thread has written")]
    Uninitialized(Touch),
    #[error("divergent barrier: this one is aligned, but the barrier is also reached at {0}")]
    Divergent(At),
}

/// One thread at one instruction, in a form that is cheap to make.
#[derive(Clone, Copy)]
pub(super) struct Step {
    pub(super) block: u64,
    pub(super) rank: usize,
    /// Of the PTX text.
    pub(super) line: u32,
}

/// A kind of problem, and the two places that it involves, in either order.
type Key<Place> = (Discriminant<Problem<Step>>, [Place; 2]);

/// What a reader takes for one place: unrolling makes many lines of PTX from a line of source.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Line {
    Source { file: u32, line: u32 },
    Ptx(u32),
}

pub(super) struct Findings<'a> {
    launch: &'a Launch<'a>,
    list: Vec<Finding>,
    /// By lines of PTX. It saves searching for their source again.
    met: HashSet<Key<u32>>,
    told: HashSet<Key<Line>>,
}

impl<'a> Findings<'a> {
    pub(super) fn new(launch: &'a Launch<'a>) -> Self {
        Self {
            launch,
            list: Vec::new(),
            met: HashSet::default(),
            told: HashSet::default(),
        }
    }

    #[cold]
    pub(super) fn add(&mut self, step: Step, problem: Problem<Step>) {
        let other = match problem {
            Problem::Race(.., other) | Problem::Divergent(other) => other,
            Problem::Uninitialized(_) => step,
        };
        let (kind, lines) = (mem::discriminant(&problem), [step.line, other.line]);
        if !self.met.insert((kind, lines)) {
            return;
        }
        let mut lines = lines.map(|line| match self.position(line).source {
            Some((file, line)) => Line::Source { file, line },
            None => Line::Ptx(line),
        });
        lines.sort();
        if !self.told.insert((kind, lines)) {
            return;
        }

        let site =
            |step: Step| Site::new(self.launch, self.position(step.line), step.block, step.rank);
        let finding = Finding {
            kernel: self.launch.name().to_owned(),
            site: site(step),
            problem: match problem {
                Problem::Race(touch, operation, other) => {
                    Problem::Race(touch, operation, site(other))
                }
                Problem::Uninitialized(touch) => Problem::Uninitialized(touch),
                Problem::Divergent(other) => Problem::Divergent(site(other)),
            },
        };
        self.list.push(finding);
    }

    pub(super) fn into_list(self) -> Vec<Finding> {
        self.list
    }

    fn position(&self, line: u32) -> Position {
        let functions = self.launch.program.functions.iter();
        let mut positions = functions.flat_map(|function| &function.positions);
        *positions
            .find(|position| position.line == line)
            .expect("an instruction is on the line")
    }
}

//! The `host` device: kernels as rustc compiled them, on threads.
//!
//! Each stream has a thread, which takes its commands in order. It runs a launch's items itself,
//! and the shared [`Pool`] helps. Only a stream's thread ever waits for other work, and none of
//! these threads is the user's, so a caller may block inside a thread pool of its own.

pub mod collective;
mod group;
mod job;
mod memory;
mod panic;
mod pool;
mod stacks;

use std::alloc::Layout;
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::thread;

pub(crate) use self::job::LOCAL_MEMORY_SIZE;
use self::job::OwnedJob;
use self::memory::HostMemory;
pub(crate) use self::pool::Pool;
use crate::error::{Error, Result};
use crate::stream::{Contents, Job, Memory, Report, Stream, Ticket, downcast};
use crate::sync::lock;

pub(crate) struct HostStream {
    pool: &'static Pool,
    /// The thread ends when this is dropped.
    commands: Sender<Command>,
    progress: Arc<Progress>,
}

enum Command {
    Run(Ticket, OwnedJob),
    Follow(Arc<Progress>, Ticket),
}

#[derive(Default)]
struct Progress {
    state: Mutex<ProgressState>,
    advanced: Condvar,
}

#[derive(Default)]
struct ProgressState {
    finished: Ticket,
    /// In the order of their tickets.
    reports: Vec<(Ticket, Report)>,
}

impl HostStream {
    pub(crate) fn new(pool: &'static Pool) -> Result<Self> {
        panic::install_hook();
        let (commands, receiver) = mpsc::channel();
        let progress = Arc::new(Progress::default());
        let thread_progress = Arc::clone(&progress);
        thread::Builder::new()
            .name("unisycl-queue".into())
            .stack_size(pool::STACK_SIZE)
            .spawn(move || serve(receiver, &thread_progress, pool))
            .map_err(|error| Error::ThreadSpawn {
                reason: error.to_string(),
            })?;
        Ok(Self {
            pool,
            commands,
            progress,
        })
    }

    fn send(&self, command: Command) {
        self.commands
            .send(command)
            .expect("the thread catches every panic, so it lives as long as its stream");
    }
}

impl Stream for HostStream {
    unsafe fn allocate(&self, layout: Layout, contents: Contents) -> Result<Box<dyn Memory>> {
        // SAFETY: the contract is the same.
        Ok(Box::new(unsafe {
            HostMemory::new(self.pool, layout, contents)
        }?))
    }

    unsafe fn read(&self, memory: &dyn Memory, destination: *mut u8, size: usize) -> Result<()> {
        // SAFETY: memory of this device is in our address space, and the caller vouches for both
        // sides.
        unsafe { destination.copy_from_nonoverlapping(memory.start(), size) };
        Ok(())
    }

    fn follow(&self, other: &dyn Stream, ticket: Ticket) -> Result<()> {
        let progress = Arc::clone(&downcast::<Self>(other).progress);
        self.send(Command::Follow(progress, ticket));
        Ok(())
    }

    unsafe fn launch(&self, ticket: Ticket, job: &Job<'_>) -> Result<()> {
        // SAFETY: the contract is the same.
        let job = unsafe { OwnedJob::new(self.pool, job) }?;
        self.send(Command::Run(ticket, job));
        Ok(())
    }

    fn finish(&self, through: Ticket) -> Result<()> {
        self.progress.wait_for(through);
        Ok(())
    }

    fn collect(&self, through: Ticket) -> Result<Vec<(Ticket, Report)>> {
        let reports = &mut lock(&self.progress.state).reports;
        let count = reports.partition_point(|&(ticket, _)| ticket <= through);
        Ok(reports.drain(..count).collect())
    }
}

fn serve(commands: Receiver<Command>, progress: &Progress, pool: &Pool) {
    for command in commands {
        match command {
            Command::Run(ticket, job) => progress.advance(ticket, job.run(pool)),
            Command::Follow(other, ticket) => other.wait_for(ticket),
        }
    }
}

impl Progress {
    fn advance(&self, ticket: Ticket, outcome: Result<()>) {
        let mut state = lock(&self.state);
        state.finished = ticket;
        if let Err(error) = outcome {
            let report = Report {
                error: Some(error),
                output: None,
            };
            state.reports.push((ticket, report));
        }
        drop(state);
        self.advanced.notify_all();
    }

    fn wait_for(&self, ticket: Ticket) {
        let waited = self
            .advanced
            .wait_while(lock(&self.state), |state| state.finished < ticket);
        drop(waited.unwrap_or_else(PoisonError::into_inner));
    }
}

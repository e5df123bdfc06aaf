//! The `cuda` device: PTX, run through NVIDIA's driver, which is loaded on first use.
//!
//! A launch costs one `cuLaunchKernel`, and records no event of its own. An event is recorded when
//! somebody needs to wait, and as a *checkpoint* every so many launches. Waiting for a launch means
//! waiting for the first checkpoint at or after it, which may cover some later launches too. Those
//! were submitted before the wait began, so this cannot deadlock.

mod driver;
mod fault;
mod gpu;
mod grid;
mod handles;
mod launch;
mod module;
mod print;
mod transfer;

use std::alloc::Layout;
use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

use unisycl_abi::image::Kernel;
use unisycl_abi::launch::Header;

use self::fault::FaultRing;
pub(crate) use self::gpu::Gpu;
use self::handles::{EventHandle, StreamHandle};
use self::print::PrintMemory;
use self::transfer::Transfers;
use crate::error::{Error, Result};
use crate::stream::{Contents, Job, MAX_IN_FLIGHT, Memory, Report, Stream, Ticket, downcast};
use crate::sync::lock;

/// Lets a full queue wait for its older launches without draining the newer ones.
const CHECKPOINT_INTERVAL: Ticket = MAX_IN_FLIGHT as Ticket / 4;

pub(crate) struct CudaStream {
    gpu: &'static Gpu,
    kernels: StreamHandle,
    transfers: Transfers,
    state: Mutex<State>,
}

struct State {
    collected: Ticket,
    /// The launches after `collected`, in order.
    in_flight: VecDeque<InFlight>,
    /// In order, each with the last launch that it covers.
    checkpoints: VecDeque<(Ticket, Arc<EventHandle>)>,
    faults: FaultRing,
    spare_print_memory: Vec<PrintMemory>,
}

struct InFlight {
    kernel: &'static Kernel,
    print_memory: Option<PrintMemory>,
    /// Why only the first few of its grids were enqueued.
    cut_short: Option<Error>,
}

impl CudaStream {
    pub(crate) fn new(gpu: &'static Gpu) -> Result<Self> {
        gpu.bind()?;
        let transfers = Transfers::new(gpu)?;
        let state = State {
            collected: 0,
            in_flight: VecDeque::new(),
            checkpoints: VecDeque::new(),
            faults: FaultRing::new(&transfers)?,
            spare_print_memory: Vec::new(),
        };
        Ok(Self {
            gpu,
            kernels: StreamHandle::new(gpu)?,
            transfers,
            state: Mutex::new(state),
        })
    }

    /// An event that completes no sooner than `ticket`, unless that is known to have finished.
    fn checkpoint(&self, state: &mut State, ticket: Ticket) -> Result<Option<Arc<EventHandle>>> {
        if ticket <= state.collected {
            return Ok(None);
        }
        let index = state
            .checkpoints
            .partition_point(|&(last, _)| last < ticket);
        if index == state.checkpoints.len() {
            let submitted = state.collected + state.in_flight.len() as Ticket;
            let event = Arc::new(self.kernels.record()?);
            state.checkpoints.push_back((submitted, event));
        }
        Ok(Some(Arc::clone(&state.checkpoints[index].1)))
    }
}

impl Stream for CudaStream {
    unsafe fn allocate(&self, layout: Layout, contents: Contents) -> Result<Box<dyn Memory>> {
        self.gpu.bind()?;
        let memory = self.transfers.allocate(layout)?;
        // SAFETY: the memory is new, and the caller vouches for `contents`.
        unsafe {
            self.transfers
                .write(memory.address(), layout.size(), contents)
        }?;
        Ok(Box::new(memory))
    }

    unsafe fn read(&self, memory: &dyn Memory, destination: *mut u8, size: usize) -> Result<()> {
        self.gpu.bind()?;
        let address = memory.start().addr() as u64;
        // SAFETY: the contract is the same.
        unsafe { self.transfers.read(address, destination, size) }
    }

    fn follow(&self, other: &dyn Stream, ticket: Ticket) -> Result<()> {
        self.gpu.bind()?;
        let other = downcast::<Self>(other);
        let checkpoint = other.checkpoint(&mut lock(&other.state), ticket)?;
        checkpoint.map_or(Ok(()), |event| self.kernels.wait_for(&event))
    }

    unsafe fn launch(&self, ticket: Ticket, job: &Job<'_>) -> Result<()> {
        self.gpu.bind()?;
        let kernel = job.kernel;
        let function = self.gpu.function(kernel)?;

        let state = &mut *lock(&self.state);
        if (ticket - 1).is_multiple_of(CHECKPOINT_INTERVAL) {
            self.checkpoint(state, ticket - 1)?;
        }
        let print_memory = kernel
            .prints
            .then(|| PrintMemory::new(state.spare_print_memory.pop(), &self.transfers))
            .transpose()?;
        let header = Header {
            range: job.range.map(|len| len as u64),
            origin: [0; 3],
            fault_record: state.faults.prepare(ticket, &self.transfers)?,
            print_buffer: print_memory.as_ref().map_or(0, PrintMemory::address),
        };

        let mut cut_short = None;
        for (index, grid) in launch::grids(job).enumerate() {
            // SAFETY: the caller vouches for the job, and the header is complete.
            match unsafe { launch::launch_grid(self.kernels.raw(), function, job, header, grid) } {
                Ok(()) => {}
                Err(error) if index == 0 => return Err(error),
                // The earlier grids will run, so the launch must be tracked like any that fails.
                Err(error) => {
                    cut_short = Some(error);
                    break;
                }
            }
        }
        state.in_flight.push_back(InFlight {
            kernel,
            print_memory,
            cut_short,
        });
        Ok(())
    }

    fn finish(&self, through: Ticket) -> Result<()> {
        self.gpu.bind()?;
        let checkpoint = self.checkpoint(&mut lock(&self.state), through)?;
        checkpoint.map_or(Ok(()), |event| event.synchronize())
    }

    fn collect(&self, through: Ticket) -> Result<Vec<(Ticket, Report)>> {
        self.gpu.bind()?;
        let state = &mut *lock(&self.state);
        let tickets = state.collected + 1..=through;
        let count = tickets.clone().count();

        // Everything that can fail comes before anything is taken.
        let finished = state.in_flight.range(..count);
        let can_panic = |launch: &InFlight| !launch.kernel.fault_sites.is_empty();
        let records = if finished.clone().any(can_panic) {
            state.faults.read(tickets.clone(), &self.transfers)?
        } else {
            Vec::new()
        };
        let outputs = finished
            .filter_map(|launch| launch.print_memory.as_ref())
            .map(|memory| memory.read(&self.transfers))
            .collect::<Result<Vec<_>>>()?;

        let (mut records, mut outputs) = (records.into_iter(), outputs.into_iter());
        let mut reports = Vec::new();
        for (ticket, launch) in tickets.zip(state.in_flight.drain(..count)) {
            let panic = records
                .next()
                .and_then(|record| state.faults.take_panic(ticket, launch.kernel, &record));
            let error = panic.map(Error::KernelPanic).or(launch.cut_short);
            let output = launch.print_memory.as_ref().and_then(|_| outputs.next());
            state.spare_print_memory.extend(launch.print_memory);
            if error.is_some() || output.is_some() {
                reports.push((ticket, Report { error, output }));
            }
        }
        state.collected += count as Ticket;
        state.checkpoints.retain(|&(last, _)| last > through);
        Ok(reports)
    }
}

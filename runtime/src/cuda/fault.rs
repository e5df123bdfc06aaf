//! The fault records of one stream.
//!
//! They form a ring with a slot for each launch that can be in flight, so a launch finds its record
//! from its ticket and makes no call to the driver for it. A record stays zero unless its kernel
//! panics; only then is it cleared for the next launch in that slot.

use std::alloc::Layout;
use std::ops::RangeInclusive;

use cudarc::driver::sys::CUdeviceptr;
use unisycl_abi::image::Kernel;
use unisycl_abi::launch::FaultRecord;

use super::handles::GpuMemory;
use super::transfer::Transfers;
use crate::error::{KernelPanic, Result};
use crate::stream::{Contents, MAX_IN_FLIGHT, Ticket};

pub(super) struct FaultRing {
    memory: GpuMemory,
    /// Whether each slot holds the panic of a launch that has been collected.
    stale: Box<[bool; MAX_IN_FLIGHT]>,
}

impl FaultRing {
    pub(super) fn new(transfers: &Transfers) -> Result<Self> {
        let layout = Layout::new::<[FaultRecord; MAX_IN_FLIGHT]>();
        let memory = transfers.allocate(layout)?;
        // SAFETY: the memory is new, and has that size.
        unsafe { transfers.write(memory.address(), layout.size(), Contents::Zeros) }?;
        Ok(Self {
            memory,
            stale: Box::new([false; MAX_IN_FLIGHT]),
        })
    }

    /// The address of a zeroed record for the launch that is about to get `ticket`.
    pub(super) fn prepare(&mut self, ticket: Ticket, transfers: &Transfers) -> Result<CUdeviceptr> {
        let address = self.address(ticket);
        if self.stale[slot(ticket)] {
            // SAFETY: the record is in the ring, and its last launch has been collected.
            unsafe { transfers.write(address, size_of::<FaultRecord>(), Contents::Zeros) }?;
            self.stale[slot(ticket)] = false;
        }
        Ok(address)
    }

    /// The records of launches that have finished and have not been collected.
    pub(super) fn read(
        &self,
        tickets: RangeInclusive<Ticket>,
        transfers: &Transfers,
    ) -> Result<Vec<FaultRecord>> {
        let first = *tickets.start();
        let mut records = vec![FaultRecord::default(); tickets.count()];
        let until_wrap = records.len().min(MAX_IN_FLIGHT - slot(first));
        let (head, tail) = records.split_at_mut(until_wrap);
        for (part, address) in [(head, self.address(first)), (tail, self.memory.address())] {
            if !part.is_empty() {
                // SAFETY: the part lies within the ring, its launches have finished, and a record
                // is made of integers.
                unsafe { transfers.read(address, part.as_mut_ptr().cast(), size_of_val(part)) }?;
            }
        }
        Ok(records)
    }

    /// The panic in the record that was read for `ticket`, if there is one.
    pub(super) fn take_panic(
        &mut self,
        ticket: Ticket,
        kernel: &'static Kernel,
        record: &FaultRecord,
    ) -> Option<KernelPanic> {
        let index = record.site.checked_sub(1)?;
        self.stale[slot(ticket)] = true;
        let (message, position) = match kernel.fault_sites.get(index as usize) {
            Some(site) => (site.render(&record.values), &site.position),
            None => ("its fault record is corrupt".into(), &kernel.position),
        };
        let id = record.id.map(|index| index as usize);
        Some(KernelPanic::new(kernel, message, position.clone(), id))
    }

    fn address(&self, ticket: Ticket) -> CUdeviceptr {
        self.memory.address() + (slot(ticket) * size_of::<FaultRecord>()) as u64
    }
}

fn slot(ticket: Ticket) -> usize {
    (ticket % MAX_IN_FLIGHT as Ticket) as usize
}

//! The memory that devices and the host both reach: one address space for the whole process.
//!
//! Device addresses are never used twice, and allocations lie far apart. So an address tells
//! whether an access overran its allocation or outlived it, with no record of what was freed.
//!
//! A [`Mapping`] keeps an allocation's address valid. An [`Allocation`] keeps only its bytes alive,
//! so that work in flight does not crash the simulator when another host thread frees them.

mod allocation;
mod bytes;

use std::collections::BTreeMap;
use std::ptr::NonNull;
use std::sync::Arc;

use parking_lot::RwLock;

pub(crate) use self::allocation::Allocation;
use self::bytes::Bytes;
use crate::address::DEVICE_MEMORY;

/// Every byte of fresh memory. It makes a huge number of any type, and an address of nothing.
pub(crate) const POISON_BYTE: u8 = 0xCD;

/// A fresh register, and any result that PTX leaves unspecified.
pub(crate) const POISON: u64 = u64::from_ne_bytes([POISON_BYTE; 8]);

/// The alignment that the driver promises for its allocations.
pub(crate) const ALLOCATION_ALIGN: u64 = 256;

/// The least distance between two allocations of device memory.
pub(crate) const GAP: u64 = 1 << 26;

/// What an allocation is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    /// From `cuMemAlloc`.
    Device,
    /// From `cuMemAllocAsync`. It may be used once its stream has reached the allocation.
    Pooled,
    /// A module's variable.
    Variable,
    /// Host memory that every device can reach.
    Pinned,
    /// The same, but lent by the program.
    Registered,
}

impl Kind {
    pub(crate) fn is_host(self) -> bool {
        matches!(self, Self::Pinned | Self::Registered)
    }
}

/// Why a range of addresses is not inside an allocation.
#[derive(Clone, Copy, Debug, thiserror::Error)]
pub(crate) enum Miss {
    #[error("is out of bounds, at offset {offset} of {size} bytes")]
    OutOfBounds { offset: i64, size: u64 },
    #[error("is in memory that was freed, or far out of bounds")]
    Freed,
    #[error("is in memory whose stream has not yet allocated it")]
    Early,
    #[error("is outside every allocation and variable")]
    Unmapped,
}

pub(crate) struct Memory {
    /// The bytes that each device has.
    capacity: u64,
    state: RwLock<State>,
}

struct State {
    live: BTreeMap<u64, Arc<Allocation>>,
    /// The lowest device address that was never handed out.
    frontier: u64,
    used: Vec<u64>,
}

impl Memory {
    pub(crate) fn new(devices: usize, capacity: u64) -> Arc<Self> {
        let state = State {
            live: BTreeMap::new(),
            frontier: DEVICE_MEMORY,
            used: vec![0; devices],
        };
        Arc::new(Self {
            capacity,
            state: RwLock::new(state),
        })
    }

    pub(crate) fn available(&self, device: usize) -> u64 {
        self.capacity - self.state.read().used[device]
    }

    /// Allocates poisoned memory, or returns `None` if the device or the host has too little.
    pub(crate) fn allocate(
        self: &Arc<Self>,
        device: usize,
        kind: Kind,
        size: u64,
        align: u64,
    ) -> Option<Mapping> {
        // Poisoning touches every page, so a hopeless request must not get that far.
        if kind != Kind::Pinned && size > self.available(device) {
            return None;
        }
        let align = align.max(ALLOCATION_ALIGN);
        let bytes = Bytes::poisoned(size, align)?;

        let mut state = self.state.write();
        let address = if kind == Kind::Pinned {
            bytes.start.as_ptr().expose_provenance() as u64
        } else {
            let used = state.used[device] + size;
            state.used[device] = (used <= self.capacity).then_some(used)?;
            // An odd multiple of the alignment catches code that counts on more.
            let address = state.frontier + align;
            state.frontier = (address + size).next_multiple_of(GAP) + GAP;
            address
        };
        Some(self.map(
            &mut state,
            Allocation::new(address, size, device, kind, bytes),
        ))
    }

    /// Pins the program's own memory, or returns `None` if some of it is pinned already.
    ///
    /// # Safety
    ///
    /// The bytes must be valid for reads and writes until the mapping is dropped.
    pub(crate) unsafe fn register(
        self: &Arc<Self>,
        device: usize,
        start: NonNull<u8>,
        size: u64,
    ) -> Option<Mapping> {
        let address = start.as_ptr().expose_provenance() as u64;
        let mut state = self.state.write();
        let last = state.live.range(..address + size).next_back();
        if last.is_some_and(|(_, last)| last.address + last.size > address) {
            return None;
        }
        let bytes = Bytes::lent(start);
        let allocation = Allocation::new(address, size, device, Kind::Registered, bytes);
        Some(self.map(&mut state, allocation))
    }

    fn map(self: &Arc<Self>, state: &mut State, allocation: Allocation) -> Mapping {
        let allocation = Arc::new(allocation);
        state
            .live
            .insert(allocation.address, Arc::clone(&allocation));
        Mapping {
            memory: Arc::clone(self),
            allocation,
        }
    }

    /// Finds the allocation that holds all `size` bytes at `address`, for work that is running.
    pub(crate) fn find(&self, address: u64, size: u64) -> Result<Arc<Allocation>, Miss> {
        let allocation = self.locate(address, size)?;
        allocation.check_life()?;
        Ok(allocation)
    }

    /// The same for work that is being submitted, which may be ahead of the allocation's stream.
    pub(crate) fn locate(&self, address: u64, size: u64) -> Result<Arc<Allocation>, Miss> {
        let state = self.state.read();
        let below = state
            .live
            .range(..=address)
            .next_back()
            .map(|entry| entry.1);
        if let Some(allocation) = below.filter(|below| below.offset_of(address, size).is_some()) {
            return Ok(Arc::clone(allocation));
        }

        // Other host memory may lie right next to a pinned block.
        let reach = if address < DEVICE_MEMORY { 0 } else { GAP / 2 };
        let above = state.live.range(address..).next().map(|entry| entry.1);
        let overrun = below.filter(|below| address - below.address < below.size + reach);
        let underrun = above.filter(|above| above.address - address < reach);
        Err(match overrun.or(underrun) {
            Some(near) => Miss::OutOfBounds {
                offset: address.wrapping_sub(near.address).cast_signed(),
                size: near.size,
            },
            None if (DEVICE_MEMORY..state.frontier).contains(&address) => Miss::Freed,
            None => Miss::Unmapped,
        })
    }
}

/// Owns an allocation's place in the address space, and gives it up when dropped.
pub(crate) struct Mapping {
    memory: Arc<Memory>,
    pub(crate) allocation: Arc<Allocation>,
}

impl Drop for Mapping {
    fn drop(&mut self) {
        let mut state = self.memory.state.write();
        state.live.remove(&self.allocation.address);
        self.allocation.end_life();
        if !self.allocation.kind.is_host() {
            state.used[self.allocation.device] -= self.allocation.size;
        }
    }
}

//! The memory that devices and the host both reach: one address space for the whole process.
//!
//! Device addresses are never used twice, and allocations lie far apart. So an address tells
//! whether an access overran its allocation or outlived it, with no record of what was freed.
//!
//! A [`Mapping`] keeps an allocation's address valid. An [`Allocation`] keeps only its bytes alive,
//! so that work in flight does not crash the simulator when another host thread frees them.

mod bytes;

use std::collections::BTreeMap;
use std::ptr::NonNull;
use std::sync::Arc;
use std::sync::atomic::Ordering::{Acquire, Release, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicU8, AtomicU16, AtomicU32, AtomicU64};

use parking_lot::RwLock;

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
        self.allocation.is_freed.store(true, Release);
        if !self.allocation.kind.is_host() {
            state.used[self.allocation.device] -= self.allocation.size;
        }
    }
}

pub(crate) struct Allocation {
    pub(crate) address: u64,
    pub(crate) size: u64,
    pub(crate) device: usize,
    pub(crate) kind: Kind,
    bytes: Bytes,
    is_early: AtomicBool,
    is_freed: AtomicBool,
}

impl Allocation {
    fn new(address: u64, size: u64, device: usize, kind: Kind, bytes: Bytes) -> Self {
        Self {
            address,
            size,
            device,
            kind,
            bytes,
            is_early: AtomicBool::new(kind == Kind::Pooled),
            is_freed: AtomicBool::new(false),
        }
    }

    /// Makes [pooled](Kind::Pooled) memory usable.
    pub(crate) fn begin_life(&self) {
        self.is_early.store(false, Release);
    }

    pub(crate) fn check_life(&self) -> Result<(), Miss> {
        if self.is_freed.load(Acquire) {
            Err(Miss::Freed)
        } else if self.is_early.load(Acquire) {
            Err(Miss::Early)
        } else {
            Ok(())
        }
    }
}

/// Binds `$cell` to the atomic integer of `$width` bytes at `$offset`, and evaluates `$body`.
macro_rules! with_cell {
    (@as $atomic:ty, $allocation:expr, $offset:expr, $cell:ident, $body:expr) => {{
        let pointer = $allocation.pointer($offset, size_of::<$atomic>() as u64).cast::<$atomic>();
        assert!(pointer.is_aligned());
        // SAFETY: the pointer is aligned, and to initialised bytes that outlive the borrow.
        let $cell = unsafe { pointer.as_ref() };
        $body
    }};
    ($allocation:expr, $offset:expr, $width:expr, |$cell:ident| $body:expr) => {
        match $width {
            1 => with_cell!(@as AtomicU8, $allocation, $offset, $cell, $body),
            2 => with_cell!(@as AtomicU16, $allocation, $offset, $cell, $body),
            4 => with_cell!(@as AtomicU32, $allocation, $offset, $cell, $body),
            _ => with_cell!(@as AtomicU64, $allocation, $offset, $cell, $body),
        }
    };
}

/// Kernels on different host threads may communicate through an allocation, so every access of a
/// kernel is atomic on the host. `width` is 1, 2, 4 or 8, and `offset` is a multiple of it.
#[allow(clippy::useless_conversion, reason = "only the widest cell needs none")]
impl Allocation {
    pub(crate) fn read(&self, offset: u64, width: u32) -> u64 {
        with_cell!(self, offset, width, |cell| cell.load(Acquire).into())
    }

    pub(crate) fn write(&self, offset: u64, width: u32, value: u64) {
        with_cell!(self, offset, width, |cell| cell.store(value as _, Release))
    }

    /// Replaces a value atomically, and returns the old one.
    pub(crate) fn update(&self, offset: u64, width: u32, f: impl Fn(u64) -> u64) -> u64 {
        with_cell!(self, offset, width, |cell| cell
            .update(SeqCst, SeqCst, |old| f(old.into()) as _)
            .into())
    }

    pub(crate) fn is_reachable_from(&self, device: usize) -> bool {
        self.kind.is_host() || self.device == device
    }

    /// The offset of `address`, if the allocation holds all `size` bytes there.
    pub(crate) fn offset_of(&self, address: u64, size: u64) -> Option<u64> {
        let offset = address.wrapping_sub(self.address);
        (offset <= self.size.checked_sub(size)?).then_some(offset)
    }

    /// Where the host holds the `size` bytes at `offset`, which must be in bounds.
    pub(crate) fn pointer(&self, offset: u64, size: u64) -> NonNull<u8> {
        assert!(size <= self.size && offset <= self.size - size);
        // SAFETY: the offset is within the allocation.
        unsafe { self.bytes.start.add(offset as usize) }
    }
}

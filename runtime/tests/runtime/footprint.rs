//! The runtime's own memory does not grow with the number of launches.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::sync::atomic::{AtomicUsize, Ordering};

use unisycl_runtime::Device;

use crate::support::kernels::{mix, mixed};
use crate::support::{child, download, queue, zeros};

on_host_and_cuda!(
    memory_is_flat_over_a_million_launches,
    a_warm_launch_allocates_nothing
);

#[global_allocator]
static ALLOCATOR: Counting = Counting;

static LIVE_BYTES: AtomicUsize = AtomicUsize::new(0);

thread_local! {
    static ALLOCATIONS: Cell<usize> = const { Cell::new(0) };
}

struct Counting;

// SAFETY: every call goes to the system's allocator unchanged.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the contract is the same.
        let memory = unsafe { System.alloc(layout) };
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        if !memory.is_null() {
            LIVE_BYTES.fetch_add(layout.size(), Ordering::Relaxed);
        }
        memory
    }

    unsafe fn dealloc(&self, memory: *mut u8, layout: Layout) {
        LIVE_BYTES.fetch_sub(layout.size(), Ordering::Relaxed);
        // SAFETY: the contract is the same.
        unsafe { System.dealloc(memory, layout) };
    }
}

/// One byte for each launch would break either limit.
fn memory_is_flat_over_a_million_launches(device: &Device) {
    const LIMIT: usize = 900_000;
    child::run(&[("UNISYCL_SIM_MEMORY", &LIMIT.to_string())], || {
        let queue = queue(device);
        let (x, mut y, mut model) = (zeros(&queue, 1), zeros(&queue, 1), 0);
        for salt in 0..1_000_000 {
            mix(&queue, &x, &mut y, salt);
            model = mixed(model, 0, salt);
            assert!(LIVE_BYTES.load(Ordering::Relaxed) < LIMIT);
        }
        assert_eq!(download(&queue, &y).unwrap(), [model]);
    });
}

fn a_warm_launch_allocates_nothing(device: &Device) {
    let queue = queue(device);
    let (x, mut y) = (zeros(&queue, 1), zeros(&queue, 1));
    let mut allocations_of = |launches| {
        let before = ALLOCATIONS.get();
        (0..launches).for_each(|salt| drop(mix(&queue, &x, &mut y, salt)));
        let count = ALLOCATIONS.get() - before;
        queue.wait().unwrap();
        count
    };
    assert!(allocations_of(3000) > 0);
    assert_eq!(allocations_of(200), 0);
}

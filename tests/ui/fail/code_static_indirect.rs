use std::sync::atomic::{AtomicU32, Ordering};

use unisycl::prelude::*;

static HITS: AtomicU32 = AtomicU32::new(0);
static COUNTERS: [&AtomicU32; 1] = [&HITS];

#[sycl_kernel]
fn step(_: Item, x: &mut u32) {
    *x = COUNTERS[*x as usize].load(Ordering::Relaxed);
}

fn main() -> unisycl::Result<()> {
    let queue = Queue::new(&Device::select()?)?;
    queue.parallel_for(1, (&mut queue.zeroed(1)?,), step)?;
    Ok(())
}

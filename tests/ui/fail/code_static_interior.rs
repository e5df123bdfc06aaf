use std::sync::atomic::{AtomicU32, Ordering};

use unisycl::prelude::*;

static COUNT: AtomicU32 = AtomicU32::new(0);

#[sycl_kernel]
fn step(_: Item, x: &mut u32) {
    *x = COUNT.fetch_add(1, Ordering::Relaxed);
}

fn main() -> unisycl::Result<()> {
    let queue = Queue::new(&Device::select()?)?;
    queue.parallel_for(1, (&mut queue.zeroed(1)?,), step)?;
    Ok(())
}

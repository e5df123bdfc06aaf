use std::sync::atomic::{AtomicU32, Ordering};

use unisycl::prelude::*;

static CALLS: AtomicU32 = AtomicU32::new(0);

fn depth(x: u32) -> u32 {
    if x < 2 { x } else { depth(x / 2) ^ depth(x / 3) }
}

#[sycl_kernel]
fn step(_: Item, x: &mut u32) {
    let mut table = [0; 1 << 18];
    table[*x as usize] = depth(*x);
    CALLS.fetch_add(1, Ordering::Relaxed);
    *x = *Box::new(table[*x as usize / 2]);
}

#[sycl_kernel]
fn spread(_: Item, seeds: [u32; 2048], x: &mut u32) {
    let mut table = [0; 1 << 18];
    table[*x as usize] = seeds[*x as usize];
    *x = table[*x as usize / 2];
}

fn main() -> unisycl::Result<()> {
    let queue = Queue::new(&Device::select()?)?;
    queue.parallel_for(1, (&mut queue.zeroed(1)?,), step)?;
    queue.parallel_for(1, (Value([0; 2048]), &mut queue.zeroed(1)?), spread)?;
    Ok(())
}

use std::cell::Cell;

use unisycl::prelude::*;

thread_local! {
    static SEED: Cell<u32> = const { Cell::new(7) };
}

#[sycl_kernel]
fn step(_: Item, x: &mut u32) {
    *x = SEED.get();
}

fn main() -> unisycl::Result<()> {
    let queue = Queue::new(&Device::select()?)?;
    queue.parallel_for(1, (&mut queue.zeroed(1)?,), step)?;
    Ok(())
}

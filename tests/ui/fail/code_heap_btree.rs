use std::collections::BTreeSet;

use unisycl::prelude::*;

#[sycl_kernel]
fn step(_: Item, x: &mut u32) {
    let mut seen = BTreeSet::new();
    *x = seen.insert(*x).into();
}

fn main() -> unisycl::Result<()> {
    let queue = Queue::new(&Device::select()?)?;
    queue.parallel_for(1, (&mut queue.zeroed(1)?,), step)?;
    Ok(())
}

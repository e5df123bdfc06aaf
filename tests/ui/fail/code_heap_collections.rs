use std::collections::HashMap;
use std::sync::Arc;

use unisycl::prelude::*;

#[sycl_kernel]
fn step(_: Item, x: &mut u32) {
    *x = HashMap::from([(1, *x)])[&1];
    *x = *Arc::new(*x);
    *x += String::from("text").len() as u32;
}

fn main() -> unisycl::Result<()> {
    let queue = Queue::new(&Device::select()?)?;
    queue.parallel_for(1, (&mut queue.zeroed(1)?,), step)?;
    Ok(())
}

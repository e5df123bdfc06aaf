use std::fmt::Debug;
use std::mem::ManuallyDrop;

use unisycl::prelude::*;

#[sycl_kernel]
fn step(_: Item, x: &mut u32) {
    let guard: &mut ManuallyDrop<dyn Debug> = &mut ManuallyDrop::new(*x);
    unsafe { ManuallyDrop::drop(guard) };
}

fn main() -> unisycl::Result<()> {
    let queue = Queue::new(&Device::select()?)?;
    queue.parallel_for(1, (&mut queue.zeroed(1)?,), step)?;
    Ok(())
}

use unisycl::prelude::*;

#[sycl_kernel]
fn clear(_: Item, x: &mut u32) {
    *x = 0;
}

#[sycl_host]
fn main() -> unisycl::Result<()> {
    let queue = Queue::new(&Device::select()?)?;
    let pointer: fn(_, &mut u32) -> _ = clear;
    queue.parallel_for(1, (&mut queue.zeroed(1)?,), pointer)?;
    Ok(())
}

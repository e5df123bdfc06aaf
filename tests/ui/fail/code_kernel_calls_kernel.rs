use unisycl::prelude::*;

#[sycl_kernel]
fn clear(_: Item, x: &mut u32) {
    *x = 0;
}

#[sycl_kernel]
fn step(item: Item, x: &mut u32) {
    *x += 1;
    clear(item, x);
}

fn main() -> unisycl::Result<()> {
    let queue = Queue::new(&Device::select()?)?;
    queue.parallel_for(1, (&mut queue.zeroed(1)?,), step)?;
    Ok(())
}

use unisycl::prelude::*;

#[sycl_kernel]
#[sycl_host]
fn step(_: Item, x: &mut u32) {
    *x = 1;
}

#[sycl_host]
#[sycl_kernel]
pub fn idle(_: Item) {}

fn main() -> unisycl::Result<()> {
    let queue = Queue::new(&Device::select()?)?;
    queue.parallel_for(1, (&mut queue.zeroed::<u32>(1)?,), step)?;
    Ok(())
}

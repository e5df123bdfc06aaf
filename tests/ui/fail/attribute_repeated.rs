use unisycl::prelude::*;

#[sycl_kernel]
#[sycl_kernel]
fn step(_: Item, x: &mut u32) {
    *x = 1;
}

#[sycl_host]
#[sycl_host]
pub fn twice() {}

fn main() -> unisycl::Result<()> {
    let queue = Queue::new(&Device::select()?)?;
    queue.parallel_for(1, (&mut queue.zeroed::<u32>(1)?,), step)?;
    Ok(())
}

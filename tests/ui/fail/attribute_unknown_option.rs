use unisycl::prelude::*;

#[sycl_kernel(fastmath)]
fn step(_: Item, x: &mut u32) {
    *x = 1;
}

#[sycl_host(cuda)]
pub fn launch() {}

fn main() -> unisycl::Result<()> {
    let queue = Queue::new(&Device::select()?)?;
    queue.parallel_for(1, (&mut queue.zeroed::<u32>(1)?,), step)?;
    Ok(())
}

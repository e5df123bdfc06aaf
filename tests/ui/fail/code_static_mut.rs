use unisycl::prelude::*;

static mut SEED: u32 = 7;

#[sycl_kernel]
fn step(_: Item, x: &mut u32) {
    *x = unsafe { SEED };
}

fn main() -> unisycl::Result<()> {
    let queue = Queue::new(&Device::select()?)?;
    queue.parallel_for(1, (&mut queue.zeroed(1)?,), step)?;
    Ok(())
}

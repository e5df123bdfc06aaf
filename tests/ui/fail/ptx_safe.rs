use unisycl::prelude::*;

#[sycl_kernel]
fn step(_: Item, x: &mut u32) {
    unisycl::ptx!("brev.b32 {0}, {0};", inout(u32) *x);
}

fn main() -> unisycl::Result<()> {
    let queue = Queue::new(&Device::select()?)?;
    queue.parallel_for(1, (&mut queue.zeroed(1)?,), step)?;
    Ok(())
}

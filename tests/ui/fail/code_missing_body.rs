use unisycl::prelude::*;

#[sycl_kernel]
fn step(_: Item, x: &mut u32) {
    *x = png::BitDepth::from_u8(*x as u8).map_or(0, |depth| depth as u32);
}

fn main() -> unisycl::Result<()> {
    let queue = Queue::new(&Device::select()?)?;
    queue.parallel_for(1, (&mut queue.zeroed(1)?,), step)?;
    Ok(())
}

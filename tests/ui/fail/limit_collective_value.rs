use unisycl::prelude::*;

#[sycl_kernel]
fn step(item: NdItem, x: &mut [u8; 257]) {
    *x = item.group().broadcast(*x, 0);
}

fn main() -> unisycl::Result<()> {
    let queue = Queue::new(&Device::select()?)?;
    queue.parallel_for(NdRange::new(1, 1), (&mut queue.zeroed(1)?,), step)?;
    Ok(())
}

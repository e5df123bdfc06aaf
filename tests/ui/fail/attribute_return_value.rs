use unisycl::prelude::*;

#[sycl_kernel]
fn step(_: Item, x: &mut u32) -> u32 {
    next(*x)
}

fn next(n: u32) -> u32 {
    n + 1
}

fn main() -> unisycl::Result<()> {
    let queue = Queue::new(&Device::select()?)?;
    queue.parallel_for(1, (&mut queue.zeroed::<u32>(1)?,), step)?;
    Ok(())
}

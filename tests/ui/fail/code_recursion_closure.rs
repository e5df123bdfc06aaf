use unisycl::prelude::*;

fn count(depth: u32) -> u32 {
    (0..depth).map(|below| count(below)).sum()
}

#[sycl_kernel]
fn step(_: Item, x: &mut u32) {
    *x = count(*x);
}

fn main() -> unisycl::Result<()> {
    let queue = Queue::new(&Device::select()?)?;
    queue.parallel_for(1, (&mut queue.zeroed(1)?,), step)?;
    Ok(())
}

use unisycl::operator::Operator;
use unisycl::prelude::*;

#[sycl_kernel]
fn idle(_: Item, _total: &mut Reducer<u32, impl Operator<u32>>) {}

fn main() -> unisycl::Result<()> {
    let queue = Queue::new(&Device::select()?)?;
    let mut x = queue.zeroed(1)?;
    let modulus: &u32 = &7;
    queue.parallel_for(1, (Reduction::new(&mut x, 0, move |a, b| (a + b) % modulus),), idle)?;
    let pointer: fn(u32, u32) -> u32 = u32::max;
    queue.parallel_for(1, (Reduction::new(&mut x, 0, pointer),), idle)?;
    Ok(())
}

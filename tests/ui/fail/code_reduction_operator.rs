use unisycl::operator::Operator;
use unisycl::prelude::*;

fn gcd(a: u32, b: u32) -> u32 {
    if b == 0 { a } else { gcd(b, a % b) }
}

fn boxed(a: u32, b: u32) -> u32 {
    *Box::new(a) + b
}

#[sycl_kernel]
fn idle(_: Item, _: &mut Reducer<u32, impl Operator<u32>>) {}

#[sycl_kernel]
fn busy(_: Item, total: &mut Reducer<u32, impl Operator<u32>>) {
    total.combine(1);
}

#[sycl_host]
fn main() -> unisycl::Result<()> {
    let queue = Queue::new(&Device::select()?)?;
    let mut x = queue.zeroed(1)?;
    queue.parallel_for(1, (Reduction::new(&mut x, 0, gcd),), idle)?;
    queue.parallel_for(1, (Reduction::new(&mut x, 0, boxed),), busy)?;
    let chosen = |a: u32, b| [u32::min, u32::max][a as usize % 2](a, b);
    queue.parallel_for(1, (Reduction::new(&mut x, 0, chosen),), idle)?;
    Ok(())
}

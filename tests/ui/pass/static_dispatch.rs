//! Generic closures and `impl Trait` are direct calls.

use unisycl::prelude::*;

trait Shape {
    fn area(&self) -> u32;
}

impl Shape for u32 {
    fn area(&self) -> u32 {
        self * self
    }
}

fn squares(count: u32) -> impl Iterator<Item = impl Shape> {
    1..=count
}

fn compose(f: impl Fn(u32) -> u32, g: impl Fn(u32) -> u32) -> impl Fn(u32) -> u32 {
    move |n| g(f(n))
}

#[sycl_host]
fn map<F>(queue: &Queue, x: &mut Buffer<u32>, operation: F) -> unisycl::Result<Event>
where
    F: Fn(u32) -> u32 + Copy + Send + Sync + 'static,
{
    queue.parallel_for(x.len(), (x,), #[sycl_kernel] move |_, x| *x = operation(*x))
}

fn main() -> unisycl::Result<()> {
    let queue = Queue::new(&Device::select()?)?;
    let mut x = queue.upload(&[2, 3])?;
    let bias = 100;
    map(&queue, &mut x, |n| squares(n).map(|shape| shape.area()).sum())?;
    map(&queue, &mut x, move |n| compose(u32::isqrt, |root| root + bias)(n))?;
    assert_eq!(queue.download(&x)?, [102, 103]);
    map(&queue, &mut x, u32::next_power_of_two)?;
    assert_eq!(queue.download(&x)?, [128, 128]);
    Ok(())
}

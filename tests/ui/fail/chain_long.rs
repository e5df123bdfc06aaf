use unisycl::prelude::*;

fn a(x: u32) -> u32 { b(x) }
fn b(x: u32) -> u32 { c(x) }
fn c(x: u32) -> u32 { d(x) }
fn d(x: u32) -> u32 { e(x) }
fn e(x: u32) -> u32 { f(x) }
fn f(x: u32) -> u32 { g(x) }
fn g(x: u32) -> u32 { h(x) }
fn h(x: u32) -> u32 { i(x) }
fn i(x: u32) -> u32 { j(x) }
fn j(x: u32) -> u32 { k(x) }
fn k(x: u32) -> u32 { l(x) }
fn l(x: u32) -> u32 { m(x) }
fn m(x: u32) -> u32 { n(x) }
fn n(x: u32) -> u32 { o(x) }
fn o(x: u32) -> u32 { p(x) }
fn p(x: u32) -> u32 { *Box::new(x) }

#[sycl_kernel]
fn step(_: Item, x: &mut u32) {
    *x = a(*x);
}

fn main() -> unisycl::Result<()> {
    let queue = Queue::new(&Device::select()?)?;
    queue.parallel_for(1, (&mut queue.zeroed(1)?,), step)?;
    Ok(())
}

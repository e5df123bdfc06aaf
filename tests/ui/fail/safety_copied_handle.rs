use unisycl::operator::Sum;
use unisycl::prelude::*;

#[sycl_kernel]
fn element(_: Item, x: Option<&mut u32>) {
    let (first, second) = (x, x);
    std::mem::swap(first.unwrap(), second.unwrap());
}

#[sycl_kernel]
fn chunk(_: Item, x: &mut [u32]) {
    std::mem::swap(&mut x[0], &mut x[0]);
}

#[sycl_kernel]
fn reducer(_: Item, sum: &mut Reducer<u32, Sum>) {
    let mut copy = *sum;
    copy += 1;
}

fn main() -> unisycl::Result<()> {
    let queue = Queue::new(&Device::select()?)?;
    let mut x = queue.zeroed::<u32>(1)?;
    let handle = x.per_item();
    let _twice = (handle, handle);
    Ok(())
}

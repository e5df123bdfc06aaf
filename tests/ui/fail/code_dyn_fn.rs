use unisycl::prelude::*;

fn apply(operation: &dyn Fn(u32) -> u32, n: u32) -> u32 {
    operation(n)
}

#[sycl_kernel]
fn step(_: Item, x: &mut u32) {
    *x = apply(&|n| n + 1, *x);
}

fn main() -> unisycl::Result<()> {
    let queue = Queue::new(&Device::select()?)?;
    queue.parallel_for(1, (&mut queue.zeroed(1)?,), step)?;
    Ok(())
}

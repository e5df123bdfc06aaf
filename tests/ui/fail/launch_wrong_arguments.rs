use unisycl::prelude::*;

#[sycl_kernel]
fn clear(_: Item, x: &mut u32) {
    *x = 0;
}

fn main() -> unisycl::Result<()> {
    let queue = Queue::new(&Device::select()?)?;
    let mut x = queue.zeroed::<u32>(1)?;
    queue.parallel_for(1, (&x,), clear)?;
    queue.parallel_for(1, (1u32, &mut x), clear)?;
    queue.parallel_for([1, 1], (&mut x,), clear)?;
    Ok(())
}

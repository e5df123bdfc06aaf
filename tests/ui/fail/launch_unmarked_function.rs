use unisycl::prelude::*;

fn scale(_: Item, a: u32, x: &mut u32) {
    *x *= a;
}

fn clear(_: Item, x: &mut u32) {
    *x = 0;
}

#[sycl_host]
fn main() -> unisycl::Result<()> {
    let queue = Queue::new(&Device::select()?)?;
    let mut x = queue.zeroed::<u32>(1)?;
    queue.parallel_for(1, (2, &mut x), scale)?;
    queue.parallel_for(1, (&mut x,), clear)?;
    Ok(())
}

use unisycl::prelude::*;

#[sycl_kernel]
fn step(_: Item, x: &mut u32) {
    *x = format!("{x}").len() as u32;
    *x = x.to_string().len() as u32;
}

fn main() -> unisycl::Result<()> {
    let queue = Queue::new(&Device::select()?)?;
    queue.parallel_for(1, (&mut queue.zeroed(1)?,), step)?;
    Ok(())
}

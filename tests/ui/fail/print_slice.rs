use unisycl::prelude::*;

#[sycl_kernel]
fn show(_: Item, x: &[u32]) {
    unisycl::println!("{x:?}");
}

fn main() -> unisycl::Result<()> {
    let queue = Queue::new(&Device::select()?)?;
    queue.parallel_for(1, (&queue.zeroed(1)?,), show)?;
    Ok(())
}

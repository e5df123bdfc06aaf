use unisycl::prelude::*;

#[sycl_kernel]
fn step(_: Item, _flag: bool) {}

fn main() -> unisycl::Result<()> {
    let queue = Queue::new(&Device::select()?)?;
    queue.parallel_for(1, (true,), step)?;
    Ok(())
}

use unisycl::prelude::*;

#[sycl_kernel]
fn step(_: Item, _table: &[u32]) {}

fn main() -> unisycl::Result<()> {
    let queue = Queue::new(&Device::select()?)?;
    let table = vec![1, 2];
    queue.parallel_for(1, (&table,), step)?;
    Ok(())
}

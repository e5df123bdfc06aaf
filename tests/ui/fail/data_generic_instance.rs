use unisycl::prelude::*;

#[sycl_kernel]
fn step<T>(_: Item, _value: T) {}

fn main() -> unisycl::Result<()> {
    let queue = Queue::new(&Device::select()?)?;
    queue.parallel_for(1, (Value(true),), step)?;
    queue.parallel_for(1, (Value([(1, &2); 3]),), step)?;
    Ok(())
}

use std::any::TypeId;

use unisycl::prelude::*;

#[sycl_kernel]
fn step(_: Item, _id: TypeId) {}

fn main() -> unisycl::Result<()> {
    let queue = Queue::new(&Device::select()?)?;
    queue.parallel_for(1, (Value(TypeId::of::<u8>()),), step)?;
    Ok(())
}

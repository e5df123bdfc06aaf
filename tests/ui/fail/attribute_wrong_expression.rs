use unisycl::prelude::*;

#[sycl_kernel]
fn idle(_: Item) {}

#[sycl_host]
fn main() -> unisycl::Result<()> {
    let queue = Queue::new(&Device::select()?)?;
    queue.parallel_for(1, (), #[sycl_kernel] idle)?;
    Ok(())
}

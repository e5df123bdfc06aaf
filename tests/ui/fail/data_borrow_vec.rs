use unisycl::prelude::*;

#[sycl_host]
fn main() -> unisycl::Result<()> {
    let queue = Queue::new(&Device::select()?)?;
    let mut x = queue.zeroed::<u32>(1)?;
    let table = vec![1, 2];
    queue.parallel_for(1, (&mut x,), #[sycl_kernel] |_, x| *x = table[0])?;
    Ok(())
}

use unisycl::prelude::*;

#[sycl_host]
fn main() -> unisycl::Result<()> {
    let queue = Queue::new(&Device::select()?)?;
    let mut x = queue.zeroed::<u32>(1)?;
    let bias = 1;
    queue.parallel_for(1, (&mut x,), #[sycl_kernel] async move |_, x| *x += bias)?;
    queue.parallel_for(1, (&mut x,), #[sycl_kernel] |_, x| -> u32 { *x })?;
    queue.parallel_for(1, (), #[sycl_kernel] || {})?;
    queue.parallel_for(1, (), #[sycl_kernel] #[sycl_kernel] |_| {})?;
    Ok(())
}

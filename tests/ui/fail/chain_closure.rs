use unisycl::prelude::*;

#[sycl_host]
fn main() -> unisycl::Result<()> {
    let queue = Queue::new(&Device::select()?)?;
    let mut x = queue.zeroed::<u32>(1)?;
    let boxed = |n: u32| *Box::new(n);
    queue.parallel_for(1, (&mut x,), #[sycl_kernel] move |_, x| *x = boxed(*x))?;
    Ok(())
}

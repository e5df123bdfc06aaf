use unisycl::prelude::*;

#[sycl_host]
fn main() -> unisycl::Result<()> {
    let queue = Queue::new(&Device::select()?)?;
    let mut x = queue.zeroed::<u32>(1)?;
    queue.parallel_for(1, (2, &mut x), |_, a, x| *x *= a)?;
    queue.single_task((2, &mut x), |_, a, x| *x *= a)?;
    Ok(())
}

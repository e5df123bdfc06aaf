use unisycl::prelude::*;

#[sycl_host]
fn main() -> unisycl::Result<()> {
    let queue = Queue::new(&Device::select()?)?;
    let mut x = queue.zeroed::<u32>(1)?;
    let table = &[1, 2];
    let look_up = move |index: u32| table[index as usize];
    queue.parallel_for(1, (&mut x,), #[sycl_kernel] move |_, x| *x = look_up(*x))?;
    Ok(())
}

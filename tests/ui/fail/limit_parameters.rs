use unisycl::prelude::*;

#[sycl_host]
fn main() -> unisycl::Result<()> {
    let queue = Queue::new(&Device::select()?)?;
    let table = [1u32; 2048];
    queue.parallel_for(1, (&mut queue.zeroed(1)?,), #[sycl_kernel] move |item, x| {
        *x = table[item.id()];
    })?;
    Ok(())
}

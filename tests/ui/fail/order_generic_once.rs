use unisycl::prelude::*;

#[sycl_kernel]
fn rebox<T: Copy>(_: Item, x: &mut T) {
    *x = *Box::new(*x);
}

fn main() -> unisycl::Result<()> {
    let queue = Queue::new(&Device::select()?)?;
    queue.parallel_for(1, (&mut queue.zeroed::<u32>(1)?,), rebox)?;
    queue.parallel_for(1, (&mut queue.zeroed::<f32>(1)?,), rebox)?;
    queue.parallel_for(2, (&mut queue.zeroed::<f32>(2)?,), rebox)?;
    Ok(())
}

use unisycl::prelude::*;

#[sycl_kernel]
fn step(_: Item, name: &mut Option<&'static str>) {
    *name = Some("device");
}

fn main() -> unisycl::Result<()> {
    let queue = Queue::new(&Device::select()?)?;
    queue.parallel_for(1, (&mut queue.filled(1, None)?,), step)?;
    Ok(())
}

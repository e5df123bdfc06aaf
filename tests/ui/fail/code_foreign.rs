use unisycl::prelude::*;

unsafe extern "C" {
    safe fn rand() -> i32;
    safe static daylight: i32;
}

#[sycl_kernel]
fn step(_: Item, x: &mut u32) {
    *x = rand() as u32;
    *x += daylight as u32;
}

fn main() -> unisycl::Result<()> {
    let queue = Queue::new(&Device::select()?)?;
    queue.parallel_for(1, (&mut queue.zeroed(1)?,), step)?;
    Ok(())
}

use std::thread;
use std::time::Duration;

use unisycl::prelude::*;

#[sycl_kernel]
fn step(_: Item, x: &mut u32) {
    thread::spawn(|| {});
    thread::sleep(Duration::from_secs(u64::from(*x)));
}

fn main() -> unisycl::Result<()> {
    let queue = Queue::new(&Device::select()?)?;
    queue.parallel_for(1, (&mut queue.zeroed(1)?,), step)?;
    Ok(())
}

use std::sync::Mutex;

use unisycl::prelude::*;

static KEPT: Mutex<Option<&mut u32>> = Mutex::new(None);

#[sycl_host]
fn main() -> unisycl::Result<()> {
    let queue = Queue::new(&Device::select()?)?;
    let mut x = queue.zeroed::<u32>(1)?;
    let mut out = queue.filled(1, None::<&u32>)?;
    queue.parallel_for(1, (&x, &mut out), #[sycl_kernel] |_, x, out| *out = x.first())?;
    queue.parallel_for(1, (&mut x,), #[sycl_kernel] |_, x| *KEPT.lock().unwrap() = Some(x))?;
    Ok(())
}

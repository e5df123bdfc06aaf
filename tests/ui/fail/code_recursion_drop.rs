use unisycl::prelude::*;

struct Countdown(u32);

impl Drop for Countdown {
    fn drop(&mut self) {
        if self.0 > 0 {
            let _next = Countdown(self.0 - 1);
        }
    }
}

#[sycl_kernel]
fn step(_: Item, x: &mut u32) {
    let _countdown = Countdown(*x);
}

fn main() -> unisycl::Result<()> {
    let queue = Queue::new(&Device::select()?)?;
    queue.parallel_for(1, (&mut queue.zeroed(1)?,), step)?;
    Ok(())
}

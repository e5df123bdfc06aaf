use unisycl::prelude::*;

struct Brush(u32);

impl Brush {
    #[sycl_kernel]
    fn paint(&self, _: Item, x: &mut u32) {
        *x = self.0;
    }
}

fn main() -> unisycl::Result<()> {
    let queue = Queue::new(&Device::select()?)?;
    queue.parallel_for(1, (&mut queue.zeroed::<u32>(1)?,), Brush::paint)?;
    Ok(())
}

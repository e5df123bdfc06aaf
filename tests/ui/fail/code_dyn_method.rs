use unisycl::prelude::*;

trait Shape {
    fn area(&self) -> u32;
}

impl Shape for u32 {
    fn area(&self) -> u32 {
        self * self
    }
}

fn measure(shape: &dyn Shape) -> u32 {
    shape.area()
}

#[sycl_kernel]
fn step(_: Item, x: &mut u32) {
    *x = measure(x);
}

fn main() -> unisycl::Result<()> {
    let queue = Queue::new(&Device::select()?)?;
    queue.parallel_for(1, (&mut queue.zeroed(1)?,), step)?;
    Ok(())
}

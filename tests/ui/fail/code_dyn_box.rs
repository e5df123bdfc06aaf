use unisycl::prelude::*;

trait Shape {
    fn area(&self) -> u32;
}

impl Shape for u32 {
    fn area(&self) -> u32 {
        self * self
    }
}

#[sycl_kernel]
fn step(_: Item, x: &mut u32) {
    let shape: Box<dyn Shape> = Box::new(*x);
    *x = shape.area();
}

fn main() -> unisycl::Result<()> {
    let queue = Queue::new(&Device::select()?)?;
    queue.parallel_for(1, (&mut queue.zeroed(1)?,), step)?;
    Ok(())
}

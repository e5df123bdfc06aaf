use unisycl::prelude::*;

trait Shape {
    fn area(&self) -> u32;
}

impl Shape for u32 {
    fn area(&self) -> u32 {
        self * self
    }
}

#[sycl_host]
fn main() -> unisycl::Result<()> {
    let queue = Queue::new(&Device::select()?)?;
    let mut x = queue.zeroed::<u32>(1)?;
    let shape: &(dyn Shape + Sync) = &3;
    queue.parallel_for(1, (&mut x,), #[sycl_kernel] move |_, x| *x = shape.area())?;
    Ok(())
}

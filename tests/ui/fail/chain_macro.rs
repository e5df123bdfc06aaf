use unisycl::prelude::*;

macro_rules! boxed {
    ($value:expr) => {
        *Box::new($value)
    };
}

#[sycl_kernel]
fn step(_: Item, x: &mut u32) {
    *x = boxed!(*x);
}

fn main() -> unisycl::Result<()> {
    let queue = Queue::new(&Device::select()?)?;
    queue.parallel_for(1, (&mut queue.zeroed(1)?,), step)?;
    Ok(())
}

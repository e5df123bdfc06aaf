use unisycl::prelude::*;

mod scene {
    pub struct Ray(u32);

    impl Ray {
        fn bounce(&self) -> u32 {
            *Box::new(self.0)
        }
    }

    pub fn trace(depth: u32) -> u32 {
        (0..depth).map(Ray).map(|ray| ray.bounce()).sum()
    }
}

#[sycl_kernel]
fn shade(_: Item, x: &mut u32) {
    *x = scene::trace(*x);
}

fn main() -> unisycl::Result<()> {
    let queue = Queue::new(&Device::select()?)?;
    queue.parallel_for(1, (&mut queue.zeroed(1)?,), shade)?;
    Ok(())
}

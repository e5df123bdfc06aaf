use unisycl::prelude::*;

struct Settings {
    scale: u32,
}

#[sycl_host]
fn step(queue: &Queue, table: &Buffer<u32>, list: &[u32], settings: &Settings) -> unisycl::Result<()> {
    let mut x = queue.zeroed::<u32>(table.len())?;
    queue.parallel_for(1, (&mut x,), #[sycl_kernel] move |item, x| *x = table[item.id()])?;
    queue.parallel_for(1, (&mut x,), #[sycl_kernel] move |_, x| *x = list[0] * settings.scale)?;
    Ok(())
}

fn main() -> unisycl::Result<()> {
    let queue = Queue::new(&Device::select()?)?;
    step(&queue, &queue.zeroed(1)?, &[1], &Settings { scale: 2 })
}

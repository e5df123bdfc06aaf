use unisycl::prelude::*;

#[derive(Clone, Copy)]
struct Config {
    scale: u32,
    table: &'static [u32],
}

#[sycl_host]
fn main() -> unisycl::Result<()> {
    let queue = Queue::new(&Device::select()?)?;
    let mut x = queue.zeroed::<u32>(1)?;
    let cfg = Config { scale: 2, table: &[1, 2] };
    queue.parallel_for(1, (&mut x,), #[sycl_kernel] move |_, x| *x = cfg.scale * cfg.table[0])?;
    Ok(())
}

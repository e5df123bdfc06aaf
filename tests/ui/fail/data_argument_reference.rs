use unisycl::prelude::*;

#[derive(Clone, Copy)]
struct Config {
    scale: u32,
    table: &'static [u32],
}

#[sycl_kernel]
fn step(_: Item, cfg: Config, x: &mut u32) {
    *x = cfg.scale * cfg.table[0];
}

fn main() -> unisycl::Result<()> {
    let queue = Queue::new(&Device::select()?)?;
    let cfg = Config { scale: 2, table: &[1, 2] };
    queue.parallel_for(1, (Value(cfg), &mut queue.zeroed(1)?), step)?;
    Ok(())
}

use unisycl::prelude::*;

#[sycl_kernel]
fn step(_: Item, x: &mut u32) {
    let operations: [fn(u32) -> u32; 2] = [u32::swap_bytes, u32::reverse_bits];
    let operation = operations[*x as usize];
    *x = operation(*x);
}

fn main() -> unisycl::Result<()> {
    let queue = Queue::new(&Device::select()?)?;
    queue.parallel_for(1, (&mut queue.zeroed(1)?,), step)?;
    Ok(())
}

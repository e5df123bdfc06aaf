use unisycl::prelude::*;

#[sycl_kernel]
fn step(_: Item, x: &mut u32) {
    unsafe {
        unisycl::ptx!("brev.b32 {0}, {0};", both(u32) *x);
        unisycl::ptx!("mov.b32 {0}, {1};", out(u32) *x, in(u8) 1);
        unisycl::ptx!("mov.b32 {0}, {1};", out(u32) *x);
        unisycl::ptx!("{ .reg .b32 t; }");
        unisycl::ptx!("// é");
    }
    *x = 0;
}

fn main() -> unisycl::Result<()> {
    let queue = Queue::new(&Device::select()?)?;
    queue.parallel_for(1, (&mut queue.zeroed(1)?,), step)?;
    Ok(())
}

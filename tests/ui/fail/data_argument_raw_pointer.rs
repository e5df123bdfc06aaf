use unisycl::prelude::*;

#[derive(Clone, Copy)]
struct Handle(*mut u32);

unsafe impl Send for Handle {}
unsafe impl Sync for Handle {}

#[sycl_kernel]
fn step(_: Item, handle: Handle) {
    unsafe { *handle.0 = 1 };
}

fn main() -> unisycl::Result<()> {
    let queue = Queue::new(&Device::select()?)?;
    queue.parallel_for(1, (Value(Handle(std::ptr::null_mut())),), step)?;
    Ok(())
}

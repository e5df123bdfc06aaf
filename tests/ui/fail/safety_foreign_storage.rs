use unisycl::Storage;
use unisycl::prelude::*;

#[derive(Clone, Copy)]
struct Byte(u8);

impl Storage<Byte> for Buffer<bool> {}

fn main() -> unisycl::Result<()> {
    let queue = Queue::new(&Device::select()?)?;
    queue.fill_async(&mut queue.filled(4, true)?, Byte(7))?;
    Ok(())
}

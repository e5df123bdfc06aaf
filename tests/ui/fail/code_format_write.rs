use std::fmt::{self, Write};

use unisycl::prelude::*;

struct Counter<'a>(&'a mut u32);

impl Write for Counter<'_> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        *self.0 += text.len() as u32;
        Ok(())
    }
}

#[sycl_kernel]
fn step(_: Item, x: &mut u32) {
    _ = write!(Counter(x), "{}", 1.5);
}

fn main() -> unisycl::Result<()> {
    let queue = Queue::new(&Device::select()?)?;
    queue.parallel_for(1, (&mut queue.zeroed(1)?,), step)?;
    Ok(())
}

//! Values with `Drop` are dropped in a kernel as they are on the host.

use std::cell::Cell;

use unisycl::prelude::*;

struct Digit<'a>(&'a Cell<u32>, u32);

impl Drop for Digit<'_> {
    fn drop(&mut self) {
        self.0.set(10 * self.0.get() + self.1);
    }
}

#[sycl_kernel]
fn record(item: Item, order: &mut u32) {
    let order = Cell::from_mut(order);
    let _last = Digit(order, 4);
    let _pair = [Digit(order, 2), Digit(order, 3)];
    drop((item.id() == 1).then(|| Digit(order, 1)));
}

fn main() -> unisycl::Result<()> {
    let queue = Queue::new(&Device::select()?)?;
    let mut order = queue.zeroed(2)?;
    queue.parallel_for(2, (&mut order,), record)?;
    assert_eq!(queue.download(&order)?, [234, 1234]);
    Ok(())
}

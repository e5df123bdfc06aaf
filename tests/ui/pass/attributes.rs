//! Every form that the attributes accept, and none of them gives a warning.

#![deny(warnings)]

use unisycl::prelude::*;

type Cell = Item<2>;

struct Brush(u32);

impl Brush {
    #[sycl_kernel(fast_math)]
    fn clear(_: Item, x: &mut u32) -> () {
        *x = 0;
    }

    #[sycl_host]
    fn paint(&self, queue: &Queue, x: &mut Buffer<u32>) -> unisycl::Result<Event> {
        let colour = self.0;
        queue.parallel_for(x.len(), (x,), #[sycl_kernel(fp_contract)] move |_: Item, x: &mut u32| {
            *x += colour
        })
    }
}

#[unisycl::sycl_kernel()]
fn diagonal(cell: Cell, [mut weight, _]: [u32; 2], x: &mut u32) {
    let [row, column] = cell.id();
    if row != column {
        return;
    }
    weight *= 2;
    *x += weight;
}

#[sycl_host]
fn main() -> unisycl::Result<()> {
    let queue = Queue::new(&Device::select()?)?;
    let mut x = queue.filled(4, 9)?;
    queue.parallel_for(4, (&mut x,), Brush::clear)?;
    Brush(1).paint(&queue, &mut x)?;
    queue.parallel_for([2, 2], ([5, 0], &mut x), diagonal)?;
    assert!(queue.parallel_for(4, (1u32, &mut x), #[sycl_kernel] |_, mut a, x| {
        a += 1;
        *x *= a;
    }).is_ok());
    assert_eq!(queue.download(&x)?, [22, 2, 2, 22]);
    Ok(())
}

//! What rustc works out while it compiles is not device code.

use unisycl::prelude::*;

trait Mode {
    const TRACES: bool;
}

struct Quiet;

impl Mode for Quiet {
    const TRACES: bool = false;
}

const fn fibonacci(n: u32) -> u32 {
    if n < 2 { n } else { fibonacci(n - 1) + fibonacci(n - 2) }
}

static TABLE: [&[u32]; 2] = [&[fibonacci(5)], &[fibonacci(6), fibonacci(7)]];
const NEXT: fn(u32) -> u32 = |n| n + 1;

fn double<const TRACE: bool>(n: u32) -> u32 {
    if TRACE {
        println!("{:?}", vec![n]);
    }
    2 * n
}

#[sycl_kernel]
fn step<M: Mode, const DEPTH: u32>(item: Item, x: &mut u32) {
    if M::TRACES || DEPTH > 1 {
        *x = fibonacci(*x);
    }
    match DEPTH {
        1 => *x += double::<false>(NEXT(TABLE[item.id()][0])) + const { fibonacci(10) },
        _ => *x = *Box::new(0),
    }
}

fn main() -> unisycl::Result<()> {
    let queue = Queue::new(&Device::select()?)?;
    let mut x = queue.zeroed(2)?;
    queue.parallel_for(2, (&mut x,), step::<Quiet, 1>)?;
    assert_eq!(queue.download(&x)?, [67, 73]);
    Ok(())
}

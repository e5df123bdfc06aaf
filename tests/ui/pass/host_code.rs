//! Host code may do all that a kernel may not, beside one and with the same helpers.

use std::cell::Cell;
use std::fmt::Display;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Instant;

use unisycl::prelude::*;

static CALLS: AtomicU32 = AtomicU32::new(0);
static mut SEED: u32 = 1;
thread_local!(static DEPTH: Cell<u32> = const { Cell::new(2) });

unsafe extern "C" {
    safe fn abs(n: i32) -> i32;
}

fn triple(n: u32) -> u32 {
    3 * n
}

fn factorial(n: u32) -> u32 {
    CALLS.fetch_add(1, Ordering::Relaxed);
    if n == 0 { 1 } else { n * factorial(n - 1) }
}

#[sycl_host]
fn main() -> unisycl::Result<()> {
    let start = Instant::now();
    let pointer: fn(u32) -> u32 = triple;
    let shown: Box<dyn Display> = Box::new(pointer(factorial(3)));
    let inputs = Mutex::new(vec![format!("{shown}").parse().unwrap(), unsafe { SEED }]);
    std::thread::scope(|scope| {
        scope.spawn(|| inputs.lock().unwrap().push(DEPTH.get()));
    });
    let mut inputs = inputs.into_inner().unwrap();
    inputs.push(std::panic::catch_unwind(|| abs(-4) as u32).unwrap());
    unsafe { std::arch::asm!("inc {0:e}", inout(reg) inputs[3]) };

    let queue = Queue::new(&Device::select()?)?;
    let mut x = queue.upload(&inputs)?;
    queue.parallel_for(4, (&mut x,), #[sycl_kernel] |_, x| *x = triple(*x))?;
    assert_eq!(queue.download(&x)?, [54, 3, 6, 15]);
    assert_eq!(CALLS.load(Ordering::Relaxed), 4);
    assert!(start <= Instant::now());
    Ok(())
}

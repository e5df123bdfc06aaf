//! A name that was a reference's may be a value's by the time that a kernel captures it.

use unisycl::prelude::*;

#[derive(Clone, Copy)]
struct Pair {
    field: [u32; 1],
}

#[sycl_host]
fn sum(a: &[u32; 1], b: &[u32; 1], c: &[u32; 1], d: &[u32; 1], field: &[u32; 1]) -> unisycl::Result<u32> {
    let queue = Queue::new(&Device::select()?)?;
    let mut x = queue.zeroed::<u32>(1)?;
    let (a, pair) = (*a, Pair { field: *field });
    for (_, &b) in [b].into_iter().enumerate() {
        queue.parallel_for(1, (&mut x,), #[sycl_kernel] move |_, x| *x += a[0] + b[0] + pair.field[0])?;
    }
    if let Some(&c) = Some(c) {
        queue.parallel_for(1, (*d, &mut x), #[sycl_kernel] move |_, d, x| *x += c[0] + d[0])?;
    }
    Ok(queue.download(&x)?[0])
}

fn main() {
    assert_eq!(sum(&[1], &[2], &[4], &[8], &[16]).unwrap(), 31);
}

//! The naive matrix product, with bounds checks and without, for `scripts/compare-cuda` to compare.

use unisycl::prelude::*;

#[sycl_kernel(fp_contract)]
fn checked(item: Item<2>, k: usize, a: &[f32], b: &[f32], c: &mut f32) {
    let ([i, j], [_, n]) = (item.id(), item.range());
    let mut sum = 0.0;
    for p in 0..k {
        sum += a[i * k + p] * b[p * n + j];
    }
    *c = sum;
}

#[sycl_kernel(fp_contract)]
fn unchecked(item: Item<2>, k: usize, a: &[f32], b: &[f32], c: &mut f32) {
    let ([i, j], [_, n]) = (item.id(), item.range());
    let mut sum = 0.0;
    for p in 0..k {
        // SAFETY: `main` passes matrices of these sizes.
        sum += unsafe { a.get_unchecked(i * k + p) * b.get_unchecked(p * n + j) };
    }
    *c = sum;
}

fn main() -> unisycl::Result<()> {
    const N: usize = 67;
    let queue = Queue::new(&Device::select()?)?;
    let matrix = queue.upload(&Vec::from_iter((0..N * N).map(|i| (i % 13) as f32)))?;
    let (mut first, mut second) = (queue.zeroed(N * N)?, queue.zeroed(N * N)?);
    queue.parallel_for([N, N], (N, &matrix, &matrix, &mut first), checked)?;
    queue.parallel_for([N, N], (N, &matrix, &matrix, &mut second), unchecked)?;
    assert_eq!(queue.download(&first)?, queue.download(&second)?);
    Ok(())
}

//! `a = b + 2.5 c`, in `f64`.

use unisycl::Result;
use unisycl::prelude::*;

use crate::input::uniform;
use crate::workload::{Problem, is_off};

const ALPHA: f64 = 2.5;

#[sycl_kernel(fp_contract)]
fn triad(item: Item, alpha: f64, b: &[f64], c: &[f64], a: &mut f64) {
    *a = b[item.id()] + alpha * c[item.id()];
}

pub(super) struct Data {
    b: Buffer<f64>,
    c: Buffer<f64>,
    a: Buffer<f64>,
}

impl Data {
    pub(super) fn new(queue: &Queue, n: usize) -> Result<Self> {
        let input = |buffer| queue.upload(&Vec::from_iter((0..n).map(|i| uniform(i, buffer))));
        Ok(Self {
            b: input(0)?,
            c: input(1)?,
            a: queue.zeroed(n)?,
        })
    }
}

impl Problem for Data {
    fn launch(&mut self, queue: &Queue) -> Result<Event> {
        queue.parallel_for(self.b.len(), (ALPHA, &self.b, &self.c, &mut self.a), triad)
    }

    fn errors(&self, queue: &Queue) -> Result<usize> {
        let a = queue.download(&self.a)?;
        let want = |i| uniform(i, 0) + ALPHA * uniform(i, 1);
        Ok((0..a.len())
            .filter(|&i| is_off(a[i], want(i), 1e-15))
            .count())
    }
}

//! `C = A B`, through two tiles in local memory.

use unisycl::Result;
use unisycl::prelude::*;

use crate::input::floats;
use crate::workload::{Problem, is_off};

const TILE: usize = 16;

type Tile = [[f32; TILE]; TILE];

#[sycl_kernel(work_group_size = [TILE, TILE], fp_contract)]
fn sgemm(
    item: NdItem<2>,
    a: View<f32, 2>,
    b: View<f32, 2>,
    a_tile: &Shared<Tile>,
    b_tile: &Shared<Tile>,
    c: Option<&mut f32>,
) {
    let [ty, tx] = item.local_id();
    let [row, column] = item.global_id();
    let mut sum = 0.0;
    for k in (0..a.shape()[1]).step_by(TILE) {
        a_tile[ty][tx].set(a.get([row, k + tx]).copied().unwrap_or(0.0));
        b_tile[ty][tx].set(b.get([k + ty, column]).copied().unwrap_or(0.0));
        item.barrier();
        for j in 0..TILE {
            sum += a_tile[ty][j].get() * b_tile[j][tx].get();
        }
        item.barrier();
    }
    if let Some(c) = c {
        *c = sum;
    }
}

pub(super) struct Data {
    n: usize,
    a: Buffer<f32>,
    b: Buffer<f32>,
    c: Buffer<f32>,
}

impl Data {
    pub(super) fn new(queue: &Queue, n: usize) -> Result<Self> {
        Ok(Self {
            n,
            a: queue.upload(&floats(n * n, 0))?,
            b: queue.upload(&floats(n * n, 1))?,
            c: queue.zeroed(n * n)?,
        })
    }
}

impl Problem for Data {
    fn launch(&mut self, queue: &Queue) -> Result<Event> {
        let shape = [self.n; 2];
        let (a, b, c) = (
            self.a.view(shape)?,
            self.b.view(shape)?,
            self.c.view_mut(shape)?,
        );
        let range = NdRange::padded(shape, [TILE; 2]);
        queue.parallel_for(
            range,
            (a, b, Local::new(), Local::new(), c.per_item()),
            sgemm,
        )
    }

    fn errors(&self, queue: &Queue) -> Result<usize> {
        let (n, c) = (self.n, queue.download(&self.c)?);
        let (a, b) = (floats(n * n, 0), floats(n * n, 1));
        let is_wrong = |&i: &usize| {
            let product = |k| f64::from(a[i / n * n + k]) * f64::from(b[k * n + i % n]);
            let want: f64 = (0..n).map(product).sum();
            is_off(c[i], want, 2e-5 * want)
        };
        Ok((0..n * n)
            .step_by(if n > 1024 { 1021 } else { 1 })
            .filter(is_wrong)
            .count())
    }
}

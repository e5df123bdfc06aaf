//! The kernels of `bench/peers/kernels.cu`, with the inputs and shapes of the benchmarks.

use crate::support::{Buffer, Kernel, arguments};

pub(crate) const PTX: &str = include_str!("../../tests/fixtures/kernels.ptx");

/// A launch whose buffers are on the device.
pub(crate) struct Workload {
    grid: [u32; 2],
    block: [u32; 2],
    arguments: Vec<u8>,
}

impl Workload {
    /// `n` is a length, or the side of a square.
    pub(crate) fn new(name: &str, n: u32) -> Option<Self> {
        let (len, wide) = (n as usize, u64::from(n));
        let area = len * len;
        let line = |tile| ([n.div_ceil(tile), 1], [256, 1]);
        let square = |tile: [u32; 2], block| (tile.map(|side| n.div_ceil(side)), block);
        let unit = |len, buffer| floats(len, buffer, 0.0, 1.0);
        let doubles = |buffer| upload((0..len).map(|i| uniform(i, buffer)));

        let ((grid, block), arguments) = match name {
            "saxpy" => (
                line(256),
                arguments![unit(len, 0), unit(len, 1), wide, 2.5f32],
            ),
            "triad" => (
                line(256),
                arguments![doubles(0), doubles(1), zeros(2 * len), wide, 2.5f64],
            ),
            "dot" => (
                line(4096),
                arguments![unit(len, 0), unit(len, 1), zeros(len.div_ceil(4096)), wide],
            ),
            "transpose" => (
                square([32, 32], [32, 8]),
                arguments![unit(area, 0), zeros(area), n, n],
            ),
            "sgemm" => (
                square([16, 16], [16, 16]),
                arguments![unit(area, 0), unit(area, 1), zeros(area), n, n, n],
            ),
            "stencil" => (
                square([32, 8], [32, 8]),
                arguments![unit(area, 0), zeros(area), n, n],
            ),
            "nbody" => (
                line(256),
                arguments![unit(4 * len, 0), zeros(4 * len), n, 0.01f32],
            ),
            "histogram" => (
                line(256 * 64),
                arguments![upload((0..len).map(|i| hash(i, 0))), zeros(256), wide],
            ),
            "mandelbrot" => (
                square([16, 16], [16, 16]),
                arguments![zeros(area), n, n, 3.0 / n as f32, 256u32],
            ),
            "black_scholes" => {
                let (spot, strike) = (floats(len, 0, 5.0, 30.0), floats(len, 1, 1.0, 100.0));
                let (years, call, put) = (floats(len, 2, 0.25, 10.0), zeros(len), zeros(len));
                (
                    line(256),
                    arguments![spot, strike, years, call, put, wide, 0.02f32, 0.3f32],
                )
            }
            "empty" => (([n, 1], [1, 1]), Vec::new()),
            _ => return None,
        };
        Some(Self {
            grid,
            block,
            arguments,
        })
    }

    pub(crate) fn run(&self, kernel: Kernel) {
        kernel.run(self.grid, self.block, &self.arguments);
    }
}

/// The bits of an element of the buffer with a number.
fn hash(index: usize, buffer: u32) -> u32 {
    let seed = (index as u32).wrapping_add(0x9E37_79B9u32.wrapping_mul(buffer + 1));
    let mixed = (seed ^ seed >> 16).wrapping_mul(0x85EB_CA6B);
    let mixed = (mixed ^ mixed >> 13).wrapping_mul(0xC2B2_AE35);
    mixed ^ mixed >> 16
}

fn uniform(index: usize, buffer: u32) -> f64 {
    f64::from(hash(index, buffer) >> 8) / f64::from(1 << 24)
}

fn floats(len: usize, buffer: u32, low: f64, high: f64) -> u64 {
    upload((0..len).map(|i| (low + (high - low) * uniform(i, buffer)) as f32))
}

fn zeros(words: usize) -> u64 {
    Buffer::of(&vec![0u32; words]).address
}

fn upload<T: bytemuck::Pod>(values: impl Iterator<Item = T>) -> u64 {
    Buffer::of(&Vec::from_iter(values)).address
}

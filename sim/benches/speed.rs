//! How many thread-instructions the simulator executes in a second, on one core.

#[expect(dead_code, unused_imports, reason = "the tests use more of it")]
#[path = "../tests/driver/support.rs"]
mod support;

use std::time::Duration;

use rustix::time::{ClockId, clock_gettime};
use support::*;

const RUNS: u32 = 7;

fn main() {
    enter(0);
    let n = 1u32 << 20;
    let values = Vec::from_iter((0..n).map(|i| 0.5 + (i % 1021) as f32 / 1021.0));
    let [a, b, c, d] = [(); 4].map(|()| Buffer::of(&values).address);
    let wide = u64::from(n);

    println!(
        "{:<14} {:>12} {:>18}",
        "kernel", "instructions", "millions a second"
    );
    for (name, grid, block, arguments) in [
        (
            c"saxpy",
            [n / 256, 1],
            [256, 1],
            arguments![a, c, wide, 2.5f32],
        ),
        (c"dot", [n / 4096, 1], [256, 1], arguments![a, b, c, wide]),
        (
            c"sgemm",
            [10, 10],
            [16, 16],
            arguments![a, b, c, 160u32, 160u32, 160u32],
        ),
        (
            c"nbody",
            [4, 1],
            [256, 1],
            arguments![a, c, 1024u32, 0.01f32],
        ),
        (
            c"histogram",
            [n / 16384, 1],
            [256, 1],
            arguments![a, c, wide],
        ),
        (
            c"mandelbrot",
            [16, 16],
            [16, 16],
            arguments![c, 256u32, 256u32, 3.0f32 / 256.0, 256u32],
        ),
        (
            c"black_scholes",
            [512, 1],
            [256, 1],
            arguments![a, b, a, c, d, 1u64 << 17, 0.02f32, 0.3f32],
        ),
    ] {
        let kernel = Kernel::new(include_str!("../tests/fixtures/kernels.ptx"), name);
        let mut best = Duration::MAX;
        for _ in 0..RUNS {
            let start = processor_time();
            kernel.run(grid, block, &arguments);
            best = best.min(processor_time() - start);
        }
        let instructions = kernel.instructions() / u64::from(RUNS);
        let rate = instructions as f64 / best.as_secs_f64() / 1e6;
        println!(
            "{:<14} {instructions:>12} {rate:>18.0}",
            name.to_string_lossy()
        );
    }
}

/// Unlike the wall clock, this does not count the time that other programs take.
fn processor_time() -> Duration {
    clock_gettime(ClockId::ProcessCPUTime)
        .try_into()
        .expect("the time is positive")
}

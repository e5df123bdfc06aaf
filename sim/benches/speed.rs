//! How many thread-instructions the simulator executes in a second, on one core.

#[expect(dead_code, unused_imports, reason = "the tests use more of it")]
#[path = "../tests/driver/support.rs"]
mod support;
mod workloads;

use std::ffi::CString;
use std::time::Duration;

use rustix::time::{ClockId, clock_gettime};
use support::*;
use workloads::{PTX, Workload};

const RUNS: u64 = 7;

fn main() {
    enter(0);
    println!("millions of thread-instructions a second");
    println!("{:<14} {:>8} {:>8}", "kernel", "plain", "checked");
    for (name, n) in [
        ("saxpy", 1 << 20),
        ("dot", 1 << 20),
        ("sgemm", 160),
        ("nbody", 1024),
        ("histogram", 1 << 20),
        ("mandelbrot", 256),
        ("black_scholes", 1 << 17),
    ] {
        let workload = Workload::new(name, n).expect("the workload exists");
        let [plain, checked] = [c"off", c"fail"].map(|checks| {
            assert_eq!(set_checks(checks), CUDA_SUCCESS);
            rate(&workload, name) / 1e6
        });
        println!("{name:<14} {plain:>8.0} {checked:>8.0}");
    }
}

fn rate(workload: &Workload, name: &str) -> f64 {
    let kernel = Kernel::new(PTX, &CString::new(name).expect("the name has no NUL"));
    let mut best = Duration::MAX;
    for _ in 0..RUNS {
        let start = processor_time();
        workload.run(kernel);
        best = best.min(processor_time() - start);
    }
    (kernel.instructions() / RUNS) as f64 / best.as_secs_f64()
}

/// Unlike the wall clock, this does not count the time that other programs take.
fn processor_time() -> Duration {
    clock_gettime(ClockId::ProcessCPUTime)
        .try_into()
        .expect("the time is positive")
}

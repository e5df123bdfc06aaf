//! The workloads. Each file has a kernel, its data, and a check against the host in `f64`.

mod black_scholes;
mod dot;
mod empty;
mod histogram;
mod mandelbrot;
mod nbody;
mod saxpy;
mod sgemm;
mod stencil;
mod transpose;
mod triad;

use crate::workload::Workload;

macro_rules! workloads {
    ($($name:ident: $cpu_n:expr, $gpu_n:expr, $runs:expr;)*) => {
        pub(crate) const ALL: &[Workload] = &[$(Workload {
            name: stringify!($name),
            cpu_n: $cpu_n,
            gpu_n: $gpu_n,
            runs: $runs,
            prepare: |queue, n| Ok(Box::new($name::Data::new(queue, n)?)),
        }),*];
    };
}

// The size on a CPU, the size on a GPU, and the number of timed launches.
workloads! {
    saxpy: 1 << 25, 1 << 26, 21;
    triad: 1 << 24, 1 << 26, 21;
    dot: 1 << 24, 1 << 26, 21;
    transpose: 2048, 8192, 21;
    sgemm: 512, 4096, 21;
    stencil: 3072, 8192, 21;
    nbody: 4096, 1 << 17, 21;
    histogram: 1 << 22, 1 << 26, 21;
    mandelbrot: 768, 8192, 21;
    black_scholes: 1 << 21, 1 << 25, 21;
    empty: 1, 1, 1001;
}

#[cfg(test)]
mod tests {
    use unisycl::{Queue, Result};
    use unisycl_test_support::{child, embedded_ptx, load_simulator, on_every_device};

    on_every_device!(every_workload_is_right_at_sizes_that_no_group_divides);

    fn every_workload_is_right_at_sizes_that_no_group_divides(queue: &Queue) -> Result<()> {
        for workload in super::ALL {
            let large = match workload.name {
                "transpose" | "sgemm" | "stencil" | "mandelbrot" => 37,
                "nbody" => 301,
                _ => 17_001,
            };
            for n in [1, 3, large] {
                let mut problem = (workload.prepare)(queue, n)?;
                problem.launch(queue)?;
                assert_eq!(problem.errors(queue)?, 0, "{} {n}", workload.name);
            }
        }
        Ok(())
    }

    #[test]
    fn the_simulator_finds_no_race_in_any_workload() {
        let settings = [("UNISYCL_SIM_CHECKS", "fail"), ("UNISYCL_SIM_SEED", "1")];
        for settings in [&settings[..1], &settings] {
            let transcript = child::run(settings, || {
                load_simulator();
                let queue = Queue::new(&unisycl::Device::named("cuda").unwrap()).unwrap();
                every_workload_is_right_at_sizes_that_no_group_divides(&queue).unwrap();
            });
            assert_eq!(transcript.stderr, "");
        }
    }

    #[test]
    fn every_check_sees_a_kernel_that_did_not_run() -> Result<()> {
        let queue = Queue::new(&unisycl::Device::named("host")?)?;
        for workload in super::ALL.iter().filter(|it| it.name != "empty") {
            assert_ne!(
                (workload.prepare)(&queue, 9)?.errors(&queue)?,
                0,
                "{}",
                workload.name
            );
        }
        Ok(())
    }

    #[test]
    fn sgemm_reads_its_tiles_in_128_bit_loads() {
        let ptx = &embedded_ptx("sgemm")[0];
        assert_eq!(ptx.matches("shared.v4.").count(), 4, "{ptx}");
    }
}

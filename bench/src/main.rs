//! Checks and times ten workloads and an empty kernel, as the drivers in `peers/` do.
//!
//! Usage: `unisycl-bench [WORKLOAD [N [--check]]]`. It prints `name,median_ms` for each. A wrong result prints no
//! time, and makes the exit status 1. `UNISYCL_DEVICE` selects the device. With `--check` it
//! launches once, and times nothing. `unisycl-bench --gpu-sizes` prints each name and its `N` on a GPU.

#![forbid(unsafe_code)]

mod input;
mod workload;
mod workloads;

use std::env;
use std::num::NonZero;
use std::process::ExitCode;

use unisycl::{Device, Queue};

fn main() -> ExitCode {
    run().unwrap_or_else(|error| {
        eprintln!("{error}");
        ExitCode::from(2)
    })
}

fn run() -> Result<ExitCode, Box<dyn std::error::Error>> {
    let (name, n) = (env::args().nth(1), env::args().nth(2));
    if name.as_deref() == Some("--gpu-sizes") {
        for workload in workloads::ALL {
            println!("{} {}", workload.name, workload.gpu_n);
        }
        return Ok(ExitCode::SUCCESS);
    }
    let n = n.map(|n| n.parse::<NonZero<usize>>()).transpose();
    let n = n.map_err(|_| "n must be positive")?;
    let is_timed = match env::args().nth(3).as_deref() {
        None => true,
        Some("--check") => false,
        Some(other) => return Err(format!("there is no option {other}").into()),
    };
    let mut selected = workloads::ALL.to_vec();
    if let Some(name) = name {
        selected.retain(|workload| workload.name == name);
        if selected.is_empty() {
            return Err(format!("no workload is named {name}").into());
        }
    }

    let device = Device::select()?;
    eprintln!("{}", device.name());
    let is_gpu = device.platform().name() == "cuda";
    let queue = Queue::new(&device)?;
    println!("name,median_ms");
    let mut status = ExitCode::SUCCESS;
    for workload in selected {
        let usual = if is_gpu {
            workload.gpu_n
        } else {
            workload.cpu_n
        };
        let mut problem = (workload.prepare)(&queue, n.map_or(usual, NonZero::get))?;
        problem.launch(&queue)?;
        let errors = problem.errors(&queue)?;
        if errors != 0 {
            eprintln!("{}: {errors} wrong results", workload.name);
            status = ExitCode::FAILURE;
        } else if is_timed {
            let time = workload.median_time(&queue, &mut *problem, is_gpu)?;
            println!("{},{:.4}", workload.name, time.as_secs_f64() * 1e3);
        }
    }
    Ok(status)
}

//! Checks and times ten workloads and an empty kernel, as the drivers in `peers/` do.
//!
//! Usage: `unisycl-bench [WORKLOAD [N]]`. It prints `name,median_ms` for each. A wrong result prints no
//! time, and makes the exit status 1. `UNISYCL_DEVICE` selects the device.

#![forbid(unsafe_code)]

mod input;
mod workload;
mod workloads;

use std::env;
use std::num::NonZero;
use std::process::ExitCode;

use unisycl::{Device, Queue};

use crate::workload::Outcome;

fn main() -> ExitCode {
    run().unwrap_or_else(|error| {
        eprintln!("{error}");
        ExitCode::from(2)
    })
}

fn run() -> Result<ExitCode, Box<dyn std::error::Error>> {
    let (name, n) = (env::args().nth(1), env::args().nth(2));
    let n = n.map(|n| n.parse::<NonZero<usize>>()).transpose();
    let n = n.map_err(|_| "n must be positive")?;
    let mut selected = workloads::ALL.to_vec();
    if let Some(name) = name {
        selected.retain(|workload| workload.name == name);
        if selected.is_empty() {
            return Err(format!("no workload is named {name}").into());
        }
    }

    let device = Device::select()?;
    eprintln!("{}", device.name());
    let is_gpu = device.name().starts_with("cuda");
    let queue = Queue::new(&device)?;
    println!("name,median_ms");
    let mut status = ExitCode::SUCCESS;
    for workload in selected {
        let usual = if is_gpu {
            workload.gpu_n
        } else {
            workload.cpu_n
        };
        match workload.run(&queue, n.map_or(usual, NonZero::get), is_gpu)? {
            Outcome::Median(time) => println!("{},{:.4}", workload.name, time.as_secs_f64() * 1e3),
            Outcome::Wrong(count) => {
                eprintln!("{}: {count} wrong results", workload.name);
                status = ExitCode::FAILURE;
            }
        }
    }
    Ok(status)
}

//! Prints the table of worst errors in `docs/mathematics.md`, and on stderr where each was found.

#[path = "../tests/accuracy/arguments.rs"]
mod arguments;
#[path = "../tests/accuracy/format.rs"]
mod format;
#[path = "../tests/accuracy/functions.rs"]
mod functions;
#[path = "../tests/accuracy/quad.rs"]
mod quad;
#[path = "../tests/accuracy/reference.rs"]
mod reference;

use std::process::ExitCode;

const SINGLE_SAMPLES: usize = 10_000_000;
/// The reference for `f64` is in software, and much slower.
const DOUBLE_SAMPLES: usize = 1_000_000;

fn main() -> ExitCode {
    let mut status = ExitCode::SUCCESS;
    println!("| Function | `f32` | `f64` | Bound |\n| --- | ---: | ---: | ---: |");
    for function in functions::FUNCTIONS {
        let (name, bound) = (function.name, function.bound);
        let single = (function.measure_single)(SINGLE_SAMPLES);
        let double = (function.measure_double)(DOUBLE_SAMPLES);
        eprintln!("{name}: f32 {single}, f64 {double}");
        println!(
            "| `{name}` | {:.2} | {:.2} | {bound} |",
            single.ulps, double.ulps
        );
        if single.ulps.max(double.ulps) > bound {
            status = ExitCode::FAILURE;
        }
    }
    status
}

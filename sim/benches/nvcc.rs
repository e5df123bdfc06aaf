//! Launches one of nvcc's kernels once, so that `UNISYCL_SIM_COUNTS` gets its line.

#[expect(dead_code, unused_imports, reason = "the tests use more of it")]
#[path = "../tests/driver/support.rs"]
mod support;
mod workloads;

use std::error::Error;
use std::ffi::CString;
use std::{env, fs};

use support::{Kernel, enter};
use workloads::{PTX, Workload};

fn main() -> Result<(), Box<dyn Error>> {
    // Cargo adds `--bench`.
    let arguments = Vec::from_iter(env::args().skip(1).filter(|it| it != "--bench"));
    let (name, n, ptx) = match &arguments[..] {
        [name, n] => (name, n, PTX.to_owned()),
        [name, n, path] => (name, n, fs::read_to_string(path)?),
        _ => return Err("the arguments are WORKLOAD N [PTX_FILE]".into()),
    };
    let n = n.parse::<std::num::NonZeroU32>()?;
    enter(0);
    let workload = Workload::new(name, n.get()).ok_or("there is no such workload")?;
    workload.run(Kernel::new(&ptx, &CString::new(&**name)?));
    Ok(())
}

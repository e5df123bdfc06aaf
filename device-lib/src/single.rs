//! Mathematics in `f32`, with C's special cases. No function here uses `f64`.
//!
//! ```
//! use unisycl_device_lib::single;
//!
//! assert_eq!(single::tgamma(5.0), 24.0);
//! assert_eq!(single::erf(f32::INFINITY), 1.0);
//! ```

use std::f32::consts;

mod coefficients;
#[path = "math/mod.rs"]
mod math;

pub use math::*;

type Float = f32;
type Bits = u32;
type DoubleBits = u64;

//! Mathematics in `f64`, with C's special cases.
//!
//! ```
//! use unisycl_device_lib::double;
//!
//! assert_eq!(double::pow(10.0, 15.0), 1e15);
//! assert_eq!(double::lgamma(-3.0), f64::INFINITY);
//! ```

use std::f64::consts;

mod coefficients;
#[expect(clippy::duplicate_mod, reason = "one source serves both formats")]
#[path = "math/mod.rs"]
mod math;

pub use math::*;

type Float = f64;
type Bits = u64;
type DoubleBits = u128;

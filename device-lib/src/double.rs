//! Mathematics in `f64`.

type Float = f64;

#[expect(clippy::duplicate_mod, reason = "one source serves both formats")]
#[path = "math/mod.rs"]
mod math;

pub use math::*;

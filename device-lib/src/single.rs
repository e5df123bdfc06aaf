//! Mathematics in `f32`. No function here uses `f64`.

type Float = f32;

#[path = "math/mod.rs"]
mod math;

pub use math::*;

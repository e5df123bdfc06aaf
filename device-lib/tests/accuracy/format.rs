//! What the measurements need to know about `f32` and `f64`.

use std::fmt::LowerExp;

pub(crate) trait Format: Copy + Into<f64> + LowerExp {
    const PRECISION: i32;
    /// The exponents of the smallest and the largest normal number.
    const MIN_EXPONENT: i32;
    const MAX_EXPONENT: i32;

    fn nearest(x: f64) -> Self;
    /// The float with the low bits of `bits`.
    fn with_bits(bits: u64) -> Self;
    fn bits(self) -> u64;

    /// The float that is `steps` floats further from zero.
    fn step(self, steps: i64) -> Self {
        Self::with_bits(self.bits().wrapping_add_signed(steps))
    }
}

macro_rules! impl_format {
    ($($float:ty),*) => {$(
        impl Format for $float {
            const PRECISION: i32 = Self::MANTISSA_DIGITS as i32;
            const MIN_EXPONENT: i32 = Self::MIN_EXP - 1;
            const MAX_EXPONENT: i32 = Self::MAX_EXP - 1;

            fn nearest(x: f64) -> Self {
                x as Self
            }

            fn with_bits(bits: u64) -> Self {
                Self::from_bits(bits as _)
            }

            fn bits(self) -> u64 {
                self.to_bits().into()
            }
        }
    )*};
}

impl_format!(f32, f64);

//! Powers, from |x|^y = e^(y ln |x|).
//!
//! An absolute error in the exponent is a relative error in the result, and the exponent can be in
//! the hundreds, so it is computed as a pair.

use super::exp::exp_of_pair;
use super::format::{is_integer, select};
use super::log::{log_as_pair, with_special_cases};
use super::{Float, Pair};

/// `x` to the power `y`.
#[inline]
pub fn pow(x: Float, y: Float) -> Float {
    let base = x.abs();
    let Pair { hi, lo } = log_as_pair(base);
    let hi = with_special_cases(base, hi);
    let magnitude = exp_of_pair(Pair { hi, lo } * y);

    // These are the cases whose exponent is zero times an infinity or a NaN, yet whose result is 1.
    let is_one = (y == 0.0) | (x == 1.0) | ((base == 1.0) & y.is_infinite());
    let magnitude = select(is_one, 1.0, magnitude);

    let is_odd = is_integer(y) & !is_integer(0.5 * y);
    let is_complex = (x < 0.0) & x.is_finite() & !is_integer(y);
    let result = select(is_odd, magnitude.copysign(x), magnitude);
    select(is_complex, Float::NAN, result)
}

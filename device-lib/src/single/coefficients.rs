//! Constants and polynomials for `f32`. `scripts/coefficients.py` writes this file.

#![expect(
    clippy::approx_constant,
    reason = "the leading parts are std's constants"
)]

use super::math::Pair;
use crate::horner::horner;

/// ln 2.
pub(super) const LN_2: Pair = Pair {
    hi: 0.6931472,
    lo: -1.9046542e-9,
};
/// ln 10.
pub(super) const LN_10: Pair = Pair {
    hi: 2.3025851,
    lo: -3.1975436e-8,
};
/// 1 / ln 2.
pub(super) const LOG2_E: Pair = Pair {
    hi: 1.442695,
    lo: 1.925963e-8,
};
/// 1 / ln 10.
pub(super) const LOG10_E: Pair = Pair {
    hi: 0.4342945,
    lo: -1.010305e-8,
};
/// 2 / 3.
pub(super) const TWO_THIRDS: Pair = Pair {
    hi: 0.6666667,
    lo: -1.9868216e-8,
};
/// 1 - γ, the slope of ln Γ at 2.
pub(super) const LGAMMA_SLOPE: Pair = Pair {
    hi: 0.42278433,
    lo: 6.637774e-9,
};
/// ½ ln 2π - ½.
pub(super) const STIRLING_OFFSET: Pair = Pair {
    hi: 0.41893855,
    lo: -1.4168145e-8,
};
/// π / 2, as a sum.
pub(super) const HALF_PI: [f32; 3] = [1.5707964, -4.371139e-8, -1.7151245e-15];
/// 2^(-2/3) and 4^(-2/3).
pub(super) const CBRT_STEPS: [f32; 2] = [0.62996054, 0.39685026];
/// π / 4, as a fraction of a word.
pub(super) const QUARTER_PI: u32 = 0xc90fdaa2;
/// The binary expansion of 2 / π, starting with a word for the integer part.
pub(super) const TWO_OVER_PI: &[u32] = &[
    0x00000000, 0xa2f9836e, 0x4e441529, 0xfc2757d1, 0xf534ddc0, 0xdb629599, 0x3c439041, 0xfe5163ab,
];

/// `(e^x - 1 - x) / x²`.
///
/// On [-0.3469, 0.3469] it adds a relative error of 2^-26.1.
#[inline]
pub(super) fn exp(x: f32) -> f32 {
    horner!(
        x,
        [
            0.49999997,
            0.16666542,
            0.04166753,
            8.366693e-3,
            1.3862157e-3
        ]
    )
}

/// `(2^x - 1) / x`.
///
/// On [-0.5, 0.5] it adds a relative error of 2^-28.1.
#[inline]
pub(super) fn exp2(x: f32) -> f32 {
    horner!(
        x,
        [
            0.6931472,
            0.24022645,
            0.055503592,
            9.618841e-3,
            1.3391137e-3,
            1.5238006e-4
        ]
    )
}

/// `(sinh r - r) / r³, with x = r²`.
///
/// On [0.0, 0.1204] it adds a relative error of 2^-26.1.
#[inline]
pub(super) fn sinh(x: f32) -> f32 {
    horner!(x, [0.1666654, 8.366838e-3])
}

/// `(cosh r - 1) / r², with x = r²`.
///
/// On [0.0, 0.1204] it adds a relative error of 2^-33.2.
#[inline]
pub(super) fn cosh(x: f32) -> f32 {
    horner!(x, [0.5, 0.041666456, 1.3935775e-3])
}

/// `(ln(1 + x) - x) / x²`.
///
/// On [-0.2929, 0.4142] it adds a relative error of 2^-27.7.
#[inline]
pub(super) fn log(x: f32) -> f32 {
    horner!(
        x,
        [
            -0.49999988,
            0.33333337,
            -0.250016,
            0.20001237,
            -0.16608179,
            0.14195393,
            -0.1326361,
            0.12827516,
            -0.07479352
        ]
    )
}

/// `2 (atanh s - s - s³/3) / s⁵, with x = s²`.
///
/// On [0.0, 0.02944] it adds a relative error of 2^-36.7.
#[inline]
pub(super) fn atanh(x: f32) -> f32 {
    horner!(x, [0.40000156, 0.28546843, 0.23424613])
}

/// `(sin r - r) / r³, with x = r²`.
///
/// On [0.0, 0.6418] it adds a relative error of 2^-27.6.
#[inline]
pub(super) fn sin(x: f32) -> f32 {
    horner!(x, [-0.16666652, 8.332028e-3, -1.9498452e-4])
}

/// `(cos r - 1) / r², with x = r²`.
///
/// On [0.0, 0.6418] it adds a relative error of 2^-32.6.
#[inline]
pub(super) fn cos(x: f32) -> f32 {
    horner!(x, [-0.5, 0.04166664, -1.388714e-3, 2.4413832e-5])
}

/// `(asin r - r) / r³, with x = r²`.
///
/// On [0.0, 0.25] it adds a relative error of 2^-27.5.
#[inline]
pub(super) fn asin(x: f32) -> f32 {
    horner!(
        x,
        [0.16666754, 0.07495277, 0.045471452, 0.024178796, 0.0421625]
    )
}

/// `(atan r - r) / r³, with x = r²`.
///
/// On [0.0, 1.0] it adds a relative error of 2^-25.6.
#[inline]
pub(super) fn atan(x: f32) -> f32 {
    horner!(
        x,
        [
            -0.33333126,
            0.19993135,
            -0.14205821,
            0.10645326,
            -0.07508143,
            0.04269273,
            -0.016049758,
            2.841484e-3
        ]
    )
}

/// `x^(-2/3)`.
///
/// On [1.0, 2.0] it adds a relative error of 2^-15.4.
#[inline]
pub(super) fn cbrt(x: f32) -> f32 {
    horner!(
        x,
        [
            2.8439517,
            -3.9678264,
            3.4183233,
            -1.6932184,
            0.44786018,
            -0.049114328
        ]
    )
}

/// `erf(r) / r - 1, with x = r²`.
///
/// On [0.0, 1.0] it adds a relative error of 2^-24.5.
#[inline]
pub(super) fn erf(x: f32) -> f32 {
    horner!(
        x,
        [
            0.12837912,
            -0.3761232,
            0.11280123,
            -0.026709752,
            4.9158055e-3,
            -5.6245556e-4
        ]
    )
}

/// `erfc(r) e^(r²) (r + 3), with x = (r - 3) / (r + 3)`.
///
/// On [-0.7143, 0.5477] it adds a relative error of 2^-23.7.
#[inline]
pub(super) fn erfc(x: f32) -> f32 {
    horner!(
        x,
        [
            1.0740069,
            -0.88339466,
            0.59022456,
            -0.31046107,
            0.1195907,
            -0.026857486,
            -1.5340529e-3,
            2.994017e-3
        ]
    )
}

/// `(ln Γ(2 + x) - (1 - γ) x) / x²`.
///
/// On [-0.5, 0.5] it adds a relative error of 2^-25.6.
#[inline]
pub(super) fn lgamma(x: f32) -> f32 {
    horner!(
        x,
        [
            0.32246703,
            -0.067353025,
            0.02058136,
            -7.3683383e-3,
            2.880679e-3,
            -1.3081983e-3,
            5.6650245e-4
        ]
    )
}

/// `r (ln Γ(r) - (r - ½) ln r + r - ½ ln 2π), with x = 1 / r²`.
///
/// On [0.0, 0.01563] it adds a relative error of 2^-29.3.
#[inline]
pub(super) fn stirling(x: f32) -> f32 {
    horner!(x, [0.083333276, -2.7626525e-3])
}

/// `(sin(π r) / (π r) - 1) / r², with x = r²`.
///
/// On [0.0, 0.25] it adds a relative error of 2^-27.0.
#[inline]
pub(super) fn sinc(x: f32) -> f32 {
    horner!(x, [-1.6449335, 0.8117187, -0.19046289, 0.024756864])
}

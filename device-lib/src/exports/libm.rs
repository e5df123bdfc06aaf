//! The mathematics under C's names: `name` for `f64` and `namef` for `f32`.

use crate::{double, single};

macro_rules! export_both_formats {
    ($($name:ident($($parameter:ident),+);)*) => {$(
        const _: () = {
            export! {
                concat!(stringify!($name), "f") => fn for_single($($parameter: f32),+) -> f32 {
                    single::$name($($parameter),+)
                }
                stringify!($name) => fn for_double($($parameter: f64),+) -> f64 {
                    double::$name($($parameter),+)
                }
            }
        };
    )*};
}

export_both_formats! {
    exp(x); exp2(x); exp10(x); expm1(x);
    log(x); log2(x); log10(x); log1p(x);
    pow(x, y); cbrt(x); hypot(x, y); rsqrt(x);
    sin(x); cos(x); tan(x);
    asin(x); acos(x); atan(x); atan2(y, x);
    sinh(x); cosh(x); tanh(x);
    asinh(x); acosh(x); atanh(x);
    erf(x); erfc(x); tgamma(x); lgamma(x);
    fdim(x, y); fmod(x, y); round(x);
}

export! {
    "__powisf2" => fn powi_single(x: f32, n: i32) -> f32 { single::powi(x, n) }
    "__powidf2" => fn powi_double(x: f64, n: i32) -> f64 { double::powi(x, n) }
}

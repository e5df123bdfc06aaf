//! The numbers that the bits of a register stand for.
//!
//! The host's floats only round to nearest, in two formats. Everything else goes through
//! `rustc_apfloat`, which is exact and leaves the host's floating-point state alone.

pub(crate) use rustc_apfloat::Round;
use rustc_apfloat::ieee::{BFloat, Double, Half, Quad, Single};
use rustc_apfloat::{Float, FloatConvert};

use crate::ptx::Type;

/// How to read an integer type. It has no branches, so one closure serves all such types.
#[derive(Clone, Copy)]
pub(crate) struct Integer {
    mask: u64,
    /// Zero if the type is unsigned.
    sign_bit: u64,
}

impl Integer {
    pub(crate) fn of(ty: Type) -> Self {
        Self {
            mask: ty.mask(),
            sign_bit: u64::from(ty.is_signed()) << (ty.bits() - 1),
        }
    }

    /// The number in the low bits of `bits`.
    pub(crate) fn value(self, bits: u64) -> i128 {
        i128::from((bits & self.mask) ^ self.sign_bit) - i128::from(self.sign_bit)
    }

    /// The nearest number of this type, extended to 64 bits.
    pub(crate) fn saturate(self, value: i128) -> u64 {
        value.clamp(self.value(self.sign_bit), self.value(!self.sign_bit)) as u64
    }
}

/// A floating-point format.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Format {
    F16,
    Bf16,
    F32,
    F64,
}

/// An operation whose result is the exact one, rounded once.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Operation {
    Add,
    Sub,
    Mul,
    Fma,
    Div,
    Rcp,
    Sqrt,
}

/// Evaluates `$body` with `$float` as the software type of `$format`.
#[rustfmt::skip]
macro_rules! with_format {
    ($format:expr, $float:ident => $body:expr) => {
        match $format {
            Format::F16 => { type $float = Half; $body }
            Format::Bf16 => { type $float = BFloat; $body }
            Format::F32 => { type $float = Single; $body }
            Format::F64 => { type $float = Double; $body }
        }
    };
}

impl Format {
    /// The format of a float type, or of each half of a packed one.
    pub(crate) fn of(ty: Type) -> Option<Self> {
        match ty {
            Type::F16 | Type::F16x2 => Some(Self::F16),
            Type::Bf16 | Type::Bf16x2 => Some(Self::Bf16),
            Type::F32 => Some(Self::F32),
            Type::F64 => Some(Self::F64),
            _ => None,
        }
    }

    pub(crate) fn sign_bit(self) -> u64 {
        with_format!(self, F => 1 << (F::BITS - 1))
    }

    /// The NaN that PTX calls canonical.
    pub(crate) fn nan(self) -> u64 {
        self.sign_bit() - 1
    }

    pub(crate) fn infinity(self) -> u64 {
        self.sign_bit() - self.min_normal()
    }

    pub(crate) fn min_normal(self) -> u64 {
        with_format!(self, F => 1 << (F::PRECISION - 1))
    }

    pub(crate) fn magnitude(self, bits: u64) -> u64 {
        bits & (self.sign_bit() - 1)
    }

    pub(crate) fn is_nan(self, bits: u64) -> bool {
        self.magnitude(bits) > self.infinity()
    }

    /// Only `f64` arithmetic keeps the payload of a NaN.
    pub(crate) fn canonicalize(self, bits: u64) -> u64 {
        if self != Self::F64 && self.is_nan(bits) {
            self.nan()
        } else {
            bits
        }
    }

    /// Turns a subnormal number into a zero of the same sign.
    pub(crate) fn flush(self, bits: u64) -> u64 {
        if self.magnitude(bits) < self.min_normal() {
            bits & self.sign_bit()
        } else {
            bits
        }
    }

    /// Clamps to `[+0, 1]`, and turns NaN into zero.
    pub(crate) fn saturate(self, bits: u64) -> u64 {
        // The bits of negative numbers and NaNs all exceed those of infinity.
        if bits > self.infinity() {
            0
        } else {
            bits.min(self.nearest(1.0))
        }
    }

    /// Turns a negative number into zero.
    pub(crate) fn rectify(self, bits: u64) -> u64 {
        if bits & self.sign_bit() == 0 || self.is_nan(bits) {
            bits
        } else {
            0
        }
    }

    /// The exact value.
    pub(crate) fn widen(self, bits: u64) -> f64 {
        match self {
            Self::F64 => f64::from_bits(bits),
            Self::F32 => f32::from_bits(bits as u32).into(),
            Self::Bf16 => f32::from_bits((bits as u32) << 16).into(),
            Self::F16 => {
                let half = Half::from_bits((bits as u16).into());
                let double: Double = half.convert(&mut false).value;
                f64::from_bits(double.to_bits() as u64)
            }
        }
    }

    pub(crate) fn nearest(self, value: f64) -> u64 {
        self.round(value, Round::NearestTiesToEven)
    }

    pub(crate) fn round(self, value: f64, round: Round) -> u64 {
        self.canonicalize(match (self, round) {
            (Self::F64, _) => value.to_bits(),
            (Self::F32, Round::NearestTiesToEven) => (value as f32).to_bits().into(),
            _ => with_format!(self, F => {
                let double = Double::from_bits(value.to_bits().into());
                let rounded: F = double.convert_r(round, &mut false).value;
                rounded.to_bits() as u64
            }),
        })
    }

    pub(crate) fn round_integer(self, value: i128, round: Round) -> u64 {
        // Up to here an `f64` is exact, so the value is still rounded only once.
        if value.unsigned_abs() <= 1 << f64::MANTISSA_DIGITS {
            return self.round(value as i64 as f64, round);
        }
        with_format!(self, F => F::from_i128_r(value, round).value.to_bits() as u64)
    }

    /// Does an operation in software, in any direction of rounding.
    pub(crate) fn compute(self, operation: Operation, operands: [u64; 3], round: Round) -> u64 {
        self.canonicalize(with_format!(self, F => {
            let [a, b, c] = operands.map(|bits| F::from_bits(bits.into()));
            let result = match operation {
                Operation::Add => a.add_r(b, round),
                Operation::Sub => a.sub_r(b, round),
                Operation::Mul => a.mul_r(b, round),
                Operation::Fma => a.mul_add_r(b, c, round),
                Operation::Div => a.div_r(b, round),
                Operation::Rcp => F::from_u128(1).value.div_r(a, round),
                Operation::Sqrt => return self.sqrt(operands[0], round),
            };
            result.value.to_bits() as u64
        }))
    }

    /// Takes the nearest root, and steps to its neighbour if it lies on the wrong side.
    fn sqrt(self, bits: u64, round: Round) -> u64 {
        let nearest = self.nearest(self.widen(bits).sqrt());
        let quad = |bits| -> Quad {
            Double::from_bits(self.widen(bits).to_bits().into())
                .convert(&mut false)
                .value
        };
        // The square has at most 106 significant bits, so it is exact.
        let square = (quad(nearest) * quad(nearest)).value;
        match round {
            Round::TowardPositive if square < quad(bits) => nearest + 1,
            Round::TowardNegative | Round::TowardZero if square > quad(bits) => nearest - 1,
            _ => nearest,
        }
    }
}

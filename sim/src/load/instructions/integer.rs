//! Integer arithmetic, with and without the carry flag.

use super::{Decoder, INTEGERS, LONG_INTEGERS, Result, on_each_half};
use crate::memory::POISON;
use crate::number::Integer;
use crate::program::{Destination, Op, Slot};
use crate::ptx::{Type, Version, invalid};

const WORDS: &[Type] = &[Type::U32, Type::S32];

/// Adds `b`, if `sign` is 1, or subtracts it, if `sign` is -1.
pub(super) fn add(d: &mut Decoder, sign: i128) -> Result<Op> {
    if let Some(carry) = Carry::of(d) {
        let ty = d.ty(&[LONG_INTEGERS])?;
        return carry.compute(d, ty, 2, move |[a, b, _, carry]| {
            i128::from(a) + sign * (i128::from(b) + i128::from(carry))
        });
    }
    if sign == 1 && packed_type(d)?.is_some() {
        let add = on_each_half(Box::new(|a, b, _| a + b));
        return d.compute_boxed(Type::B32, &[Type::B32; 2], add);
    }
    let ty = d.ty(&[INTEGERS])?;
    let int = Integer::of(ty);
    if ty == Type::S32 && d.flag("sat") {
        return d.compute(ty, &[ty; 2], move |a, b, _| {
            int.saturate(int.value(a) + sign * int.value(b))
        });
    }
    match sign {
        1 => d.compute(ty, &[ty; 2], |a, b, _| a.wrapping_add(b)),
        _ => d.compute(ty, &[ty; 2], |a, b, _| a.wrapping_sub(b)),
    }
}

pub(super) fn mul(d: &mut Decoder) -> Result<Op> {
    let product = Product::of(d, INTEGERS)?;
    d.compute(product.result, &[product.factor; 2], move |a, b, _| {
        product.of_factors(a, b)
    })
}

pub(super) fn mad(d: &mut Decoder) -> Result<Op> {
    let carry = Carry::of(d);
    let product = Product::of(
        d,
        if carry.is_some() {
            LONG_INTEGERS
        } else {
            INTEGERS
        },
    )?;
    let Product {
        factor,
        result,
        int,
        ..
    } = product;
    if let Some(carry) = carry {
        if result != factor {
            return Err(invalid!("a wide product has no carry"));
        }
        let mask = result.mask();
        return carry.compute(d, result, 3, move |[a, b, c, carry]| {
            i128::from(product.of_factors(a, b) & mask) + i128::from(c) + i128::from(carry)
        });
    }
    let sources = [factor, factor, result];
    if factor == Type::S32 && product.shift != 0 && d.flag("sat") {
        return d.compute(result, &sources, move |a, b, c| {
            int.saturate(int.value(product.of_factors(a, b)) + int.value(c))
        });
    }
    d.compute(result, &sources, move |a, b, c| {
        product.of_factors(a, b).wrapping_add(c)
    })
}

pub(super) fn mul24(d: &mut Decoder) -> Result<Op> {
    let shift = d.choice(&[("lo", 0), ("hi", 16)])?;
    let ty = d.ty(&[WORDS])?;
    let int = Integer::of(ty);
    let low_24 = move |bits: u64| int.value(bits << 8) >> 8;
    let sources = if d.instruction.opcode == "mad24" {
        3
    } else {
        2
    };
    d.compute(ty, &[ty; 3][..sources], move |a, b, c| {
        (((low_24(a) * low_24(b)) >> shift) as u64).wrapping_add(c)
    })
}

/// Division by zero does not fault, and its result is unspecified.
pub(super) fn divide(d: &mut Decoder, f: fn(i128, i128) -> Option<i128>) -> Result<Op> {
    let ty = d.ty(&[INTEGERS])?;
    let int = Integer::of(ty);
    d.compute(ty, &[ty; 2], move |a, b, _| {
        f(int.value(a), int.value(b)).map_or(POISON, |value| value as u64)
    })
}

pub(super) fn change_sign(d: &mut Decoder, f: fn(i128) -> i128) -> Result<Op> {
    let ty = d.ty(&[&[Type::S16, Type::S32, Type::S64]])?;
    let int = Integer::of(ty);
    d.compute(ty, &[ty], move |a, _, _| f(int.value(a)) as u64)
}

pub(super) fn extremum(d: &mut Decoder, f: fn(i128, i128) -> i128) -> Result<Op> {
    let half = packed_type(d)?;
    let ty = half.map_or_else(|| d.ty(&[INTEGERS]), Ok)?;
    let int = Integer::of(ty);
    let mut floor = i128::MIN;
    if (ty == Type::S32 || half == Some(Type::S16)) && d.flag("relu") {
        d.needs(90, Version(8, 0))?;
        floor = 0;
    }
    let function = Box::new(move |a, b, _| f(int.value(a), int.value(b)).max(floor) as u64);
    match half {
        Some(_) => d.compute_boxed(Type::B32, &[Type::B32; 2], on_each_half(function)),
        None => d.compute_boxed(ty, &[ty; 2], function),
    }
}

/// Takes `.u16x2` or `.s16x2`, and gives the type of each half.
fn packed_type(d: &mut Decoder) -> Result<Option<Type>> {
    let half = d.optional(&[("u16x2", Type::U16), ("s16x2", Type::S16)]);
    if half.is_some() {
        d.needs(90, Version(8, 0))?;
    }
    Ok(half)
}

pub(super) fn sad(d: &mut Decoder) -> Result<Op> {
    let ty = d.ty(&[INTEGERS])?;
    let int = Integer::of(ty);
    d.compute(ty, &[ty; 3], move |a, b, c| {
        c.wrapping_add(int.value(a).abs_diff(int.value(b)) as u64)
    })
}

pub(super) fn dp4a(d: &mut Decoder) -> Result<Op> {
    dot_product(d, [Type::U8, Type::S8], 0)
}

pub(super) fn dp2a(d: &mut Decoder) -> Result<Op> {
    let first_byte = d.choice(&[("lo", 0), ("hi", 2)])?;
    dot_product(d, [Type::U16, Type::S16], first_byte)
}

/// Multiplies the elements of `a`, of one of two types, by the bytes of `b`, and adds them to `c`.
fn dot_product(d: &mut Decoder, elements: [Type; 2], first_byte: u32) -> Result<Op> {
    let element = elements[usize::from(d.ty(&[WORDS])?.is_signed())];
    let byte = Integer::of(if d.ty(&[WORDS])?.is_signed() {
        Type::S8
    } else {
        Type::U8
    });
    let (int, bits) = (Integer::of(element), element.bits());
    d.compute(Type::U32, &[Type::U32; 3], move |a, b, c| {
        let term = |i: u32| int.value(a >> (i * bits)) * byte.value(b >> ((first_byte + i) * 8));
        c.wrapping_add((0..32 / bits).map(term).sum::<i128>() as u64)
    })
}

/// The part of a product that `.lo`, `.hi` or `.wide` selects.
#[derive(Clone, Copy)]
struct Product {
    factor: Type,
    result: Type,
    int: Integer,
    shift: u32,
}

impl Product {
    fn of(d: &mut Decoder, allowed: &[Type]) -> Result<Self> {
        let factor = d.ty(&[allowed])?;
        let (shift, wide) = d.choice(&[
            ("lo", (0, false)),
            ("hi", (factor.bits(), false)),
            ("wide", (0, true)),
        ])?;
        let result = match factor.bits() {
            _ if !wide => factor,
            16 => Type::U32,
            32 => Type::U64,
            _ => return Err(invalid!("a wide product cannot have 64-bit factors")),
        };
        Ok(Self {
            factor,
            result,
            int: Integer::of(factor),
            shift,
        })
    }

    fn of_factors(self, a: u64, b: u64) -> u64 {
        (self.int.value(a).wrapping_mul(self.int.value(b)) >> self.shift) as u64
    }
}

/// How an extended-precision instruction uses the carry flag.
#[derive(Clone, Copy)]
struct Carry {
    reads: bool,
    writes: bool,
}

impl Carry {
    fn of(d: &mut Decoder) -> Option<Self> {
        let reads = matches!(d.instruction.opcode, "addc" | "subc" | "madc");
        let writes = d.flag("cc");
        (reads || writes).then_some(Self { reads, writes })
    }

    /// `exact` gets the incoming carry last, and gives the unsigned result before it wraps.
    fn compute(
        self,
        d: &mut Decoder,
        ty: Type,
        sources: usize,
        exact: impl Fn([u64; 4]) -> i128 + Send + Sync + 'static,
    ) -> Result<Op> {
        let (result, mut sources) = d.destination_and_sources(ty, &[ty; 3][..sources])?;
        if self.reads {
            sources[3] = Slot::CARRY;
        }
        let flag = if self.writes {
            Destination {
                slot: Slot::CARRY,
                mask: 1,
            }
        } else {
            Destination::SINK
        };
        let bits = ty.bits();
        let function = Box::new(move |operands| {
            let exact = exact(operands);
            [exact as u64, (exact >> bits != 0).into(), 0, 0]
        });
        Ok(Op::ComputeMultiple {
            function,
            sources,
            destinations: Box::new([result, flag]),
        })
    }
}

//! Conversions between floats and 128-bit integers, with the results of Rust's `as`.
//!
//! Each shifts the value into 64 bits, where the device has an instruction for the conversion.

macro_rules! conversions {
    ($float:ident, $mode:literal) => {
        mod $float {
            const FRACTION_BITS: u32 = <$float>::MANTISSA_DIGITS - 1;
            const ONE: $float = 1.0;

            export! {
                concat!("__floatunti", $mode) => fn from_unsigned(value: u128) -> $float {
                    let shift = u64::BITS.saturating_sub(value.leading_zeros());
                    // Bits that are shifted out survive as one sticky bit, so that the conversion
                    // is the only rounding.
                    let sticky = value & ((1 << shift) - 1) != 0;
                    let top = (value >> shift) as u64 | u64::from(sticky);
                    let scale = ONE.to_bits() as u64 + (u64::from(shift) << FRACTION_BITS);
                    top as $float * <$float>::from_bits(scale as _)
                }

                concat!("__floatti", $mode) => fn from_signed(value: i128) -> $float {
                    let magnitude = from_unsigned(value.unsigned_abs());
                    if value < 0 { -magnitude } else { magnitude }
                }

                concat!("__fixuns", $mode, "ti") => fn to_unsigned(value: $float) -> u128 {
                    const TWO_TO_64: $float = (1u128 << 64) as $float;
                    if value < TWO_TO_64 || value.is_nan() {
                        return u128::from(value as u64);
                    }
                    let exponent = ((value.to_bits() - ONE.to_bits()) >> FRACTION_BITS) as u32;
                    if exponent >= u128::BITS {
                        return u128::MAX;
                    }
                    let unit = 1 << FRACTION_BITS;
                    let significand = value.to_bits() & (unit - 1) | unit;
                    u128::from(significand) << (exponent - FRACTION_BITS)
                }

                concat!("__fix", $mode, "ti") => fn to_signed(value: $float) -> i128 {
                    let magnitude = to_unsigned(value.abs());
                    if value < 0.0 {
                        0i128.saturating_sub_unsigned(magnitude)
                    } else {
                        0i128.saturating_add_unsigned(magnitude)
                    }
                }
            }

            #[test]
            fn integers_round_as_the_operator_does() {
                for value in crate::exports::test_integers(1).take(200_000) {
                    assert_eq!(from_unsigned(value).to_bits(), (value as $float).to_bits());
                    for value in [value.cast_signed(), value.cast_signed().wrapping_neg()] {
                        assert_eq!(from_signed(value).to_bits(), (value as $float).to_bits());
                    }
                }
            }

            #[test]
            fn floats_truncate_and_saturate_as_the_operator_does() {
                let integers = crate::exports::test_integers(2).take(50_000);
                let values = integers.flat_map(|n| [n as $float, <$float>::from_bits(n as _)]);
                for value in values.chain([0.5, <$float>::INFINITY, <$float>::NAN]) {
                    for value in [value, value.next_down(), -value, -value.next_up()] {
                        assert_eq!(to_unsigned(value), value as u128, "{value:e}");
                        assert_eq!(to_signed(value), value as i128, "{value:e}");
                    }
                }
            }
        }
    };
}

conversions!(f32, "sf");
conversions!(f64, "df");

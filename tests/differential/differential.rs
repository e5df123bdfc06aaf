//! Runs each generated program in a kernel, and demands the host's bits.
//!
//! `UNISYCL_DIFFERENTIAL_SEED`, `UNISYCL_DIFFERENTIAL_PROGRAMS` and `UNISYCL_DIFFERENTIAL_KERNELS`
//! choose the programs when this is built. A failure names the program's seed, which alone determines it.

#![allow(unused, clippy::all, reason = "the programs are random")]

/// Folds a value into a hash, leaving out what Rust does not specify: the bits of a NaN.
trait Digest: Copy {
    fn bits(self) -> u128;

    fn digest(self, hash: &mut u64) {
        for word in [self.bits() as u64, (self.bits() >> 64) as u64] {
            *hash = (*hash ^ word)
                .wrapping_mul(0x9e37_79b9_7f4a_7c15)
                .rotate_left(29);
        }
    }
}

macro_rules! digest {
    ($($ty:ty)*, $value:ident => $bits:expr) => {$(
        impl Digest for $ty {
            fn bits(self) -> u128 {
                let $value = self;
                let bits = $bits;
                bits as u128
            }
        }
    )*};
}

digest!(bool u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize, x => x);
digest!(f32 f64, x => if x.is_nan() { 1 } else { x.to_bits() });

macro_rules! program {
    ($name:ident { $($item:item)* }) => {
        mod $name {
            use super::Digest;

            $($item)*

            fn matches(queue: &unisycl::Queue) -> unisycl::Result<()> {
                unisycl_test_support::assert_matches_host!(queue, 256, run)
            }

            unisycl_test_support::on_every_device!(matches);
        }
    };
}

macro_rules! kernel {
    ($name:ident, $size:literal, $kernel:item) => {
        mod $name {
            use unisycl::prelude::*;

            $kernel

            fn results(queue: &Queue) -> unisycl::Result<Vec<u32>> {
                let inputs = unisycl_test_support::inputs(240).into_iter().skip(50);
                let words = Vec::from_iter(inputs.map(|it| it as u32));
                let bytes = queue.upload(&Vec::from_iter(words[..99].iter().map(|&it| it as u8)))?;
                let (words, mut out) = (queue.upload(&words)?, queue.zeroed(5 * $size)?);
                let arguments = (38, &words, &bytes, LocalSlice::new($size), &mut out);
                queue.parallel_for(NdRange::new(5 * $size, $size), arguments, run)?;
                queue.download(&out)
            }

            fn matches(queue: &Queue) -> unisycl::Result<()> {
                assert_eq!(results(queue)?, results(&Queue::new(&Device::named("host")?)?)?);
                Ok(())
            }

            unisycl_test_support::on_every_device!(matches);
        }
    };
}

include!(concat!(env!("OUT_DIR"), "/programs.rs"));

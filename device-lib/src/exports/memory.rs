//! The functions of `string.h` that Rust calls, as loops over bytes.
//!
//! Wider loads would have to be aligned on a GPU, and the operands are usually short. `memcpy`,
//! `memmove` and `memset` are LLVM intrinsics, which back ends expand by themselves.

/// # Safety
///
/// Both pointers must be valid for reading `len` bytes.
#[unsafe(export_name = "unisycl.lib.memcmp")]
unsafe extern "C" fn memcmp(left: *const u8, right: *const u8, len: usize) -> i32 {
    for offset in 0..len {
        // SAFETY: `offset` is less than `len`.
        let (left, right) = unsafe { (*left.add(offset), *right.add(offset)) };
        if left != right {
            return i32::from(left) - i32::from(right);
        }
    }
    0
}

/// # Safety
///
/// Both pointers must be valid for reading `len` bytes.
#[unsafe(export_name = "unisycl.lib.bcmp")]
unsafe extern "C" fn bcmp(left: *const u8, right: *const u8, len: usize) -> i32 {
    // SAFETY: the two functions have the same contract.
    i32::from(unsafe { memcmp(left, right, len) } != 0)
}

/// # Safety
///
/// `string` must be valid for reading up to and including a zero byte.
#[unsafe(export_name = "unisycl.lib.strlen")]
unsafe extern "C" fn strlen(string: *const u8) -> usize {
    let mut len = 0;
    // SAFETY: no earlier byte was zero.
    while unsafe { *string.add(len) } != 0 {
        len += 1;
    }
    len
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn comparisons_match_those_of_slices() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..10_000 {
            let mut bytes = || [(); 6].map(|()| [0, 0, 0, 0x7f, 0x80, 0xff][rng.usize(..6)]);
            let (left, right): ([u8; 6], [u8; 6]) = (bytes(), bytes());
            for len in 0..=6 {
                let (a, b) = (left.as_ptr(), right.as_ptr());
                // SAFETY: both arrays hold at least `len` bytes.
                let (order, difference) = unsafe { (memcmp(a, b, len), bcmp(a, b, len)) };
                assert_eq!(order.cmp(&0), left[..len].cmp(&right[..len]));
                assert_eq!(difference == 0, left[..len] == right[..len]);
            }
        }
    }

    #[test]
    fn strlen_stops_at_the_first_zero() {
        for (string, len) in [(&b"\0"[..], 0), (b"a\0b\0", 1), (b"\xff\x80kernel\0", 8)] {
            // SAFETY: each string holds a zero.
            assert_eq!(unsafe { strlen(string.as_ptr()) }, len);
        }
    }
}

//! Searches megabytes of metadata with the C library, which is optimised even when this crate is not.

use std::iter;

pub(super) fn contains(bytes: &[u8], wanted: &[u8]) -> bool {
    occurrences(bytes, wanted).next().is_some()
}

/// Each offset at which `wanted` starts.
pub(super) fn occurrences(bytes: &[u8], wanted: &[u8]) -> impl Iterator<Item = usize> {
    let find_from = move |start| {
        let rest: &[u8] = bytes.get(start..)?;
        let (haystack, needle) = (rest.as_ptr().cast(), wanted.as_ptr().cast());
        // SAFETY: it only reads the two slices.
        let found = unsafe { libc::memmem(haystack, rest.len(), needle, wanted.len()) };
        (!found.is_null()).then(|| found.addr() - bytes.as_ptr().addr())
    };
    iter::successors(find_from(0), move |last| find_from(last + 1))
}

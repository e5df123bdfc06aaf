//! Takes in an image that was still being compiled when the crate's attributes expanded.
//!
//! The macros' `background` module has the other half. The assembly is in a generic function of this crate
//! so that it gets a codegen unit of its own, and none of the user's code waits with it.

use std::arch::asm;
use std::slice;

use unisycl_abi::frame::SECTION;

/// Two descriptors of the process that is compiling the crate.
pub trait Promise {
    /// A pipe that ends once the image is there.
    const GATE: i32;
    /// The file that then holds it.
    const IMAGE: i32;
    /// Differs in each build, or else rustc would keep the last one's object file.
    const BUILD: u64;
}

/// The image that `P` stands for.
#[inline(never)]
pub fn promised_image<P: Promise>() -> &'static [u8] {
    const { assert!(matches!(SECTION.as_bytes(), b".unisycl")) };
    let (start, end): (*const u8, *const u8);
    // SAFETY: the instructions only take the addresses of the bytes' two ends, and nothing writes the bytes.
    unsafe {
        asm!(
            "/* {build} */",
            ".incbin \"/proc/self/fd/{gate}\", 0, 0",
            ".pushsection .unisycl, \"a\"",
            "2: .incbin \"/proc/self/fd/{image}\"",
            "3: .popsection",
            "lea {start}, [rip + 2b]",
            "lea {end}, [rip + 3b]",
            build = const P::BUILD,
            gate = const P::GATE,
            image = const P::IMAGE,
            start = out(reg) start,
            end = out(reg) end,
            options(nomem, nostack, preserves_flags),
        );
        slice::from_raw_parts(start, end.addr() - start.addr())
    }
}

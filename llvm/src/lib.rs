//! The LLVM inside rustc, wrapped for unisycl.

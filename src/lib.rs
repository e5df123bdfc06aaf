//! Single-source GPU kernels in ordinary Rust.

//! Finds, checks and cuts out the device code of a Rust crate.

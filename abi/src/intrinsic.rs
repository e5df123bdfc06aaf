//! The functions of the `unisycl` crate that the compiler knows by name.

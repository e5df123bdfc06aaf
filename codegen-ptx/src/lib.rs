//! Compiles unisycl device modules to PTX.

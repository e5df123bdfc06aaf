//! Mathematics and compiler built-ins for unisycl device code.

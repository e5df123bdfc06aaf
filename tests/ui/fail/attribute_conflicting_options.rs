use unisycl::prelude::*;

#[sycl_kernel(fp_contract, fast_math)]
pub fn both(_: Item) {}

#[sycl_kernel(fast_math, fast_math)]
pub fn twice(_: Item) {}

#[sycl_kernel(fast_math = true)]
pub fn valued(_: Item) {}

#[sycl_kernel("fast_math")]
pub fn quoted(_: Item) {}

fn main() {}

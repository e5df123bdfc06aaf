use unisycl::prelude::*;

#[sycl_kernel]
struct Particle(f32);

#[sycl_host]
mod launches {}

trait Step {
    #[sycl_kernel]
    fn step(item: Item);
}

fn main() {
    _ = Particle(1.0).0;
}

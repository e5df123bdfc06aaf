use unisycl::prelude::*;

#[sycl_kernel]
pub fn scale<T: Copy + std::ops::MulAssign>(_item: Item, factor: T, x: &mut T) {
    *x *= factor;
}

#[sycl_host]
pub fn double(queue: &Queue, x: &mut Buffer<f32>) -> unisycl::Result<Event> {
    queue.parallel_for(x.len(), (2.0, x), scale::<f32>)
}

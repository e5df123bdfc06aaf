use std::cell::Cell;

use unisycl::prelude::*;

fn through_elements(queue: &Queue) {
    let _items = queue.filled(1, None::<NdItem>);
    let _cells = queue.filled(1, None::<&Shared<u32>>);
}

#[sycl_host]
fn through_a_capture(queue: &Queue, kept: &'static Cell<Option<NdItem>>) {
    let (range, keep) = (NdRange::new(1, 1), move |item| kept.set(Some(item)));
    let _ = queue.parallel_for(range, (), #[sycl_kernel] move |item| keep(item));
}

fn main() {}

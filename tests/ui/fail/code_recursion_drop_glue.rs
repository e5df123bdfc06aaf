use unisycl::prelude::*;

struct List {
    value: u32,
    next: Option<Box<List>>,
}

#[sycl_kernel]
fn step(_: Item, x: &mut u32) {
    let list = List { value: *x, next: None };
    *x += list.value + u32::from(list.next.is_some());
}

fn main() -> unisycl::Result<()> {
    let queue = Queue::new(&Device::select()?)?;
    queue.parallel_for(1, (&mut queue.zeroed(1)?,), step)?;
    Ok(())
}

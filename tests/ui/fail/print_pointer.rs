use unisycl::prelude::*;

#[sycl_kernel]
fn step(_: Item, x: &mut u32) {
    let parity = if *x % 2 == 0 { "even" } else { "odd" };
    unisycl::println!("{parity}");
    unisycl::println!("{} {:?}", *x, Some(parity));
}

fn main() -> unisycl::Result<()> {
    let queue = Queue::new(&Device::select()?)?;
    queue.parallel_for(1, (&mut queue.zeroed(1)?,), step)?;
    Ok(())
}

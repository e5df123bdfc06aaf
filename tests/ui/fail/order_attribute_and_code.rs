use unisycl::prelude::*;

#[sycl_kernel(fast)]
fn first(_: Item, x: &mut u32) {
    *x = 0;
}

#[sycl_kernel]
fn second(item: Item, x: &mut u32, table: [u32; 2048]) {
    *x = *Box::new(table[item.id()]);
}

fn main() -> unisycl::Result<()> {
    let queue = Queue::new(&Device::select()?)?;
    let mut x = queue.zeroed::<u32>(1)?;
    queue.parallel_for(1, (&mut x,), first)?;
    queue.parallel_for(1, (&mut x, Value([0; 2048])), second)?;
    Ok(())
}

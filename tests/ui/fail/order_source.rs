use unisycl::prelude::*;

#[sycl_kernel]
fn first(_: Item, x: &mut u32) {
    log(*x);
    *x = *Box::new(1);
}

#[sycl_kernel]
fn second(item: Item, x: &mut u32, table: [u32; 2048]) {
    *x = table[item.id()];
}

#[sycl_kernel]
fn third(_: Item, x: &mut u32) {
    log(*x);
    log(*x + 1);
}

fn log(n: u32) {
    println!("{n}");
}

fn main() -> unisycl::Result<()> {
    let queue = Queue::new(&Device::select()?)?;
    let mut x = queue.zeroed::<u32>(1)?;
    queue.parallel_for(1, (&mut x,), third)?;
    queue.parallel_for(1, (&mut x, Value([0; 2048])), second)?;
    queue.parallel_for(1, (&mut x,), first)?;
    Ok(())
}

use unisycl::prelude::*;

#[derive(Clone, Copy)]
union Word {
    bits: usize,
    _name: &'static u8,
}

#[sycl_kernel]
fn step(_: Item, word: Word) {
    assert!(unsafe { word.bits } == 0);
}

fn main() -> unisycl::Result<()> {
    let queue = Queue::new(&Device::select()?)?;
    queue.parallel_for(1, (Value(Word { bits: 0 }),), step)?;
    Ok(())
}

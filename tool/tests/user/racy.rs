use unisycl::prelude::*;

#[sycl_kernel]
pub fn mark(_item: Item, flag: &[Shared<u32>]) {
    flag[0].set(flag[0].get() | 1);
}

#[test]
fn the_flag_is_set() -> unisycl::Result<()> {
    let queue = Queue::new(&Device::select()?)?;
    let mut flag = queue.zeroed::<u32>(1)?;
    queue.parallel_for(64, (flag.shared(),), mark)?;
    queue.wait()?;
    assert_eq!(queue.download(&flag)?, [1]);
    Ok(())
}

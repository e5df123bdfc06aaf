use unisycl::prelude::*;

#[sycl_kernel(work_group_size = 0)]
fn none(_: NdItem) {}

#[sycl_kernel(work_group_size = [32, 33])]
fn large(_: NdItem<2>) {}

#[sycl_kernel(work_group_size = [65, 1, 1])]
fn deep(_: NdItem<3>) {}

fn main() -> unisycl::Result<()> {
    let queue = Queue::new(&Device::select()?)?;
    queue.parallel_for(NdRange::new(0, 0), (), none)?;
    queue.parallel_for(NdRange::new([32, 33], [32, 33]), (), large)?;
    queue.parallel_for(NdRange::new([65, 1, 1], [65, 1, 1]), (), deep)?;
    Ok(())
}

use unisycl::prelude::*;

#[sycl_host]
fn main() -> unisycl::Result<()> {
    let queue = Queue::new(&Device::select()?)?;
    let (range, mut x) = (NdRange::new(4, 4), queue.zeroed::<u32>(4)?);
    queue.parallel_for(range, (&x, &mut x), #[sycl_kernel] |_, _, _| {})?;
    queue.parallel_for(range, (x.slice(..2)?, x.slice_mut(1..)?), #[sycl_kernel] |_, _, _| {})?;
    queue.parallel_for(range, (x.slice(1..)?, Reduction::sum(x.slice_mut(..1)?)), #[sycl_kernel] |_, _, _| {})?;
    queue.parallel_for(range, (x.view([2, 2])?, x.view_mut([2, 2])?.shared()), #[sycl_kernel] |_, _, _| {})?;
    queue.parallel_for(range, (x.shared(), &x), #[sycl_kernel] |_, _, _| {})?;
    queue.parallel_for(range, (x.chunks_mut(1), x.chunks_mut(2)), #[sycl_kernel] |_, _, _| {})?;
    queue.parallel_for(range, (x.per_item(), x.per_group()), #[sycl_kernel] |_, _, _| {})?;
    Ok(())
}

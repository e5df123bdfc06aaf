//! Barriers and collectives work in the helpers of another crate.

use unisycl::Result;
use unisycl::prelude::*;
use unisycl_test_crates::{count_by_parity, from_further_on, from_the_next};
use unisycl_test_support::on_every_device;

on_every_device!(helpers_wait_for_the_group);

#[sycl_kernel]
fn call_helpers(item: NdItem, ring: &[Shared<u32>], cell: &Shared<u32>, out: &mut [u32; 3]) {
    let id = item.local_id() as u32;
    *out = [
        from_the_next(item, ring, id),
        from_further_on(item, ring, id, item.group_id()),
        count_by_parity(item.group(), cell),
    ];
}

fn helpers_wait_for_the_group(queue: &Queue) -> Result<()> {
    for size in [1, 37, 128] {
        let mut out = queue.zeroed(3 * size)?;
        let arguments = (LocalSlice::new(size), Local::new(), &mut out);
        queue.parallel_for(NdRange::new(3 * size, size), arguments, call_helpers)?;
        for (index, actual) in queue.download(&out)?.into_iter().enumerate() {
            let (group, id) = (index / size, index % size);
            let expected = [(id + 1) % size, (id + group) % size, size / (1 + id % 2)];
            assert_eq!(actual, expected.map(|it| it as u32), "{index} of {size}");
        }
    }
    Ok(())
}

//! The ways to read part of a buffer, and to write more than one's own element.

use unisycl::Result;
use unisycl::prelude::*;
use unisycl_test_support::on_every_device;

use crate::panics::panic_of;

on_every_device!(
    slices_leave_the_rest_alone,
    chunks_follow_the_linear_id_in_any_range,
    a_group_has_one_slot,
    views_in_a_padded_range,
    a_view_checks_each_index,
    a_single_task_runs_once,
);

#[sycl_kernel]
fn add_reversed(item: Item, x: &[u16], y: &mut u16) {
    *y += x[x.len() - 1 - item.id()];
}

fn slices_leave_the_rest_alone(queue: &Queue) -> Result<()> {
    let (x, mut y) = (queue.upload(&[1, 2, 3, 4, 5])?, queue.filled(6, 10)?);
    queue.parallel_for(3, (x.slice(1..=3)?, y.slice_mut(3..)?), add_reversed)?;
    queue.parallel_for(0, (x.slice(5..)?, y.slice_mut(..0)?), add_reversed)?;
    assert_eq!(queue.download(&y)?, [10, 10, 10, 14, 13, 12]);
    Ok(())
}

/// No item chooses its index or its stride, so no two can get one element.
#[sycl_host]
fn chunks_follow_the_linear_id_in_any_range(queue: &Queue) -> Result<()> {
    for chunk_len in [1, 2, 4, 11, usize::MAX / 2 + 1] {
        let mut owners = queue.zeroed::<usize>(13)?;
        let chunks = owners.slice_mut(1..12)?.chunks_mut(chunk_len);
        queue.parallel_for(
            NdRange::padded([3, 3], [2, 2]),
            (chunks,),
            #[sycl_kernel]
            |item, chunk| {
                chunk
                    .iter_mut()
                    .for_each(|owner| *owner += 100 + item.global_linear_id());
            },
        )?;
        let inside = (0..11).map(|index| 100 + index / chunk_len);
        assert_eq!(
            queue.download(&owners)?,
            Vec::from_iter([0].into_iter().chain(inside).chain([0]))
        );
    }
    Ok(())
}

#[sycl_host]
fn a_group_has_one_slot(queue: &Queue) -> Result<()> {
    let mut slots = queue.filled(6, (0, None))?;
    queue.parallel_for(
        NdRange::new([4, 9], [2, 3]),
        (slots.per_group(),),
        #[sycl_kernel]
        |item, slot| {
            if let Some(slot) = slot {
                *slot = (slot.0 + 1, Some(item.global_id()));
            }
        },
    )?;
    assert_eq!(
        queue.download(&slots)?,
        Vec::from_iter((0..6).map(|g| (1, Some([g / 3 * 2, g % 3 * 3]))))
    );
    Ok(())
}

#[sycl_kernel]
fn permute(
    item: NdItem<3>,
    from: View<u32, 3>,
    own: Option<&mut u32>,
    scattered: View<Shared<u32>, 3>,
) {
    let [z, y, x] = item.global_id();
    assert_eq!(own.is_some(), from.get([z, y, x]).is_some());
    if let Some(own) = own {
        let plane = from.plane(z);
        *own = plane.row(y).iter().sum::<u32>() + 1000 * plane.column(x).sum::<u32>();
        scattered[[x, y, z]].set(from[[z, y, x]]);
        assert!(from.shape() == [2, 3, 5] && from.as_slice().len() == 30);
    }
}

fn views_in_a_padded_range(queue: &Queue) -> Result<()> {
    let from = queue.upload(&Vec::from_iter(0..31))?;
    let (mut own, mut scattered) = (queue.zeroed(30)?, queue.zeroed(30)?);
    let arguments = (
        from.slice(..30)?.view([2, 3, 5])?,
        own.view_mut([2, 3, 5])?.per_item(),
        scattered.view_mut([5, 3, 2])?.shared(),
    );
    queue.parallel_for(NdRange::padded([2, 3, 5], [3, 2, 4]), arguments, permute)?;
    let sums = (0..30).map(|i| (i / 5 * 25 + 10) + 1000 * (i / 15 * 45 + i % 5 * 3 + 15));
    assert_eq!(queue.download(&own)?, Vec::from_iter(sums));
    let transposed = (0..30).map(|i| i % 2 * 15 + i / 2 % 3 * 5 + i / 6);
    assert_eq!(queue.download(&scattered)?, Vec::from_iter(transposed));
    Ok(())
}

#[sycl_kernel]
fn pick(_: Item, index: [usize; 2], from: View<u8, 2>, out: &mut u8) {
    *out = from[index];
}

fn a_view_checks_each_index(queue: &Queue) -> Result<()> {
    let from = queue.upload(&[0, 1, 2, 3, 4, 5])?;
    for (index, axis, len) in [
        ([0, 3], 1, 3),
        ([2, 0], 0, 2),
        ([1 << 32, 0], 0, 2),
        ([1, usize::MAX], 1, 3),
    ] {
        queue.single_task((index, from.view([2, 3])?, &mut queue.zeroed(1)?), pick)?;
        let panic = panic_of(queue.wait());
        let message = format!(
            "index out of bounds: the len of axis {axis} is {len} but the index is {}",
            index[axis]
        );
        assert_eq!((panic.message(), panic.file()), (&*message, file!()));
    }
    Ok(())
}

#[sycl_host]
fn a_single_task_runs_once(queue: &Queue) -> Result<()> {
    let mut x = queue.upload(&[1, 2, 3])?;
    queue.single_task(
        (x.chunks_mut(x.len()),),
        #[sycl_kernel]
        |_, x| x.rotate_left(1),
    )?;
    assert_eq!(queue.download(&x)?, [2, 3, 1]);
    Ok(())
}

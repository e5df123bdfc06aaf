//! Every item of a range runs once, whatever the range's shape.

use unisycl::Result;
use unisycl::prelude::*;
use unisycl_test_support::on_every_device;

use crate::launch_errors::assert_refused;

on_every_device!(
    one_dimension,
    two_dimensions,
    three_dimensions,
    impossible_ranges_are_refused
);

#[sycl_host]
fn one_dimension(queue: &Queue) -> Result<()> {
    for len in [0, 1, 255, 257, 70_000] {
        let mut out = queue.zeroed::<usize>(len)?;
        queue.parallel_for(
            len,
            (&mut out,),
            #[sycl_kernel]
            |item, out| {
                assert_eq!(item.id(), item.linear_id());
                *out += item.range() + item.id();
            },
        )?;
        assert!(queue.download(&out)?.into_iter().eq(len..2 * len), "{len}");
    }
    Ok(())
}

#[sycl_host]
fn two_dimensions(queue: &Queue) -> Result<()> {
    for range @ [rows, columns] in [[0, 5], [5, 0], [3, 300], [70_000, 1], [1, 70_000]] {
        let mut out = queue.zeroed::<usize>(rows * columns)?;
        queue.parallel_for(
            range,
            (&mut out,),
            #[sycl_kernel]
            move |item, out| {
                let [row, column] = item.id();
                assert!(item.range() == range && row < rows && column < columns);
                *out += 1 + row * columns + column;
            },
        )?;
        assert!(
            queue.download(&out)?.into_iter().eq(1..=out.len()),
            "{range:?}"
        );
    }
    Ok(())
}

#[sycl_kernel]
fn number(item: Item<3>, out: &mut usize) {
    let ([plane, row, column], [_, rows, columns]) = (item.id(), item.range());
    *out += 1 + (plane * rows + row) * columns + column;
}

fn three_dimensions(queue: &Queue) -> Result<()> {
    let ranges = [
        [2, 0, 2],
        [5, 7, 37],
        [1, 1, 70_000],
        [1, 70_000, 1],
        [70_000, 1, 1],
    ];
    for range in ranges {
        let mut out = queue.zeroed::<usize>(range.iter().product())?;
        queue.parallel_for(range, (&mut out,), number)?;
        assert!(
            queue.download(&out)?.into_iter().eq(1..=out.len()),
            "{range:?}"
        );
    }
    Ok(())
}

fn impossible_ranges_are_refused(queue: &Queue) -> Result<()> {
    let mut out = queue.zeroed::<usize>(0)?;
    // The product wraps to the buffer's length.
    let overflow = queue.parallel_for([1 << 32, 1 << 32, 1], (&mut out,), number);
    assert_refused(
        overflow,
        "the size of the range [4294967296, 4294967296, 1] overflows",
    );
    let mismatch = queue.parallel_for([1, 1, 1], (&mut out,), number);
    assert_refused(mismatch, "has 0 elements, and needs 1: one for each item");
    queue.parallel_for([usize::MAX, usize::MAX, 0], (&mut out,), number)?;
    queue.wait()
}

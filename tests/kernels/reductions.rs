//! Reductions as launch arguments.

use unisycl::Result;
use unisycl::operator::{Max, Min, Operator, Sum};
use unisycl::prelude::*;
use unisycl_test_support::on_every_device;

use crate::panics::panic_of;

on_every_device!(
    several_in_one_kernel,
    over_every_kind_of_range,
    floats_give_the_same_bits_every_time,
    a_panic_names_its_item,
    values_may_be_empty_or_over_aligned,
);

/// The greatest value, and the least index that has it.
fn arg_max(a: [i64; 2], b: [i64; 2]) -> [i64; 2] {
    if (a[0], b[1]) > (b[0], a[1]) { a } else { b }
}

#[sycl_kernel]
fn summarize(
    item: Item,
    x: &[i32],
    sum: &mut Reducer<i64, Sum>,
    min: &mut Reducer<i8, Min>,
    max: &mut Reducer<f64, Max>,
    best: &mut Reducer<[i64; 2], impl Operator<[i64; 2]>>,
    doubled: &mut i32,
) {
    let x = x[item.id()];
    *sum += x.into();
    if x % 2 != 0 {
        min.combine(x as i8);
    }
    max.combine(x.into());
    max.combine(f64::NAN);
    best.combine([x.into(), item.id() as i64]);
    *doubled = 2 * x;
}

fn several_in_one_kernel(queue: &Queue) -> Result<()> {
    let (mut sum, mut min) = (queue.upload(&[77, 77, 77])?, queue.upload(&[-1])?);
    let (mut max, mut best) = (queue.upload(&[1e9])?, queue.zeroed(1)?);
    for n in [1, 255, 4097, 0, 9001] {
        let x: Vec<i32> = (0..n).map(|i| (i * 7919 + 3) % 201 - 100).collect();
        let mut doubled = queue.zeroed(x.len())?;
        let arguments = (
            &queue.upload(&x)?,
            Reduction::sum(sum.slice_mut(1..2)?),
            Reduction::min(&mut min),
            Reduction::max(&mut max),
            Reduction::new(&mut best, [i64::MIN, 0], arg_max),
            &mut doubled,
        );
        queue.parallel_for(x.len(), arguments, summarize)?;

        let odd = x.iter().filter(|&x| x % 2 != 0).map(|&x| x as i8);
        let pairs = (0..).zip(&x).map(|(i, &x)| [x.into(), i]);
        assert_eq!(
            queue.download(&sum)?,
            [77, x.iter().sum::<i32>().into(), 77]
        );
        assert_eq!(queue.download(&min)?, [odd.fold(i8::MAX, i8::min)]);
        assert_eq!(
            queue.download(&max)?,
            [x.iter().fold(f64::NEG_INFINITY, |a, &b| a.max(b.into()))]
        );
        assert_eq!(queue.download(&best)?, [pairs.fold([i64::MIN, 0], arg_max)]);
        assert_eq!(
            queue.download(&doubled)?,
            Vec::from_iter(x.iter().map(|x| 2 * x))
        );
    }
    Ok(())
}

#[sycl_host]
fn over_every_kind_of_range(queue: &Queue) -> Result<()> {
    let mut result = queue.zeroed::<usize>(1)?;
    queue.parallel_for(
        [3, 50, 31],
        (Reduction::sum(&mut result),),
        #[sycl_kernel(work_group_size = [1, 5, 7])]
        |item, sum| {
            let [z, y, x] = item.id();
            assert_eq!(item.linear_id(), (z * 50 + y) * 31 + x);
            *sum += item.linear_id();
        },
    )?;
    assert_eq!(queue.download(&result)?, [4650 * 4649 / 2]);

    let modulus = 1009;
    for rows in [0, 2, 42] {
        let product = Reduction::new(&mut result, 1, move |a, b| a * b % modulus);
        queue.parallel_for(
            NdRange::new([rows, 6], [2, 3]),
            (product,),
            #[sycl_kernel]
            |item, product| {
                if item.local_linear_id() == 4 {
                    return;
                }
                product.combine(item.global_linear_id() + 1);
            },
        )?;
        let ids = (0..rows * 6).filter(|id| [id / 6 % 2, id % 3] != [1, 1]);
        assert_eq!(
            queue.download(&result)?,
            [ids.fold(1, |a, id| a * (id + 1) % modulus)]
        );
    }
    Ok(())
}

#[sycl_kernel]
fn harmonic(item: Item, stop: usize, sum: &mut Reducer<f32, Sum>) {
    assert!(item.id() != stop);
    *sum += 1.0 / (item.id() + 1) as f32;
}

fn floats_give_the_same_bits_every_time(queue: &Queue) -> Result<()> {
    let mut sums = queue.zeroed::<f32>(5)?;
    for run in 0..5 {
        queue.parallel_for(
            30_000,
            (usize::MAX, Reduction::sum(sums.slice_mut(run..=run)?)),
            harmonic,
        )?;
    }
    let sums = queue.download(&sums)?;
    assert_eq!(sums, [sums[0]; 5]);
    assert!(
        (f64::from(sums[0]) - (30_000f64.ln() + 0.577_232)).abs() < 1e-5,
        "{}",
        sums[0]
    );
    Ok(())
}

fn a_panic_names_its_item(queue: &Queue) -> Result<()> {
    let mut sum = queue.zeroed(1)?;
    queue.parallel_for(9000, (8765, Reduction::sum(&mut sum)), harmonic)?;
    assert_eq!(panic_of(queue.download(&sum)).item(), [8765]);

    let mut sum = queue.zeroed(1)?;
    queue.parallel_for(2, (9, Reduction::sum(&mut sum)), harmonic)?;
    assert_eq!(queue.download(&sum)?, [1.5]);
    Ok(())
}

/// As large and as aligned as a value may be.
#[derive(Clone, Copy)]
#[repr(C, align(256))]
struct Wide([u64; 32]);

// SAFETY: it is an array of integers, with no padding.
unsafe impl unisycl::Zeroable for Wide {}
// SAFETY: as above.
unsafe impl unisycl::Pod for Wide {}

#[allow(
    clippy::too_many_arguments,
    reason = "it tries several layouts at once"
)]
#[sycl_kernel]
fn odd_layouts(
    item: NdItem,
    byte: &mut Reducer<u8, Max>,
    nothing: &mut Reducer<[u64; 0], impl Operator<[u64; 0]>>,
    wide: &mut Reducer<Wide, impl Operator<Wide>>,
    (bytes, units): (usize, usize),
    local_bytes: &[Shared<u8>],
    local_units: &[Shared<()>],
    local_wide: &Shared<Wide>,
) {
    assert!(local_bytes.len() == bytes && local_units.len() == units);
    assert!(std::hint::black_box(&raw const *local_wide).is_aligned());
    let () = item.group().broadcast((), 0);
    local_units[units - 1].set(());
    if item.group().is_leader() {
        local_wide.set(Wide(std::array::from_fn(|i| i as u64)));
    }
    item.barrier();
    byte.combine(item.global_id() as u8);
    nothing.combine([]);
    wide.combine(local_wide.get());
}

fn values_may_be_empty_or_over_aligned(queue: &Queue) -> Result<()> {
    let (mut byte, mut nothing, mut wide) = (queue.zeroed(1)?, queue.zeroed(1)?, queue.zeroed(1)?);
    let add = |a: Wide, b: Wide| Wide(std::array::from_fn(|i| a.0[i] + b.0[i]));
    let arguments = (
        Reduction::max(&mut byte),
        Reduction::new(&mut nothing, [], |a, _| a),
        Reduction::new(&mut wide, Wide([0; 32]), add),
        Value((3, usize::MAX)),
        LocalSlice::new(3),
        LocalSlice::new(usize::MAX),
        Local::new(),
    );
    queue.parallel_for(NdRange::new(99, 33), arguments, odd_layouts)?;
    assert_eq!(queue.download(&byte)?, [98]);
    assert_eq!(
        queue.download(&wide)?[0].0,
        std::array::from_fn(|i| 99 * i as u64)
    );
    Ok(())
}

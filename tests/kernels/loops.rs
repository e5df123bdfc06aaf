//! Loops at the edges of their counters give what they do on `host`, be it a value or a panic.
//!
//! The arithmetic wraps, so that a dev build has no overflow checks to hide the loops from the passes.

use unisycl::Result;
use unisycl::prelude::*;
use unisycl_test_support::on_every_device;

use crate::panics::panic_of;

on_every_device!(
    a_count_that_starts_at_zero_wraps,
    indices_wrap_as_their_types_do,
    an_index_may_start_undefined
);

const EDGES: [usize; 11] = {
    const MAX: usize = usize::MAX;
    [
        0,
        1,
        5,
        39,
        40,
        254,
        (1 << 32) - 2,
        1 << 32,
        MAX / 2,
        MAX - 2,
        MAX,
    ]
};

/// Runs `walk(a, b, x)` for all pairs of edges. It must end within a few hundred rounds.
#[sycl_host]
fn compare_with_host<F>(queue: &Queue, walk: F) -> Result<()>
where
    F: Fn(usize, usize, &[u32]) -> u32 + Copy + Send + Sync + 'static,
{
    let outcomes = |queue: &Queue| -> Result<Vec<_>> {
        let x = queue.upload(&Vec::from_iter(100..140))?;
        let pairs = EDGES.into_iter().flat_map(|a| EDGES.map(|b| (a, b)));
        let run = |(a, b)| {
            let mut out = queue.zeroed(1)?;
            queue.single_task(
                (&x, &mut out),
                #[sycl_kernel]
                move |_, x, out| *out = walk(a, b, x),
            )?;
            Ok(match queue.download(&out) {
                Ok(out) => format!("{a}, {b}: {}", out[0]),
                failed => format!("{a}, {b}: {}", panic_of(failed).message()),
            })
        };
        pairs.map(run).collect()
    };
    let expected = outcomes(&Queue::new(&Device::named("host")?)?)?;
    for (actual, expected) in outcomes(queue)?.into_iter().zip(expected) {
        assert_eq!(actual, expected);
    }
    Ok(())
}

fn mix(sum: u32, x: u32) -> u32 {
    sum.rotate_left(3) ^ x
}

fn a_count_that_starts_at_zero_wraps(queue: &Queue) -> Result<()> {
    compare_with_host(queue, |end, flip, x| {
        let mut rounds = (end & 0xffff_ffff).wrapping_add(3) / 4;
        let (mut sum, mut index) = (0, 0usize);
        loop {
            if (index ^ flip) & 8 == 0 {
                sum = mix(sum, x[index ^ (sum as usize & 3)]);
            }
            (index, rounds) = (index.wrapping_add(4), rounds.wrapping_sub(1));
            if rounds == 0 {
                break sum;
            }
        }
    })
}

fn indices_wrap_as_their_types_do(queue: &Queue) -> Result<()> {
    compare_with_host(queue, |a, b, x| (a..=b).fold(0, |sum, i| mix(sum, x[i])))?;
    compare_with_host(queue, |a, b, x| {
        (a..b)
            .rev()
            .fold(0, |sum, i| mix(sum, x[i.wrapping_sub(1)]))
    })?;
    compare_with_host(queue, |a, b, x| {
        (a as i32..b as i32).fold(0, |sum, i| mix(sum, x[i as usize]))
    })?;
    compare_with_host(queue, |a, b, x| {
        (0..a as u8).fold(0, |sum, i| mix(sum, x[(usize::from(i) << (b % 64)) | 1]))
    })?;
    compare_with_host(queue, |a, b, x| {
        let (mut sum, mut index) = (0, a);
        while index <= b {
            (sum, index) = (mix(sum, x[index.wrapping_add(3)]), index.wrapping_add(2));
        }
        sum
    })?;
    compare_with_host(queue, |a, b, x| {
        let (mut sum, mut index) = (0, a as u32);
        loop {
            (sum, index) = (
                mix(sum, x[index.wrapping_add(2) as usize]),
                index.wrapping_add(1),
            );
            if index == b as u32 {
                break sum;
            }
        }
    })
}

fn an_index_may_start_undefined(queue: &Queue) -> Result<()> {
    compare_with_host(queue, |a, b, x| {
        let (mut sum, mut index) = (1, (a < 39).then_some(a));
        for _ in (0..b & 255).step_by(4) {
            sum = mix(
                sum,
                index.and_then(|it| x.get(it ^ 1).copied()).unwrap_or(7),
            );
            index = index.map(|it| it.wrapping_add(3));
        }
        sum
    })
}

//! Ranges and arguments.

use unisycl_abi::descriptor::Argument;
use unisycl_runtime::{Device, Error, LaunchProblem};

use crate::support::kernel::{Item, OWN, TestKernel, launch};
use crate::support::kernels::{Fail, Failure, Mix, Stamp, mix, stamp};
use crate::support::{assert_mentions, device, download, expect_panic, queue, zeros};

on_host_and_cuda!(
    every_item_runs_once,
    buffers_and_values_arrive_in_order,
    over_aligned_values_arrive,
    empty_ranges_run_nothing,
    a_range_that_overflows_is_refused,
    an_own_element_buffer_must_match_the_range,
    two_handles_are_the_same_device,
);

const ALWAYS: Failure = Failure {
    first: 0,
    end: u64::MAX,
    code: 0,
};

fn every_item_runs_once(device: &Device) {
    let queue = queue(device);
    for range in [
        [1, 1, 1],
        [257, 1, 1],
        [33, 9, 1],
        [3, 5, 7],
        [70_000, 1, 1],
        [1, 70_000, 1],
        [1, 1, 70_000],
    ] {
        let [width, height, depth] = range;
        let buffer = zeros(&queue, width * height * depth);
        launch::<Stamp<3>>(&queue, range, &[&buffer], ()).unwrap();
        let expected =
            (0..buffer.len()).map(|i| stamp([i % width, i / width % height, i / width / height]));
        let elements = download(&queue, &buffer).unwrap();
        assert!(elements.into_iter().eq(expected), "{range:?}");
    }
}

/// No grid is deeper than 65535 blocks of 64.
#[test]
fn a_second_grid_starts_where_the_first_ends() {
    let queue = queue(&device("cuda"));
    let depth = 65535 * 64 + 3;
    let last = depth as u64 - 1;
    let failure = Failure {
        first: last,
        ..ALWAYS
    };
    launch::<Fail<3>>(&queue, [1, 1, depth], &[], failure).unwrap();
    assert_eq!(expect_panic(queue.wait()).item(), [depth - 1, 0, 0]);
}

fn buffers_and_values_arrive_in_order(device: &Device) {
    let queue = queue(device);
    let x = queue.upload(&[1u64, 2, 3, 4]).unwrap();
    let mut y = queue.upload(&[10u64, 20, 30]).unwrap();
    mix(&queue, &x, &mut y, 100);
    assert_eq!(download(&queue, &y).unwrap(), [131, 162, 193]);
}

#[derive(Clone, Copy)]
#[repr(align(512))]
struct Aligned(u64);

struct StoreAligned;

impl TestKernel for StoreAligned {
    const ARGUMENTS: &[Argument] = &[OWN];
    type Values = Aligned;

    fn run(mut item: Item<'_>, value: &Aligned) {
        assert!(std::hint::black_box(&raw const *value).is_aligned());
        *item.own(0) = value.0;
    }

    fn ptx() -> String {
        "ld.param.u64 %a, [values]; st.global.u64 [%start0], %a;".into()
    }
}

fn over_aligned_values_arrive(device: &Device) {
    let queue = queue(device);
    let buffer = zeros(&queue, 1);
    launch::<StoreAligned>(&queue, [1; 3], &[&buffer], Aligned(77)).unwrap();
    assert_eq!(download(&queue, &buffer).unwrap(), [77]);
}

fn empty_ranges_run_nothing(device: &Device) {
    let queue = queue(device);
    let empty = zeros(&queue, 0);
    for range in [[0, 1, 1], [5, 0, 5], [usize::MAX, usize::MAX, 0]] {
        let event = launch::<Fail<3>>(&queue, range, &[], ALWAYS).unwrap();
        event.wait().unwrap();
        launch::<Stamp<3>>(&queue, range, &[&empty], ()).unwrap();
    }
    assert_eq!(download(&queue, &empty).unwrap(), []);
}

fn a_range_that_overflows_is_refused(device: &Device) {
    let queue = queue(device);
    let error = launch::<Fail<2>>(&queue, [1 << 63, 2, 1], &[], ALWAYS).unwrap_err();
    assert!(matches!(
        &error,
        Error::InvalidLaunch { problem: LaunchProblem::RangeTooLarge { range, .. }, .. }
            if range == &[2, 1 << 63]
    ));
    assert_mentions(error, &[file!()]);
    queue.wait().unwrap();
}

fn an_own_element_buffer_must_match_the_range(device: &Device) {
    let queue = queue(device);
    let (x, y) = (zeros(&queue, 8), zeros(&queue, 4));
    for items in [0, 3, 5] {
        let error = launch::<Mix>(&queue, [items, 1, 1], &[&x, &y], 1).unwrap_err();
        assert!(matches!(
            error,
            Error::InvalidLaunch {
                problem: LaunchProblem::WrongLength { argument: 2, len: 4, needed, .. },
                ..
            } if needed == items
        ));
        assert_mentions(error, &["`Mix`", "one for each item"]);
    }
    assert_eq!(download(&queue, &y).unwrap(), [0; 4]);
}

fn two_handles_are_the_same_device(first: &Device) {
    let (name, _) = first.name().split_once(' ').unwrap();
    let buffer = zeros(&queue(first), 2);
    let queue = queue(&device(name));
    launch::<Stamp<1>>(&queue, [2, 1, 1], &[&buffer], ()).unwrap();
    assert_eq!(download(&queue, &buffer).unwrap(), [1, 2]);
}

#[test]
fn a_buffer_of_another_device_is_refused() {
    let (host, cuda) = (queue(&device("host")), queue(&device("cuda")));
    for (owner, user) in [(&host, &cuda), (&cuda, &host)] {
        let buffer = zeros(owner, 1);
        let launched = launch::<Stamp<1>>(user, [1; 3], &[&buffer], ());
        for error in [launched.unwrap_err(), download(user, &buffer).unwrap_err()] {
            assert!(matches!(error, Error::WrongDevice { .. }));
            assert_mentions(error, &[host.device().name(), cuda.device().name()]);
        }
    }
}

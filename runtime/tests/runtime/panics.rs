//! How a kernel's panic is reported, and how far it spreads.

use std::array;

use unisycl_runtime::{Buffer, Device, Queue};

use crate::support::kernel::launch;
use crate::support::kernels::{Fail, Failure, fail, fail_position, mix};
use crate::support::{assert_mentions, child, download, expect_panic, queue, zeros};

on_host_and_cuda!(
    a_panic_has_its_message_position_and_item,
    the_queue_reports_its_first_panic_once,
    a_million_panics_are_one_error,
    each_event_has_its_own_outcome,
    a_written_buffer_keeps_the_error,
    the_error_spreads_to_what_is_computed,
    the_cause_hides_the_panics_that_it_leads_to,
    a_dropped_queue_logs_only_an_unseen_panic,
);

const OUT_OF_BOUNDS: &str = "index out of bounds: the len is 3 but the index is 3";

/// A buffer whose kernel panics, and the healthy one that the kernel reads.
fn spoil(queue: &Queue) -> (Buffer, Buffer) {
    let (short, mut spoilt) = (zeros(queue, 3), zeros(queue, 4));
    mix(queue, &short, &mut spoilt, 0);
    (spoilt, short)
}

fn a_panic_has_its_message_position_and_item(device: &Device) {
    let queue = queue(device);
    let failure = Failure {
        first: 33,
        end: 34,
        code: 7,
    };
    launch::<Fail<1>>(&queue, [60, 1, 1], &[], failure).unwrap();
    let panic = expect_panic(queue.wait());
    let position = fail_position();
    assert_eq!((panic.kernel(), panic.message()), ("Fail", "code 7"));
    assert_eq!(panic.file(), position.file);
    assert_eq!(
        (panic.line(), panic.column()),
        (position.line, position.column)
    );
    assert_eq!(panic.item(), [33]);
    let text = format!("kernel `Fail` panicked at {position} in item 33: code 7");
    assert_eq!(panic.to_string(), text);

    launch::<Fail<2>>(
        &queue,
        [10, 6, 1],
        &[],
        Failure {
            first: 34,
            end: 35,
            code: 0,
        },
    )
    .unwrap();
    assert_eq!(expect_panic(queue.wait()).item(), [3, 4]);
    launch::<Fail<3>>(&queue, [5, 4, 3], &[], failure).unwrap();
    assert_mentions(expect_panic(queue.wait()), &["in item [1, 2, 3]"]);
}

fn the_queue_reports_its_first_panic_once(device: &Device) {
    let (queue, bystander) = (queue(device), queue(device));
    let buffer = zeros(&queue, 1);
    let event = fail(&queue, Some(1));
    fail(&queue, Some(2));
    bystander.wait().unwrap();
    assert_eq!(expect_panic(event.wait()).message(), "code 1");
    assert_eq!(expect_panic(download(&queue, &buffer)).message(), "code 1");

    fail(&queue, None);
    queue.wait().unwrap();
    assert_eq!(download(&queue, &buffer).unwrap(), [0]);
    assert_eq!(expect_panic(event.wait()).message(), "code 1");
}

fn a_million_panics_are_one_error(device: &Device) {
    let transcript = child::run(&[], || {
        let queue = queue(device);
        let failure = Failure {
            first: 0,
            end: u64::MAX,
            code: 9,
        };
        launch::<Fail>(&queue, [1_000_000, 1, 1], &[], failure).unwrap();
        assert_eq!(expect_panic(queue.wait()).message(), "code 9");
        queue.wait().unwrap();
    });
    assert_eq!(transcript.stderr, "");
}

/// There are enough launches for every fault record to be used several times.
fn each_event_has_its_own_outcome(device: &Device) {
    let queue = queue(device);
    let codes = (0..4000).map(|n| (n % 97 == 5).then_some(n));
    let events: Vec<_> = codes.map(|code| (code, fail(&queue, code))).collect();
    for (code, event) in events {
        match code {
            Some(code) => assert_eq!(expect_panic(event.wait()).message(), format!("code {code}")),
            None => event.wait().unwrap(),
        }
    }
    assert_eq!(expect_panic(queue.wait()).message(), "code 5");
}

fn a_written_buffer_keeps_the_error(device: &Device) {
    let (queue, other) = (queue(device), queue(device));
    let (spoilt, healthy) = spoil(&queue);
    for queue in [&other, &queue, &queue, &other] {
        assert_eq!(
            expect_panic(download(queue, &spoilt)).message(),
            OUT_OF_BOUNDS
        );
        assert_eq!(download(queue, &healthy).unwrap(), [0; 3]);
    }

    mix(&queue, &zeros(&queue, 4), &mut { spoilt }, 0);
    assert_eq!(expect_panic(queue.wait()).message(), OUT_OF_BOUNDS);
}

fn the_error_spreads_to_what_is_computed(device: &Device) {
    let queues: [Queue; 3] = array::from_fn(|_| queue(device));
    for already_known in [false, true] {
        let [mut child, mut grandchild, mut unrelated] = array::from_fn(|_| zeros(&queues[0], 3));
        let (spoilt, healthy) = spoil(&queues[0]);
        if already_known {
            expect_panic(queues[0].wait());
        }
        mix(&queues[1], &spoilt, &mut child, 0);
        let event = mix(&queues[2], &child, &mut grandchild, 0);
        let bystander = mix(&queues[2], &healthy, &mut unrelated, 6);

        assert_eq!(expect_panic(event.wait()).message(), OUT_OF_BOUNDS);
        bystander.wait().unwrap();
        assert_eq!(queues[0].wait().is_ok(), already_known);
        for queue in &queues[1..] {
            assert_eq!(expect_panic(queue.wait()).message(), OUT_OF_BOUNDS);
        }
        for buffer in [&child, &grandchild] {
            assert_eq!(
                expect_panic(download(&queues[0], buffer)).message(),
                OUT_OF_BOUNDS
            );
        }
        assert_eq!(download(&queues[0], &unrelated).unwrap(), [6; 3]);
    }
}

fn the_cause_hides_the_panics_that_it_leads_to(device: &Device) {
    let queue = queue(device);
    let mut longer = zeros(&queue, 5);
    let (spoilt, _short) = spoil(&queue);
    let event = mix(&queue, &spoilt, &mut longer, 0);
    assert_eq!(expect_panic(event.wait()).message(), OUT_OF_BOUNDS);
    expect_panic(queue.wait());
}

fn a_dropped_queue_logs_only_an_unseen_panic(device: &Device) {
    let transcript = child::run(&[], || {
        let seen = queue(device);
        expect_panic(fail(&seen, Some(1)).wait());
        drop(seen);
        let event = fail(&queue(device), Some(2));
        assert_eq!(expect_panic(event.wait()).message(), "code 2");
    });
    assert_eq!(transcript.stderr.lines().count(), 1);
    assert_mentions(transcript.stderr, &["dropped", "code 2"]);
}

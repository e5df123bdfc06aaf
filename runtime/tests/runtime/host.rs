//! The threads and the panic hook of the `host` device.

use std::hint::black_box;
use std::panic;
use std::sync::Barrier;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread::available_parallelism;

use unisycl_runtime::{Event, Queue};

use crate::support::kernel::{Item, TestKernel, launch, position};
use crate::support::kernels::{Stamp, fail};
use crate::support::{assert_mentions, child, device, download, expect_panic, queue, zeros};

/// Calls a function with each item's index.
struct Call;

type Function = &'static (dyn Fn(usize) + Sync);

impl TestKernel for Call {
    type Values = Function;

    fn run(item: Item<'_>, function: &Function) {
        function(item.linear);
    }
}

fn call(queue: &Queue, items: usize, function: impl Fn(usize) + Sync + 'static) -> Event {
    launch::<Call>(queue, [items, 1, 1], &[], Box::leak(Box::new(function))).unwrap()
}

fn host_queue() -> Queue {
    queue(&device("host"))
}

/// No item gets past the barrier until each thread has one.
#[test]
fn every_thread_takes_part_and_has_a_large_stack() {
    let threads = available_parallelism().unwrap().get();
    let barrier = Barrier::new(threads);
    let queue = host_queue();
    call(&queue, threads, move |_| {
        barrier.wait();
        black_box(&mut [1u8; 24 << 20]);
    });
    queue.wait().unwrap();
    assert_mentions(queue.device().name(), &[&format!("host ({threads} thread")]);
}

/// The first launch cannot end until its caller has seen another queue's launch end.
#[test]
fn launches_are_asynchronous_and_queues_independent() {
    static GATE: Barrier = Barrier::new(2);
    let (blocked, free) = (host_queue(), host_queue());
    let buffer = zeros(&free, 1);
    call(&blocked, 1, |_| {
        GATE.wait();
    });
    launch::<Stamp<1>>(&free, [1; 3], &[&buffer], ()).unwrap();
    assert_eq!(download(&free, &buffer).unwrap(), [1]);
    GATE.wait();
    blocked.wait().unwrap();
}

#[test]
fn a_launch_that_has_every_thread_does_not_hold_up_another() {
    child::run(&[], || {
        let threads = available_parallelism().unwrap().get();
        let gate: &Barrier = Box::leak(Box::new(Barrier::new(threads + 1)));
        let (greedy, free) = (host_queue(), host_queue());
        call(&greedy, threads, move |_| {
            gate.wait();
            gate.wait();
        });
        gate.wait();
        call(&free, 1000, |_| {}).wait().unwrap();
        gate.wait();
    });
}

#[test]
fn a_caller_may_block_inside_rayon() {
    let pool = rayon_core::ThreadPoolBuilder::new()
        .num_threads(1)
        .build()
        .unwrap();
    let elements = pool.install(|| {
        let queue = host_queue();
        let buffer = zeros(&queue, 1000);
        launch::<Stamp<1>>(&queue, [1000, 1, 1], &[&buffer], ()).unwrap();
        download(&queue, &buffer).unwrap()
    });
    assert!(elements.into_iter().eq(1..=1000));
}

/// Only one item panics, and the others would take years.
#[test]
fn a_panic_stops_the_launch() {
    let queue = host_queue();
    call(&queue, usize::MAX, |index| assert_ne!(index, 0));
    assert_eq!(expect_panic(queue.wait()).item(), [0]);
}

#[test]
fn a_payload_need_not_be_text() {
    let queue = host_queue();
    call(&queue, 1, |_| panic::panic_any(5));
    assert_eq!(expect_panic(queue.wait()).message(), "Box<dyn Any>");
}

#[test]
fn an_earlier_hook_gets_the_panics_outside_kernels() {
    static CALLS: AtomicUsize = AtomicUsize::new(0);
    child::run(&[], || {
        panic::set_hook(Box::new(|_| {
            CALLS.fetch_add(1, Ordering::Relaxed);
        }));
        expect_panic(fail(&host_queue(), Some(1)).wait());
        assert_eq!(CALLS.load(Ordering::Relaxed), 0);
        panic::catch_unwind(|| panic!("outside")).unwrap_err();
        assert_eq!(CALLS.load(Ordering::Relaxed), 1);
    });
}

#[test]
fn without_our_hook_a_panic_is_placed_at_the_kernel() {
    child::run(&[], || {
        let queue = host_queue();
        drop(panic::take_hook());
        let panic = expect_panic(fail(&queue, Some(1)).wait());
        assert_eq!(panic.message(), "code 1");
        assert_eq!((panic.file(), panic.line()), (&*position(1).file, 1));
    });
}

#[test]
fn a_panic_that_aborts_is_not_silenced() {
    extern "C" fn cannot_unwind() {
        panic!("at the boundary");
    }

    let transcript = child::run_to_any_end(&[], || {
        call(&host_queue(), 1, |_| cannot_unwind());
    });
    assert!(!transcript.status.success());
    assert_mentions(
        transcript.stderr,
        &["panic in a function that cannot unwind"],
    );
}

//! Host callbacks.

use std::sync::mpsc::channel;
use std::sync::{Arc, Barrier};

use unisycl::prelude::*;
use unisycl::{Error, Result};
use unisycl_test_support::on_every_device;

use crate::support::{Gate, coded, fail, mix};

on_every_device!(
    they_run_between_the_work_before_and_after,
    they_get_the_status_and_leave_it,
    they_may_use_the_runtime,
    their_panics_are_errors,
    waiting_for_their_own_queue_is_an_error,
    a_cycle_through_other_queues_is_an_error,
    they_may_flood_and_drop_their_own_queue,
);

fn they_run_between_the_work_before_and_after(queue: &Queue) -> Result<()> {
    let (x, mut y) = (queue.zeroed(1)?, queue.zeroed(1)?);
    let (sender, receiver) = channel();
    let (give, take) = channel::<Event>();
    let before = mix(queue, &x, &mut y, 1)?;
    let first = sender.clone();
    queue.enqueue_callback(move |_| {
        let after = take.recv().unwrap();
        first
            .send([before, after].map(|it| it.query().unwrap()))
            .unwrap();
    })?;
    let after = mix(queue, &x, &mut y, 2)?;
    give.send(after.clone()).unwrap();
    queue.enqueue_callback(move |_| sender.send([after.query().unwrap(); 2]).unwrap())?;
    assert_eq!(Vec::from_iter(receiver), [[true, false], [true, true]]);
    Ok(())
}

fn they_get_the_status_and_leave_it(queue: &Queue) -> Result<()> {
    let (x, mut y) = (queue.zeroed(1)?, queue.zeroed(1)?);
    let (sender, receiver) = channel();
    let report = || {
        let sender = sender.clone();
        queue.enqueue_callback(move |status| sender.send(coded(status)).unwrap())
    };
    report()?;
    fail(queue, &x, &mut y, 4)?;
    report()?;
    report()?.wait()?;
    assert_eq!(coded(queue.wait()), Err(4));
    report()?.wait()?;
    let statuses: Vec<_> = receiver.try_iter().collect();
    assert_eq!(statuses, [Ok(()), Err(4), Err(4), Ok(())]);
    Ok(())
}

/// Allocating, compiling and freeing can each make a driver wait for all its streams.
fn they_may_use_the_runtime(queue: &Queue) -> Result<()> {
    let (device, x) = (queue.device().clone(), queue.filled(2, 5)?);
    let (sender, receiver) = channel();
    let work = move || {
        let other = Queue::new(&device)?;
        let (mut y, mut pinned) = (other.zeroed(2)?, Pinned::filled(&other, 2, 0)?);
        mix(&other, &x, &mut y, 1)?;
        other.copy_async(&y, &mut pinned)?;
        pinned.into_vec()
    };
    queue.enqueue_callback(move |_| sender.send(work()).unwrap())?;
    queue.fill_async(&mut queue.zeroed(1)?, 1)?;
    assert_eq!(receiver.recv().unwrap()?, [6, 6]);
    queue.wait()
}

fn their_panics_are_errors(queue: &Queue) -> Result<()> {
    let mut x = queue.zeroed(1)?;
    let event = queue.enqueue_callback(|_| panic!("oh {}", "no"))?;
    queue.fill_async(&mut x, 3)?;
    for result in [event.wait(), queue.wait()] {
        assert!(matches!(result, Err(Error::CallbackPanic { message, .. }) if message == "oh no"));
    }
    assert_eq!(queue.download(&x)?, [3]);
    Ok(())
}

fn waiting_for_their_own_queue_is_an_error(queue: &Queue) -> Result<()> {
    let own = Arc::new(Queue::new(queue.device())?);
    let mut x = own.zeroed(1)?;
    let earlier = own.fill_async(&mut x, 1)?;
    let inner = Arc::clone(&own);
    own.enqueue_callback(move |_| {
        earlier.wait().unwrap();
        let later = inner.fill_async(&mut x, 2).unwrap();
        for result in [
            inner.wait(),
            later.wait(),
            inner.download(&x).map(drop),
            x.close(),
        ] {
            assert!(matches!(result, Err(Error::Deadlock { .. })));
        }
    })?
    .wait()?;
    own.wait()
}

fn a_cycle_through_other_queues_is_an_error(queue: &Queue) -> Result<()> {
    let device = queue.device();
    let queues = [Queue::new(device)?, Queue::new(device)?].map(Arc::new);
    let (sender, receiver) = channel();
    let barrier = Arc::new(Barrier::new(2));
    for (own, other) in [(0, 1), (1, 0)] {
        let (other, sender, barrier) = (queues[other].clone(), sender.clone(), barrier.clone());
        queues[own].enqueue_callback(move |_| {
            barrier.wait();
            sender.send(other.wait()).unwrap();
        })?;
    }
    let results = [receiver.recv().unwrap(), receiver.recv().unwrap()];
    assert!((results.iter()).any(|it| matches!(it, Err(Error::Deadlock { .. }))));

    // Here the other queue only waits for a buffer that is written behind the callback.
    let gate = Gate::close(queue)?;
    let other = Arc::clone(&queues[0]);
    queue.enqueue_callback(move |_| sender.send(other.wait()).unwrap())?;
    let (mut x, mut y) = (queue.zeroed(1)?, queue.zeroed(1)?);
    queue.fill_async(&mut x, 8)?;
    queues[0].copy_async(&x, &mut y)?;
    drop(gate);
    assert!(matches!(receiver.recv(), Ok(Err(Error::Deadlock { .. }))));
    assert_eq!(queue.download(&y)?, [8]);
    Ok(())
}

fn they_may_flood_and_drop_their_own_queue(queue: &Queue) -> Result<()> {
    let own = Queue::new(queue.device())?;
    let (give, take) = channel::<Queue>();
    let (sender, receiver) = channel();
    own.enqueue_callback(move |_| {
        let own = take.recv().unwrap();
        let mut x = own.zeroed(1).unwrap();
        for value in 1..=1500 {
            own.fill_async(&mut x, value).unwrap();
        }
        drop(own);
        sender.send(x).unwrap();
    })?;
    give.send(own).unwrap();
    assert_eq!(queue.download(&receiver.recv().unwrap())?, [1500]);
    Ok(())
}

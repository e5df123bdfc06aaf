//! Recording, querying, waiting for, timing and awaiting events.

use std::pin::pin;
use std::sync::Arc;
use std::task::{Context, Wake, Waker};
use std::thread;
use std::time::Duration;

use unisycl::prelude::*;
use unisycl::{Error, Result};
use unisycl_test_support::on_every_device;

use crate::support::{Gate, block_on, coded, fail, mix, other_queues};

on_every_device!(
    a_new_event_is_complete,
    a_query_does_not_block,
    a_queue_waits_for_the_event_as_it_was,
    other_queues_go_on_while_one_is_held,
    a_recorded_event_has_the_status_of_its_queue,
    recorded_events_give_the_time,
    events_can_be_awaited,
    a_dropped_future_lets_go_of_its_waker,
);

fn a_new_event_is_complete(queue: &Queue) -> Result<()> {
    let event = Event::new();
    assert!(event.query()?);
    queue.enqueue_wait(&event)?;
    event.wait().and(block_on(event)).and(queue.wait())
}

fn a_query_does_not_block(queue: &Queue) -> Result<()> {
    let mut event = Event::new();
    let gate = Gate::close(queue)?;
    queue.record(&mut event)?;
    assert!(!event.query()?);
    drop(gate);
    while !event.query()? {
        thread::yield_now();
    }
    Ok(())
}

fn a_queue_waits_for_the_event_as_it_was(queue: &Queue) -> Result<()> {
    for other in other_queues(queue)? {
        let (mut event, mut x) = (Event::new(), other.zeroed(1)?);
        let first_gate = Gate::close(queue)?;
        queue.record(&mut event)?;
        other.enqueue_wait(&event)?;
        let behind = other.fill_async(&mut x, 1)?;
        let _second_gate = Gate::close(queue)?;
        queue.record(&mut event)?;

        thread::sleep(Duration::from_millis(10));
        assert!(!behind.query()?);
        drop(first_gate);
        behind.wait()?;
        assert!(!event.query()?);
    }
    Ok(())
}

fn other_queues_go_on_while_one_is_held(queue: &Queue) -> Result<()> {
    let [free, _] = other_queues(queue)?;
    let (mut shared, mut y, mut z) = (queue.zeroed(2)?, queue.zeroed(2)?, queue.zeroed(2)?);
    queue.fill_async(&mut shared, 5)?;
    let _gate = Gate::close(queue)?;
    mix(queue, &shared, &mut y, 0)?;
    mix(&free, &shared, &mut z, 1)?;
    assert_eq!(free.download(&z)?, [6, 6]);
    Ok(())
}

fn a_recorded_event_has_the_status_of_its_queue(queue: &Queue) -> Result<()> {
    let [other, _] = other_queues(queue)?;
    let (mut before, mut after) = (Event::new(), Event::new());
    queue.record(&mut before)?;
    fail(queue, &queue.zeroed(1)?, &mut queue.zeroed(1)?, 3)?;
    queue.record(&mut after)?;
    other.enqueue_wait(&after)?;
    other.wait()?;
    assert_eq!(
        [before.query(), after.query()].map(coded),
        [Ok(true), Err(3)]
    );
    assert_eq!(coded(queue.wait()), Err(3));
    queue.record(&mut after)?;
    after.wait()
}

fn recorded_events_give_the_time(queue: &Queue) -> Result<()> {
    const PAUSE: Duration = Duration::from_millis(10);
    let [same, foreign] = other_queues(queue)?;
    let [mut start, mut end, mut elsewhere] = [(); 3].map(|()| Event::new());
    queue.record(&mut start)?;
    let pause = queue.enqueue_callback(|_| thread::sleep(PAUSE))?;
    same.enqueue_wait(&pause)?;
    same.record(&mut end)?;
    foreign.record(&mut elsewhere)?;
    drop(same);

    assert!(end.elapsed_since(&start)? >= PAUSE * 9 / 10);
    assert_eq!(start.elapsed_since(&end)?, Duration::ZERO);
    for untimed in [Event::new(), pause, elsewhere] {
        let result = untimed.elapsed_since(&start);
        assert!(matches!(result, Err(Error::Untimed { .. })));
    }
    Ok(())
}

fn events_can_be_awaited(queue: &Queue) -> Result<()> {
    let (x, mut y) = (queue.zeroed(1000)?, queue.zeroed(1000)?);
    block_on(async {
        mix(queue, &x, &mut y, 1)?.await?;
        Gate::close(queue)?.open_soon();
        let event = mix(queue, &x, &mut y, 1)?;
        // What comes later does not hold the future up.
        let gate = Gate::close(queue)?;
        (&event).await?;
        assert!(event.query()?);
        drop(gate);
        assert_eq!(coded(fail(queue, &x, &mut y, 2)?.await), Err(2));
        assert_eq!(coded(queue.wait()), Err(2));
        Ok(())
    })
}

fn a_dropped_future_lets_go_of_its_waker(queue: &Queue) -> Result<()> {
    struct Panics;

    impl Wake for Panics {
        fn wake(self: Arc<Self>) {
            panic!("in a waker");
        }
    }

    let (gate, mut event) = (Gate::close(queue)?, Event::new());
    queue.record(&mut event)?;
    let task = Arc::new(Panics);
    let waker = Waker::from(Arc::clone(&task));
    let mut context = Context::from_waker(&waker);
    {
        let mut future = pin!((&event).into_future());
        assert!((0..3).all(|_| future.as_mut().poll(&mut context).is_pending()));
        assert_eq!(Arc::strong_count(&task), 3);
    }
    assert_eq!(Arc::strong_count(&task), 2);

    let mut forgotten = Box::pin((&event).into_future());
    assert!(forgotten.as_mut().poll(&mut context).is_pending());
    std::mem::forget(forgotten);
    gate.open_soon();
    block_on(event).and(queue.wait())
}

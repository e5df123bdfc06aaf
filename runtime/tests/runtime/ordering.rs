//! Launches take effect in the order of their submission, on whichever queues and threads.
//!
//! The tests make a queue lag by giving it a backlog, so that a missing wait changes the answer.

use std::sync::Mutex;
use std::{array, mem, thread};

use unisycl_runtime::{Buffer, Device, Queue};

use crate::support::kernels::{mix, mixed};
use crate::support::{download, queue, zeros};

on_host_and_cuda!(
    a_read_follows_a_write,
    a_write_follows_the_reads_of_every_queue,
    a_write_follows_a_write,
    a_download_follows_a_write,
    random_launches_match_a_sequential_model,
    threads_take_turns_on_a_buffer,
    threads_share_a_queue,
    a_buffer_may_be_dropped_in_use,
    a_queue_may_be_dropped_or_forgotten_in_use,
);

const LEN: usize = 64;

/// The buffers are to outlive the test's own launches, so that no thread watches the backlog for them.
fn lagging_queue(device: &Device) -> (Queue, [Buffer; 2]) {
    let queue = queue(device);
    let (x, mut y) = (zeros(&queue, 20_000), zeros(&queue, 20_000));
    for _ in 0..5 {
        mix(&queue, &x, &mut y, 0);
    }
    (queue, [x, y])
}

fn a_read_follows_a_write(device: &Device) {
    let fast = queue(device);
    let [zero, mut x, mut y] = array::from_fn(|_| zeros(&fast, LEN));
    let (slow, _backlog) = lagging_queue(device);
    mix(&slow, &zero, &mut x, 5);
    mix(&fast, &x, &mut y, 0);
    assert_eq!(download(&fast, &y).unwrap(), [5; LEN]);
}

fn a_write_follows_the_reads_of_every_queue(device: &Device) {
    let (fast, other) = (queue(device), queue(device));
    let [zero, mut x, mut y, mut z] = array::from_fn(|_| zeros(&fast, LEN));
    let (slow, _backlog) = lagging_queue(device);
    mix(&slow, &x, &mut y, 1);
    mix(&other, &x, &mut z, 2);
    mix(&fast, &zero, &mut x, 100);
    assert_eq!(download(&fast, &x).unwrap(), [100; LEN]);
    assert_eq!(download(&fast, &y).unwrap(), [1; LEN]);
    assert_eq!(download(&fast, &z).unwrap(), [2; LEN]);
}

fn a_write_follows_a_write(device: &Device) {
    let fast = queue(device);
    let [zero, mut y] = array::from_fn(|_| zeros(&fast, LEN));
    let (slow, _backlog) = lagging_queue(device);
    mix(&slow, &zero, &mut y, 1);
    mix(&fast, &zero, &mut y, 2);
    assert_eq!(download(&fast, &y).unwrap(), [5; LEN]);
}

fn a_download_follows_a_write(device: &Device) {
    let fast = queue(device);
    let [zero, mut y] = array::from_fn(|_| zeros(&fast, LEN));
    let (slow, _backlog) = lagging_queue(device);
    mix(&slow, &zero, &mut y, 1);
    assert_eq!(download(&fast, &y).unwrap(), [1; LEN]);
}

fn random_launches_match_a_sequential_model(device: &Device) {
    let mut seed = 1u64;
    let mut below = |bound: usize| {
        seed = seed.wrapping_mul(6364136223846793005).wrapping_add(1);
        (seed >> 33) as usize % bound
    };
    let mut queues: [Queue; 3] = array::from_fn(|_| queue(device));
    let mut buffers: [Buffer; 5] = array::from_fn(|_| zeros(&queues[0], 2));
    let mut model = [0; 5];

    for salt in 0..5000 {
        let (chosen, x) = (&mut queues[below(3)], below(5));
        let y = (x + 1 + below(4)) % 5;
        let [source, target] = buffers.get_disjoint_mut([x, y]).unwrap();
        let event = mix(chosen, source, target, salt);
        model[y] = mixed(model[y], model[x], salt);
        match below(400) {
            0 => event.wait().unwrap(),
            1 => assert_eq!(download(chosen, source).unwrap(), [model[x]; 2]),
            2 => *chosen = queue(device),
            3 => *source = chosen.filled(2, model[x]).unwrap(),
            _ => {}
        }
    }
    for (buffer, expected) in buffers.iter().zip(model) {
        assert_eq!(download(&queues[0], buffer).unwrap(), [expected; 2]);
    }
}

/// Each queue's launches depend on the others', and all the threads wait at once.
fn threads_take_turns_on_a_buffer(device: &Device) {
    let main = queue(device);
    let zero = zeros(&main, 2);
    let shared = Mutex::new((zeros(&main, 2), 0));
    thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| {
                let queue = queue(device);
                for salt in 0..300 {
                    let mut guard = shared.lock().unwrap();
                    let (buffer, model) = &mut *guard;
                    mix(&queue, &zero, buffer, salt);
                    *model = mixed(*model, 0, salt);
                    drop(guard);
                    if salt % 7 == 0 {
                        queue.wait().unwrap();
                    }
                }
            });
        }
    });
    let (buffer, model) = shared.into_inner().unwrap();
    assert_eq!(download(&main, &buffer).unwrap(), [model; 2]);
}

fn threads_share_a_queue(device: &Device) {
    let queue = queue(device);
    let one = queue.filled(2, 1u64).unwrap();
    thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| {
                let (mut buffer, mut model) = (zeros(&queue, 2), 0);
                for salt in 0..1500 {
                    mix(&queue, &one, &mut buffer, salt);
                    model = mixed(model, 1, salt);
                }
                assert_eq!(download(&queue, &buffer).unwrap(), [model; 2]);
            });
        }
    });
}

fn a_buffer_may_be_dropped_in_use(device: &Device) {
    let (queue, _backlog) = lagging_queue(device);
    let x = queue.filled(LEN, 7u64).unwrap();
    let mut y = zeros(&queue, LEN);
    mix(&queue, &x, &mut y, 0);
    drop(x);
    let _same_memory = queue.filled(LEN, 8u64).unwrap();
    mix(&queue, &y, &mut zeros(&queue, LEN), 0);
    assert_eq!(download(&queue, &y).unwrap(), [7; LEN]);
}

fn a_queue_may_be_dropped_or_forgotten_in_use(device: &Device) {
    let survivor = queue(device);
    for dispose in [drop, mem::forget] {
        let [zero, mut y] = array::from_fn(|_| zeros(&survivor, LEN));
        let (queue, _backlog) = lagging_queue(device);
        let event = mix(&queue, &zero, &mut y, 4);
        dispose(queue);
        assert_eq!(download(&survivor, &y).unwrap(), [4; LEN]);
        event.wait().unwrap();
    }
}

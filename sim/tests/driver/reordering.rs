//! With a seed, a missing wait gives a wrong result, and a correct program never does.

use std::collections::BTreeSet;

use crate::control::{counts, drop_wait, set_seed};
use crate::isolation::isolated;
use crate::queueing::*;
use crate::support::*;
use crate::template::kernel;

/// The results of a program under many seeds.
fn outcomes<T: Ord>(mut program: impl FnMut() -> T) -> BTreeSet<T> {
    let run = |seed| {
        set_seed(seed);
        let outcome = program();
        ok!(cuCtxSynchronize());
        outcome
    };
    (0..100).map(run).collect()
}

fn word(value: u32) -> Buffer<u32> {
    let word = Buffer::of(&[value]);
    Stream::LEGACY.wait();
    word
}

#[test]
fn each_hazard_shows_once_its_wait_is_dropped() {
    isolated(&[], &[], || {
        enter(0);
        let (a, b) = (Stream::non_blocking(), Stream::non_blocking());
        // Read after write, write after read, and write after write.
        let program = |dropped| {
            let [x, y] = [0; 2].map(word);
            drop_wait(dropped);
            a.set(x.address, 1);
            b.follow(a);
            b.copy(y.address, x.address);
            a.follow(b);
            a.set(x.address, 2);
            b.follow(a);
            b.set(x.address, 3);
            ok!(cuCtxSynchronize());
            (x.read()[0], y.read()[0])
        };
        assert_eq!(outcomes(|| program(0)), [(3, 1)].into());
        assert_eq!(outcomes(|| program(1)), [(3, 0), (3, 1)].into());
        assert_eq!(outcomes(|| program(2)), [(3, 1), (3, 2)].into());
        assert_eq!(outcomes(|| program(3)), [(2, 1), (3, 1)].into());
        assert_eq!((counts().waits, counts().dropped_waits), (1200, 300));
        outcomes(|| program(u64::MAX));
        assert_eq!(counts().dropped_waits, 600);
    });
}

#[test]
fn the_host_sees_work_only_once_it_has_waited() {
    isolated(&[], &[], || {
        enter(0);
        let (stream, result) = (Stream::non_blocking(), Pinned::new(0));
        let seen = outcomes(|| {
            result.set(0);
            stream.set(result.address(), 1);
            let early = result.get();
            stream.wait();
            (early, result.get())
        });
        assert_eq!(seen, [(0, 1), (1, 1)].into());
    });
}

#[test]
fn only_blocking_streams_are_ordered_with_the_legacy_stream() {
    isolated(&[], &[], || {
        enter(0);
        let (blocking, free) = (Stream::blocking(), Stream::non_blocking());
        let cases = [
            (Stream::LEGACY, blocking, true),
            (blocking, Stream::LEGACY, true),
            (blocking, Stream::blocking(), false),
            (Stream::LEGACY, free, false),
            (free, Stream::LEGACY, false),
        ];
        for (first, second, is_ordered) in cases {
            let (x, y) = (word(0).address, Pinned::new(0));
            let seen = outcomes(|| {
                first.set(x, 0);
                first.wait();
                first.set(x, 1);
                second.copy(y.address(), x);
                second.wait();
                y.get()
            });
            assert!(seen.contains(&1));
            assert_eq!(seen.contains(&0), !is_ordered);
        }
    });
}

#[test]
fn a_blocking_upload_may_end_after_its_call_but_has_read_its_source() {
    isolated(&[], &[], || {
        enter(0);
        let (stream, y) = (Stream::non_blocking(), Pinned::new(0));
        let seen = outcomes(|| {
            let (x, mut source) = (word(0), 1u32);
            let source = &raw mut source;
            ok!(cuMemcpyHtoD_v2(x.address, source.cast(), 4));
            // SAFETY: the variable is alive.
            unsafe { source.write_volatile(2) };
            stream.copy(y.address(), x.address);
            stream.wait();
            (y.get(), x.read()[0])
        });
        assert_eq!(seen, [(0, 1), (1, 1)].into());
    });
}

#[test]
fn an_event_orders_a_copy_between_devices() {
    isolated(&[("UNISYCL_SIM_DEVICES", "2")], &[], || {
        let [(a, x, first), (b, y, second)] = [0, 1].map(|device| {
            enter(device);
            (Stream::non_blocking(), word(0), get!(cuCtxGetCurrent()))
        });
        assert_eq!(get!(cuCtxGetCurrent()), second);
        let program = |dropped| {
            enter(0);
            a.set(x.address, 0);
            a.wait();
            a.set(x.address, 1);
            let written = a.record();
            enter(1);
            drop_wait(dropped);
            ok!(cuStreamWaitEvent(b.0, written, 0));
            ok!(cuMemcpyPeerAsync(
                y.address, second, x.address, first, 4, b.0
            ));
            b.wait();
            y.read()[0]
        };
        assert_eq!(outcomes(|| program(0)), [1].into());
        assert_eq!(outcomes(|| program(1)), [0, 1].into());
    });
}

#[test]
fn seeds_give_every_interleaving_and_repeat_it() {
    // Appends a bit to the word, whose address is even.
    const APPEND: &str = "
        cvt.u32.u64 %r1, %out; and.b32 %r1, %r1, 1; and.b64 %out, %out, -2;
        ld.b32 %r, [%out]; mad.lo.u32 %r, %r, 2, %r1; st.b32 [%out], %r;";
    isolated(&[], &[], || {
        enter(0);
        let (append, log) = (kernel("", APPEND), Pinned::new(0));
        let streams = [Stream::non_blocking(), Stream::non_blocking()];
        let order = |seed| {
            set_seed(seed);
            log.set(0);
            for bit in [0, 0, 1, 1] {
                streams[bit].launch(append, log.address() + bit as u64);
            }
            ok!(cuCtxSynchronize());
            log.get()
        };
        let pairs = Vec::from_iter((0..400).map(|seed| [order(seed), order(seed)]));
        let legal = pairs
            .iter()
            .map(|pair| pair[0])
            .filter(|o| o.count_ones() == 2);
        assert_eq!(BTreeSet::from_iter(legal).len(), 6);
        // A run during which this thread is descheduled may take another order.
        assert!(pairs.iter().filter(|[a, b]| a == b).count() > 300);
    });
}

#[test]
fn random_programs_with_their_waits_match_a_sequential_model() {
    isolated(&[], &[], || {
        enter(0);
        let streams = [0; 4].map(|_| Stream::non_blocking());
        let words = [0; 5].map(word);
        let mut model = [0; 5];
        let mut random = fastrand::Rng::with_seed(1);
        let matches = outcomes(|| {
            let mut users = [None; 5];
            for _ in 0..40 {
                let stream = streams[random.usize(..4)];
                let (to, from) = (random.usize(..5), random.usize(..5));
                for word in [to, from] {
                    if let Some(user) = users[word].replace(stream) {
                        stream.follow(user);
                    }
                }
                if to == from {
                    model[to] = random.u32(..);
                    stream.set(words[to].address, model[to]);
                } else {
                    model[to] = model[from];
                    stream.copy(words[to].address, words[from].address);
                }
            }
            (0..5).all(|word| {
                users[word].inspect(|user| user.wait());
                words[word].read() == [model[word]]
            })
        });
        assert_eq!(matches, [true].into());
    });
}

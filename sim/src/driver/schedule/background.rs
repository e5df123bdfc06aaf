//! The two threads that keep streams moving while the program makes no call.
//!
//! Each starts when it is first needed, and lasts as long as the process.

use std::sync::Once;
use std::thread;
use std::time::Duration;

use parking_lot::{Condvar, MutexGuard};

use super::backlog::Started;
use super::{Guard, Policy, STATE, State, run, run_before};

/// How long delayed work lies after the last submission.
const PATIENCE: Duration = Duration::from_millis(2);

/// Further submissions renew the delay only this often, so that they cannot starve old work.
const RENEWALS: usize = 25;

/// Nothing announces that the host has stored the value that a stream waits for.
const POLL_INTERVAL: Duration = Duration::from_micros(200);

static DEVICE: Background = Background::new("unisycl-sim", run_leftovers);
static CALLER: Background = Background::new("unisycl-sim-host", call_host_functions);

struct Background {
    name: &'static str,
    main: fn(Guard) -> !,
    spawned: Once,
    wanted: Condvar,
}

impl Background {
    const fn new(name: &'static str, main: fn(Guard) -> !) -> Self {
        Self {
            name,
            main,
            spawned: Once::new(),
            wanted: Condvar::new(),
        }
    }

    fn wake(&'static self) {
        self.spawned.call_once(|| {
            let builder = thread::Builder::new().name(self.name.into());
            let spawned = builder.spawn(|| (self.main)(STATE.lock()));
            spawned.expect("the simulator needs a thread of its own");
        });
        self.wanted.notify_one();
    }
}

/// Makes sure that work which no caller has started is not forgotten.
pub(super) fn notice(state: &State) {
    if state.backlog.has_waiting_work() {
        DEVICE.wake();
    }
}

/// Has a host function called. They all share one thread, which CUDA allows.
pub(super) fn call(state: &mut State, started: Started) {
    state.callbacks.push_back(started);
    CALLER.wake();
}

fn run_leftovers(mut state: Guard) -> ! {
    loop {
        while state
            .backlog
            .ready_before(state.backlog.horizon())
            .is_empty()
        {
            if state.backlog.waits_for_a_value() {
                DEVICE.wanted.wait_for(&mut state, POLL_INTERVAL);
            } else {
                DEVICE.wanted.wait(&mut state);
            }
        }
        let mut horizon = state.backlog.horizon();
        if matches!(state.policy, Policy::Seeded(_)) {
            for _ in 0..RENEWALS {
                horizon = state.backlog.horizon();
                MutexGuard::unlocked(&mut state, || thread::sleep(PATIENCE));
                if horizon == state.backlog.horizon() {
                    break;
                }
            }
        }
        run_before(&mut state, horizon);
    }
}

fn call_host_functions(mut state: Guard) -> ! {
    loop {
        match state.callbacks.pop_front() {
            Some(started) => run(&mut state, started),
            None => CALLER.wanted.wait(&mut state),
        }
    }
}

//! Steers the simulator. These act on the whole process, so a test calls them in a [`child`](crate::child).

use std::ffi::c_int;

use libloading::Library;

use crate::{load_simulator, simulator_path};

/// The simulator's `UnisyclSimCounts`.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
#[expect(missing_docs, reason = "docs/simulator.md describes the fields")]
pub struct Counts {
    pub calls: u64,
    pub failed_calls: u64,
    pub waits: u64,
    pub dropped_waits: u64,
    pub allocations: usize,
    pub pinned_blocks: usize,
    pub streams: usize,
    pub events: usize,
    pub modules: usize,
    pub queued: usize,
}

impl Counts {
    /// The allocations, pinned blocks, streams and events.
    pub fn resources(&self) -> [usize; 4] {
        [
            self.allocations,
            self.pinned_blocks,
            self.streams,
            self.events,
        ]
    }
}

/// What the simulator has done, and what is alive in it.
pub fn counts() -> Counts {
    let mut counts = Counts::default();
    // SAFETY: that is the function's type.
    let get = unsafe { function::<extern "C" fn(&mut Counts) -> c_int>("unisyclSimGetCounts") };
    assert_eq!(get(&mut counts), 0);
    counts
}

/// Delays and reorders the streams' work.
pub fn set_seed(seed: u64) {
    // SAFETY: that is the function's type.
    unsafe { function::<extern "C" fn(u64)>("unisyclSimSetSeed")(seed) }
}

/// Makes the `nth` next `cuStreamWaitEvent` do nothing.
pub fn drop_wait(nth: u64) {
    // SAFETY: that is the function's type.
    unsafe { function::<extern "C" fn(u64)>("unisyclSimDropWait")(nth) }
}

/// Makes launches return without running.
pub fn skip_launches() {
    // SAFETY: that is the function's type.
    unsafe { function::<extern "C" fn(c_int)>("unisyclSimSkipLaunches")(1) }
}

/// Makes the next call of the driver's function `name` fail with `code`.
pub fn fail_next(name: &std::ffi::CStr, code: c_int) {
    type Fail = extern "C" fn(*const std::ffi::c_char, u64, c_int, c_int) -> c_int;
    // SAFETY: that is the function's type.
    let fail = unsafe { function::<Fail>("unisyclSimFailCall") };
    assert_eq!(fail(name.as_ptr(), 1, code, 0), 0);
}

/// # Safety
///
/// `F` must be the type of the function.
unsafe fn function<F: Copy>(name: &str) -> F {
    load_simulator();
    // SAFETY: the library is ours, and `load_simulator` keeps it loaded.
    unsafe { *Library::new(simulator_path()).unwrap().get(name).unwrap() }
}

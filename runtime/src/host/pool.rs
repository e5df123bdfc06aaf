//! The threads that share out a launch's items.
//!
//! The items are cut into chunks, which the caller and its helpers take from one counter. That
//! balances uneven work, and a failure need only stop the counter.

use std::num::NonZero;
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{LazyLock, OnceLock};
use std::{env, thread};

use rayon_core::{ThreadPool, ThreadPoolBuilder};

use crate::error::{Error, Result};
use crate::platform::DeviceProperties;

/// Unoptimised code copies a kernel's local arrays many times over. Untouched pages cost nothing.
pub(crate) const STACK_SIZE: usize = 64 << 20;

/// Enough for threads to finish at about the same time.
const CHUNKS_PER_THREAD: usize = 16;

/// Bounds the work that a thread does after another has panicked.
const MAX_CHUNK_LEN: usize = 1 << 14;

/// The setting for the number of threads that work on a launch.
const THREADS: &str = "UNISYCL_THREADS";

/// Each thread reserves a large stack.
const MAX_THREADS: usize = 4096;

pub(crate) struct Pool {
    name: String,
    /// The most threads that work on one launch, the caller among them.
    threads: usize,
    helpers: ThreadPool,
}

impl Pool {
    pub(crate) fn get() -> Result<&'static Self> {
        static POOL: LazyLock<Result<Pool>> = LazyLock::new(Pool::start);
        POOL.as_ref().map_err(Error::clone)
    }

    pub(crate) fn name(&self) -> &str {
        &self.name
    }

    pub(crate) fn properties(&self) -> DeviceProperties {
        // SAFETY: `sysconf` takes any name. It gives -1 for one that it does not know.
        let ask = |name| u64::try_from(unsafe { libc::sysconf(name) }).unwrap_or(0);
        let memory_size = ask(libc::_SC_PHYS_PAGES) * ask(libc::_SC_PAGESIZE);
        DeviceProperties::new(memory_size, self.threads, super::LOCAL_MEMORY_SIZE)
    }

    pub(crate) fn describe_threads(&self) -> String {
        describe(self.threads)
    }

    fn start() -> Result<Self> {
        let threads = thread_count()?;
        let helpers = ThreadPoolBuilder::new()
            // To rayon, zero means "choose for me".
            .num_threads((threads - 1).max(1))
            .thread_name(|index| format!("unisycl-host-{index}"))
            .stack_size(STACK_SIZE)
            .build()
            .map_err(|error| Error::ThreadSpawn {
                reason: error.to_string(),
            })?;
        Ok(Self {
            name: format!("host ({})", describe(threads)),
            threads,
            helpers,
        })
    }

    /// Calls `run` on disjoint chunks that cover `0..items`. No chunk starts after one has failed.
    pub(crate) fn try_for_each_chunk<E: Send + Sync>(
        &self,
        items: usize,
        run: impl Fn(Range<usize>) -> Result<(), E> + Sync,
    ) -> Result<(), E> {
        let chunk_len = (items / (self.threads * CHUNKS_PER_THREAD)).clamp(1, MAX_CHUNK_LEN);
        let chunks = items.div_ceil(chunk_len);
        let next_chunk = AtomicUsize::new(0);
        let failure = OnceLock::new();

        let work = || {
            while failure.get().is_none() {
                let chunk = next_chunk.fetch_add(1, Ordering::Relaxed);
                if chunk >= chunks {
                    break;
                }
                let start = chunk * chunk_len;
                if let Err(error) = run(start..start + chunk_len.min(items - start)) {
                    failure.get_or_init(|| error);
                }
            }
        };
        let helpers = self.threads.min(chunks).saturating_sub(1);
        super::invitation::run_with_help(&self.helpers, helpers, &work);
        failure.into_inner().map_or(Ok(()), Err)
    }
}

fn thread_count() -> Result<usize> {
    let Some(value) = env::var_os(THREADS).filter(|it| !it.is_empty()) else {
        return Ok(thread::available_parallelism().map_or(1, NonZero::get));
    };
    let value = value.to_string_lossy().into_owned();
    match value.parse() {
        Ok(count @ 1..=MAX_THREADS) => Ok(count),
        _ => Err(Error::BadSetting {
            variable: THREADS,
            value,
            expected: "a number from 1 to 4096",
        }),
    }
}

fn describe(threads: usize) -> String {
    format!("{threads} thread{}", if threads == 1 { "" } else { "s" })
}

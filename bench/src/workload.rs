//! How a workload is checked and timed.

use std::time::{Duration, Instant};

use unisycl::{Event, Queue, Result};

const WARM_UPS: usize = 3;

/// A kernel with its data on a device.
pub(crate) trait Problem {
    /// Submits the kernel once.
    fn launch(&mut self, queue: &Queue) -> Result<Event>;

    /// The number of wrong results after exactly one launch.
    fn errors(&self, queue: &Queue) -> Result<usize>;
}

#[derive(Clone, Copy)]
pub(crate) struct Workload {
    pub(crate) name: &'static str,
    /// A length, or the side of a square.
    pub(crate) cpu_n: usize,
    pub(crate) gpu_n: usize,
    pub(crate) runs: usize,
    pub(crate) prepare: fn(&Queue, usize) -> Result<Box<dyn Problem>>,
}

impl Workload {
    pub(crate) fn median_time(
        &self,
        queue: &Queue,
        problem: &mut dyn Problem,
        is_gpu: bool,
    ) -> Result<Duration> {
        let time = if is_gpu {
            time_between_events
        } else {
            time_by_the_clock
        };
        let mut times = (0..WARM_UPS + self.runs)
            .map(|_| time(queue, problem))
            .collect::<Result<Vec<_>>>()?
            .split_off(WARM_UPS);
        times.sort();
        Ok(times[self.runs / 2])
    }
}

fn time_by_the_clock(queue: &Queue, problem: &mut dyn Problem) -> Result<Duration> {
    let start = Instant::now();
    problem.launch(queue)?;
    queue.wait()?;
    Ok(start.elapsed())
}

fn time_between_events(queue: &Queue, problem: &mut dyn Problem) -> Result<Duration> {
    let (mut start, mut stop) = (Event::new(), Event::new());
    queue.record(&mut start)?;
    problem.launch(queue)?;
    queue.record(&mut stop)?;
    queue.wait()?;
    stop.elapsed_since(&start)
}

/// Whether `got` is not within `tolerance` of `want`. A NaN never is within it.
pub(crate) fn is_off(got: impl Into<f64>, want: f64, tolerance: f64) -> bool {
    let error = (got.into() - want).abs();
    error.is_nan() || error > tolerance
}

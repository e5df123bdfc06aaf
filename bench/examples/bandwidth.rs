//! Prints the GB/s, read and written, of a copy between two buffers: the best of ten.
//!
//! Usage: `bandwidth [WORDS]`

use std::env;
use std::time::Duration;

use unisycl::{Device, Event, Queue};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let words = env::args().nth(1).map_or(Ok(1 << 26), |it| it.parse())?;
    let queue = Queue::new(&Device::select()?)?;
    let (from, mut to) = (queue.zeroed::<u32>(words)?, queue.zeroed(words)?);
    let (mut start, mut stop, mut best) = (Event::new(), Event::new(), Duration::MAX);
    for _ in 0..10 {
        queue.record(&mut start)?;
        queue.copy_async(&from, &mut to)?;
        queue.record(&mut stop)?;
        queue.wait()?;
        best = best.min(stop.elapsed_since(&start)?);
    }
    println!(
        "{}",
        2.0 * (words * size_of::<u32>()) as f64 / best.as_secs_f64() / 1e9
    );
    Ok(())
}

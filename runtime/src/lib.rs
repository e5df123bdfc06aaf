//! The devices, queues and memory behind unisycl. This crate is not public API.
//!
//! It has two layers. The upper one is the same for every device, so every device behaves alike:
//!
//! - `registry` finds a launch's kernel in the embedded images, and `launch` checks its arguments;
//! - `buffer` remembers which launches use each buffer;
//! - `timeline` orders a queue's launches by those uses, and decides the outcome of each;
//! - `output` writes the lines that they printed.
//!
//! The lower one is the `stream::Stream` trait, which `host` and `cuda` implement. It moves bytes
//! and runs kernels in order, and knows nothing of hazards or of how errors spread.
//!
//! What belongs to a device (its threads, context and modules) lives until the process ends.

mod binding;
mod buffer;
mod cuda;
mod device;
mod error;
mod event;
mod host;
mod launch;
mod output;
mod queue;
mod registry;
mod stream;
mod sync;
mod timeline;

pub use binding::{Binding, Partition, Region};
pub use buffer::Buffer;
pub use device::Device;
pub use error::{Error, KernelPanic, Result};
pub use event::Event;
pub use host::collective;
pub use launch::{HostFn, Launch, LaunchProblem};
pub use output::register_format;
pub use queue::Queue;
pub use registry::register_image;

//! Single-source GPU kernels in ordinary Rust.

mod buffer;
mod device;
mod event;
mod queue;

pub use buffer::Buffer;
pub use bytemuck::Zeroable;
pub use device::Device;
pub use event::Event;
pub use queue::Queue;
pub use unisycl_runtime::{Error, KernelPanic, Result};

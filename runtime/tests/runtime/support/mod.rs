//! Devices, kernels and child processes for the tests.

pub(crate) mod kernel;
pub(crate) mod kernels;

use unisycl_runtime::{Buffer, Device, Error, KernelPanic, Queue, Result};
pub(crate) use unisycl_test_support::{child, load_simulator};

/// Makes the tests `NAME::host` and `NAME::cuda` of each `fn NAME(device: &Device)`.
/// The kernels here are written by hand, and have no code for `cpu`.
macro_rules! on_host_and_cuda {
    ($($names:tt)*) => {
        unisycl_test_support::on_devices!([host, cuda], crate::support::device; $($names)*);
    };
}

pub(crate) fn device(name: &str) -> Device {
    load_simulator();
    Device::named(name).unwrap()
}

pub(crate) fn queue(device: &Device) -> Queue {
    Queue::new(device).unwrap()
}

pub(crate) fn zeros(queue: &Queue, len: usize) -> Buffer {
    queue.filled(len, 0u64).unwrap()
}

/// Downloads one of the buffers of `u64` that the test kernels use.
pub(crate) fn download(queue: &Queue, buffer: &Buffer) -> Result<Vec<u64>> {
    // SAFETY: the tests pass only such buffers.
    unsafe { queue.download(buffer) }
}

#[track_caller]
pub(crate) fn expect_panic<T>(result: Result<T>) -> KernelPanic {
    match result {
        Err(Error::KernelPanic(panic)) => panic,
        Err(other) => panic!("expected a kernel's panic, and got: {other}"),
        Ok(_) => panic!("expected a kernel's panic, and got no error"),
    }
}

#[track_caller]
pub(crate) fn assert_mentions(text: impl ToString, parts: &[&str]) {
    let text = text.to_string();
    for part in parts {
        assert!(text.contains(part), "{part:?} is not in:\n{text}");
    }
}

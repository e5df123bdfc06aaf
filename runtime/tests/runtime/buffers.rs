//! Elements of every layout reach a device and come back.

use std::alloc::Layout;
use std::fmt::Debug;
use std::marker::PhantomData;

use unisycl_abi::descriptor::{Argument, Passing};
use unisycl_runtime::{Buffer, Device, Error, Event, Queue};

use crate::support::kernel::{Item, OWN, TestKernel, launch};
use crate::support::{assert_mentions, download, queue, zeros};

on_host_and_cuda!(
    elements_round_trip,
    zeroed_memory_is_zero,
    kernels_get_aligned_addresses,
    zero_sized_elements_have_any_length,
    sizes_that_overflow_are_errors,
    running_out_of_memory_is_an_error,
);

#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(align(4096))]
struct Page(u8);

#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(align(16384))]
struct BeyondPage(u8);

fn elements_round_trip(device: &Device) {
    fn check<T: Copy + Debug + PartialEq>(queue: &Queue, make: impl Fn(u8) -> T) {
        // SAFETY: every buffer here is made of `T`s.
        let download = |buffer: Buffer| unsafe { queue.download::<T>(&buffer) }.unwrap();
        for len in [0, 1, 2, 7, 64, 100] {
            let elements: Vec<T> = (0..len).map(&make).collect();
            assert_eq!(download(queue.upload(&elements).unwrap()), elements);
            let filled = queue.filled(len.into(), make(9)).unwrap();
            assert_eq!(download(filled), vec![make(9); len.into()]);
        }
    }

    let queue = queue(device);
    check(&queue, |n| n);
    check(&queue, |n| [n, 1, 2]);
    check(&queue, |n| (n, u128::from(n) << 100));
    check(&queue, |n| (n % 2 == 1).then_some(f64::from(n)));
    check(&queue, |_| ());
    check(&queue, Page);
    check(&queue, BeyondPage);
}

fn zeroed_memory_is_zero(device: &Device) {
    let queue = queue(device);
    for len in [0, 1, 1000] {
        drop(queue.filled(len, u64::MAX).unwrap());
        let buffer = queue.zeroed(Layout::new::<u64>(), len).unwrap();
        assert_eq!(download(&queue, &buffer).unwrap(), vec![0; len]);
    }
}

struct AddressOf<T>(PhantomData<T>);

impl<T: 'static> TestKernel for AddressOf<T> {
    const ARGUMENTS: &[Argument] = &[Argument::of::<T>(Passing::Read), OWN];
    type Values = ();

    fn run(mut item: Item<'_>, (): &()) {
        *item.own(1) = item.buffers[0].start.addr() as u64;
    }

    fn ptx() -> String {
        "st.global.u64 [%start1], %start0;".into()
    }
}

fn kernels_get_aligned_addresses(device: &Device) {
    fn check<T: 'static>(queue: &Queue) {
        let buffers = [0, 1, 1, 3].map(|len| queue.zeroed(Layout::new::<T>(), len).unwrap());
        for buffer in &buffers {
            let address = zeros(queue, 1);
            launch::<AddressOf<T>>(queue, [1; 3], &[buffer, &address], ()).unwrap();
            let address = download(queue, &address).unwrap()[0];
            assert!(address != 0 && address.is_multiple_of(align_of::<T>() as u64));
        }
    }

    let queue = queue(device);
    check::<u64>(&queue);
    check::<Page>(&queue);
    check::<BeyondPage>(&queue);
    check::<[Page; 0]>(&queue);
}

fn zero_sized_elements_have_any_length(device: &Device) {
    let queue = queue(device);
    let buffer = queue.filled(usize::MAX, ()).unwrap();
    // SAFETY: the buffer is made of `()`.
    let elements = unsafe { queue.download::<()>(&buffer) }.unwrap();
    assert_eq!(elements.len(), usize::MAX);
}

fn sizes_that_overflow_are_errors(device: &Device) {
    let queue = queue(device);
    for len in [usize::MAX, 1 << 61, 1 << 60] {
        let error = queue.filled(len, 0u64).unwrap_err();
        assert!(matches!(error, Error::BufferTooLarge { .. }), "{error}");
    }
}

fn running_out_of_memory_is_an_error(device: &Device) {
    let queue = queue(device);
    let len = 1 << 58;
    for result in [
        queue.zeroed(Layout::new::<u64>(), len),
        queue.filled(len, 1u64),
    ] {
        let error = result.unwrap_err();
        assert!(matches!(error, Error::OutOfMemory { bytes, .. } if bytes == 8 * len));
        assert_mentions(error, &[device.name()]);
    }
    assert_eq!(download(&queue, &zeros(&queue, 2)).unwrap(), [0, 0]);
}

const _: () = {
    const fn is_shareable<T: Send + Sync>() {}
    is_shareable::<(Device, Queue, Buffer, Event, Error)>();
};

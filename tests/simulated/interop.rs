//! Users' own PTX, and sharing with cudarc.

use cudarc::driver::{CudaContext, DevicePtr, result};
use unisycl::interop::{Access, Geometry, Kernel, Parameter, Program};
use unisycl::prelude::*;
use unisycl::{Error, Result};
use unisycl_test_support::simulator;

use crate::support::{coded, fail, mix, peek};
use crate::{PTX, queue_on, with_seeds};

fn add(queue: &Queue, kernel: &Kernel, x: &mut Buffer<u64>, n: u64) -> Result<Event> {
    let geometry = Geometry::new([1; 3], [x.len() as u32, 1, 1]);
    let parameters = [Parameter::buffer(Access::write(x)), Parameter::value(n)];
    // SAFETY: the kernel is `add`, and there is an element for each thread.
    unsafe { queue.launch(kernel, geometry, parameters) }
}

#[test]
fn a_program_is_loaded_once_on_each_device_that_asks() {
    with_seeds(|| {
        let modules = || simulator::counts().modules;
        let queues = [queue_on("cuda:0")?, queue_on("cuda:1")?];
        let program = Program::from_ptx(PTX)?;
        for (loaded, queue) in queues.iter().enumerate() {
            assert_eq!(modules(), loaded);
            program.kernel(queue.device(), "wild")?;
            program.kernel(queue.device(), "add")?;
        }
        let kernel = program.kernel(queues[1].device(), "add")?;
        assert_eq!(modules(), 2);

        let refused = add(&queues[0], &kernel, &mut queues[0].zeroed(1)?, 1);
        assert!(matches!(refused, Err(Error::Unsupported { .. })));
        let mut x = queues[1].upload(&[1, 2])?;
        add(&queues[1], &kernel, &mut x, 10)?;
        drop((program, kernel));
        assert_eq!(modules(), 1);
        assert_eq!(queues[1].download(&x)?, [11, 12]);
        assert_eq!(modules(), 0);
        Ok(())
    });
}

#[test]
fn a_program_is_ordered_and_skipped_like_any_kernel() {
    with_seeds(|| {
        let (first, second) = (queue_on("cuda")?, queue_on("cuda")?);
        let kernel = Program::from_ptx(PTX)?.kernel(first.device(), "add")?;
        let (zero, mut x) = (first.zeroed(2)?, first.zeroed(2)?);
        mix(&first, &zero, &mut x, 1)?;
        add(&second, &kernel, &mut x, 10)?;
        mix(&first, &zero, &mut x, 0)?;
        assert_eq!(first.download(&x)?, [33, 33]);

        fail(&first, &zero, &mut x, 5)?;
        add(&second, &kernel, &mut x, 10)?;
        assert_eq!([first.wait(), second.wait()].map(coded), [Err(5); 2]);
        assert_eq!(peek(&x)?, [33, 33]);
        Ok(())
    });
}

#[test]
fn a_bad_program_or_launch_is_refused() -> Result<()> {
    let (gpu, host) = (queue_on("cuda")?, Device::named("host")?);
    let program = Program::from_ptx(PTX)?;
    for name in ["", "Add", "add\0"] {
        let result = program.kernel(gpu.device(), name);
        assert!(matches!(result, Err(Error::UnknownEntry { .. })));
    }
    assert!(matches!(
        program.kernel(&host, "add"),
        Err(Error::Unsupported { .. })
    ));
    assert!(matches!(
        Program::from_ptx("\0"),
        Err(Error::ProgramRejected { .. })
    ));
    let result =
        Program::from_ptx(&PTX.replace("mad.wide", "sad.tide"))?.kernel(gpu.device(), "add");
    assert!(matches!(result, Err(Error::ProgramRejected { log, .. }) if log.contains("sad")));

    let mut large = gpu.zeroed(2000)?;
    let result = add(&gpu, &program.kernel(gpu.device(), "add")?, &mut large, 1);
    assert!(matches!(result, Err(Error::Driver { .. })));
    assert_eq!(gpu.download(&large)?, [0; 2000]);
    Ok(())
}

#[test]
fn cudarc_works_on_our_stream_and_buffers() {
    with_seeds(|| {
        let (ours, other) = (queue_on("cuda")?, queue_on("cuda")?);
        let (mut x, mut y) = (ours.zeroed(2)?, ours.zeroed(2)?);
        let (from, to) = (x.device_ptr() as u64, y.device_ptr() as u64);
        other.fill_async(&mut x, 4)?;
        ours.enqueue_foreign([Access::read(&x), Access::write(&mut y)], |stream| {
            // SAFETY: both buffers have 16 bytes, and the queue knows of their use.
            unsafe { result::memcpy_dtod_async(to, from, 16, stream.cast()) }.unwrap();
        })?;
        mix(&other, &y, &mut x, 0)?;
        assert_eq!(other.download(&x)?, [16, 16]);
        Ok(())
    });
}

#[test]
fn we_work_on_the_stream_and_memory_of_cudarc() {
    with_seeds(|| {
        let device = queue_on("cuda:1")?.device().clone();
        let context = CudaContext::new(device.properties().index).unwrap();
        let stream = context.new_stream().unwrap();
        let theirs = stream.clone_htod(&[1u64, 2]).unwrap();
        let (address, _use) = theirs.device_ptr(&stream);
        // SAFETY: both outlive ours, and all the work is on the one stream.
        let (queue, mut x) = unsafe {
            let queue = Queue::from_raw_stream(&device, stream.cu_stream().cast())?;
            (
                queue,
                Buffer::from_device_ptr(&device, address as *mut u64, 2)?,
            )
        };
        mix(&queue, &queue.zeroed(2)?, &mut x, 1)?;
        drop((queue, x));
        let elements = stream.clone_dtoh(&theirs).unwrap();
        stream.synchronize().unwrap();
        assert_eq!(elements, [4, 7]);
        Ok(())
    });
}

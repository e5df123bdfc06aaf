//! The driver's calls, used correctly.

use std::ffi::CStr;
use std::{ptr, thread};

use cudarc::driver::{DriverError, result};
use sys::CUfunction_attribute::*;

use crate::control::symbol;
use crate::support::*;
use crate::template::{kernel, module};

#[test]
fn the_device_and_the_errors_have_names() {
    enter(0);
    assert_eq!(result::device::get_name(0).unwrap(), "unisycl simulator");
    let error = DriverError(CUDA_ERROR_OUT_OF_MEMORY);
    assert_eq!(error.error_name(), Ok(c"CUDA_ERROR_OUT_OF_MEMORY"));
    assert_eq!(
        error.error_string().map(CStr::to_str),
        Ok(Ok("out of memory"))
    );
}

#[test]
fn copies_and_fills_run_in_stream_order() {
    enter(0);
    let stream = get!(cuStreamCreate(1));
    let (a, b) = (
        get!(cuMemAllocAsync(16, stream)),
        Buffer::<u8>::fresh(16).address,
    );
    let (source, mut bytes) = ([8u8, 9], [0u8; 16]);
    let statuses = [
        cu!(cuMemsetD32Async(a, 0x0403_0201, 2, stream)),
        cu!(cuMemsetD16Async(a + 8, 0x0605, 2, stream)),
        cu!(cuMemsetD8Async(a + 12, 7, 1, stream)),
        cu!(cuMemcpyHtoDAsync_v2(
            a + 13,
            source.as_ptr().cast(),
            2,
            stream
        )),
        cu!(cuMemcpyDtoDAsync_v2(b, a, 16, stream)),
        cu!(cuMemFreeAsync(a, stream)),
        cu!(cuMemcpyDtoHAsync_v2(
            bytes.as_mut_ptr().cast(),
            b,
            16,
            stream
        )),
        cu!(cuStreamSynchronize(stream)),
        cu!(cuStreamQuery(stream)),
    ];
    assert_eq!(statuses, [CUDA_SUCCESS; 9]);
    assert_eq!(bytes, [1, 2, 3, 4, 1, 2, 3, 4, 5, 6, 5, 6, 7, 8, 9, 0xCD]);
}

#[test]
fn a_kernel_takes_separate_arguments_and_writes_pinned_memory() {
    enter(0);
    let host = get!(cuMemHostAlloc(4, 2));
    let mut device = get!(cuMemHostGetDevicePointer_v2(host, 0));
    let (function, mut arguments) = (
        kernel("", "st.global.b32 [%out], 42;").0,
        [(&raw mut device).cast()],
    );
    let (stream, extra) = (ptr::null_mut(), ptr::null_mut());
    let launched = cu!(cuLaunchKernel(
        function,
        1,
        1,
        1,
        1,
        1,
        1,
        0,
        stream,
        arguments.as_mut_ptr(),
        extra
    ));
    assert_eq!([launched, cu!(cuCtxSynchronize())], [CUDA_SUCCESS; 2]);
    // SAFETY: the block has four bytes, and the kernel has finished.
    assert_eq!(unsafe { host.cast::<u32>().read() }, 42);
    assert_eq!(cu!(cuMemFreeHost(host)), CUDA_SUCCESS);
}

#[test]
fn events_are_complete_until_recorded_and_then_timed() {
    enter(0);
    let [start, end] = [0, 1].map(|flags| get!(cuEventCreate(flags)));
    assert_eq!(
        [
            cu!(cuEventQuery(start)),
            cu!(cuStreamWaitEvent(ptr::null_mut(), start, 0))
        ],
        [CUDA_SUCCESS; 2]
    );
    for event in [start, end] {
        assert_eq!(
            [
                cu!(cuEventRecord(event, ptr::null_mut())),
                cu!(cuEventSynchronize(event))
            ],
            [CUDA_SUCCESS; 2]
        );
    }
    assert!(get!(cuEventElapsedTime(start, end)) >= 0.0);
}

#[test]
fn a_kernel_owns_only_the_shared_memory_that_it_reaches() {
    enter(0);
    let declarations =
        ".shared .b8 used[100]; .shared .b8 unused[49152]; .func f() { st.shared.b8 [used], 0; }";
    let module = load(&module(declarations, "call f, ();")).unwrap();
    let function = get!(cuModuleGetFunction(module, c"test".as_ptr()));
    assert_eq!(
        get!(cuFuncGetAttribute(
            CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES,
            function
        )),
        100
    );
    assert_eq!(
        get!(cuFuncGetAttribute(
            CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK,
            function
        )),
        1024
    );
    assert_eq!(
        cu!(cuModuleGetFunction(
            &mut ptr::null_mut(),
            module,
            c"f".as_ptr()
        )),
        CUDA_ERROR_NOT_FOUND
    );
}

/// Neither kernel can finish until the other has started, so this hangs if streams take turns.
#[test]
fn kernels_on_two_host_threads_run_at_once() {
    let body = "
        red.add.u32 [%out], 1;
        spin: ld.acquire.gpu.b32 %r, [%out]; setp.lt.u32 %p, %r, 2; @%p bra spin;";
    enter(0);
    let arrived = Buffer::of(&[0u32]);
    thread::scope(|scope| {
        for _ in 0..2 {
            scope.spawn(|| {
                enter(0);
                let (function, stream) = (kernel("", body).0, get!(cuStreamCreate(1)));
                let mut arguments = [(&raw const arrived.address).cast_mut().cast()];
                let (arguments, extra) = (arguments.as_mut_ptr(), ptr::null_mut());
                let launched = cu!(cuLaunchKernel(
                    function, 1, 1, 1, 1, 1, 1, 0, stream, arguments, extra
                ));
                assert_eq!(
                    [launched, cu!(cuStreamSynchronize(stream))],
                    [CUDA_SUCCESS; 2]
                );
            });
        }
    });
    assert_eq!(arrived.read(), [2]);
}

#[test]
fn a_kernel_describes_its_parameters() {
    enter(0);
    let ptx = module("", "").replace("(.param", "(.param .u8 first, .param");
    let function = Kernel::new(&ptx, c"test").0;
    let info = symbol!(cuFuncGetParamInfo: fn(sys::CUfunction, usize, &mut usize, &mut usize) -> sys::CUresult);
    let layout = [0, 1, 2].map(|index| {
        let (mut offset, mut size) = (0, 0);
        (info(function, index, &mut offset, &mut size) == CUDA_SUCCESS).then_some((offset, size))
    });
    assert_eq!(layout, [Some((0, 1)), Some((8, 8)), None]);
}

//! Calls that the simulator must refuse, each with an explanation.

use std::ffi::c_void;
use std::{ptr, thread};

use crate::isolation::isolated;
use crate::support::*;
use crate::template::{kernel, module};

#[test]
fn a_call_needs_a_current_context() {
    isolated(
        &[],
        &[
            "no current context",
            "no current context",
            "was released",
            "not retained",
        ],
        || {
            enter(0);
            let allocate = || cu!(cuMemAlloc_v2(&mut 0, 1));
            assert_eq!(
                thread::spawn(allocate).join().unwrap(),
                CUDA_ERROR_INVALID_CONTEXT
            );

            let context = get!(cuCtxPopCurrent_v2());
            assert_eq!(allocate(), CUDA_ERROR_INVALID_CONTEXT);
            assert_eq!(
                [cu!(cuCtxPushCurrent_v2(context)), allocate()],
                [CUDA_SUCCESS; 2]
            );
            assert_eq!(get!(cuCtxGetCurrent()), context);

            assert_eq!(cu!(cuDevicePrimaryCtxRelease_v2(0)), CUDA_SUCCESS);
            assert_eq!(allocate(), CUDA_ERROR_CONTEXT_IS_DESTROYED);
            assert_eq!(
                cu!(cuDevicePrimaryCtxRelease_v2(0)),
                CUDA_ERROR_INVALID_CONTEXT
            );
        },
    );
}

#[test]
fn memory_is_used_within_its_bounds_and_its_life() {
    let reports = [
        "the size is zero",
        "offset 1 of 8 bytes",
        "offset 0 of 4 bytes",
        "misaligned",
        "overlap",
        "is a device address",
        "not a block that this call frees",
        "not a block that this call frees",
        "already freed",
        "memory that was freed",
    ];
    isolated(&[], &reports, || {
        enter(0);
        let (device, pinned) = (Buffer::<u8>::fresh(8).address, get!(cuMemAllocHost_v2(4)));
        let while_live = [
            cu!(cuMemAlloc_v2(&mut 0, 0)),
            cu!(cuMemsetD8_v2(device + 1, 0, 8)),
            cu!(cuMemcpyDtoH_v2(pinned, device, 8)),
            cu!(cuMemsetD32_v2(device + 2, 0, 1)),
            cu!(cuMemcpyDtoD_v2(device + 1, device, 4)),
            cu!(cuMemcpyHtoD_v2(
                device,
                ptr::without_provenance(device as usize),
                1
            )),
            cu!(cuMemFree_v2(device + 1)),
            cu!(cuMemFree_v2(pinned.addr() as u64)),
        ];
        assert_eq!(while_live, [CUDA_ERROR_INVALID_VALUE; 8]);
        assert_eq!(cu!(cuMemFree_v2(device)), CUDA_SUCCESS);
        let once_freed = [
            cu!(cuMemFree_v2(device)),
            cu!(cuMemcpyDtoH_v2(pinned, device, 4)),
        ];
        assert_eq!(once_freed, [CUDA_ERROR_INVALID_VALUE; 2]);
    });
}

#[test]
fn a_destroyed_handle_is_dead() {
    isolated(
        &[],
        &[
            "live stream",
            "live stream",
            "live event",
            "live module",
            "live function",
        ],
        || {
            enter(0);
            let (stream, event) = (get!(cuStreamCreate(0)), get!(cuEventCreate(0)));
            let module = load(&module("", "")).unwrap();
            let kernel = Kernel(get!(cuModuleGetFunction(module, c"test".as_ptr())));
            let destroyed = [
                cu!(cuStreamDestroy_v2(stream)),
                cu!(cuEventDestroy_v2(event)),
                cu!(cuModuleUnload(module)),
            ];
            assert_eq!(destroyed, [CUDA_SUCCESS; 3]);

            let uses = [
                cu!(cuStreamSynchronize(stream)),
                cu!(cuStreamDestroy_v2(stream)),
                cu!(cuStreamWaitEvent(ptr::null_mut(), event, 0)),
                cu!(cuModuleUnload(module)),
                kernel.launch([1; 3], [1; 3], 0, &[0; 8]),
            ];
            assert_eq!(uses, [CUDA_ERROR_INVALID_HANDLE; 5]);
        },
    );
}

#[test]
fn a_launch_keeps_to_the_limits() {
    let one = [1; 3];
    let cases = [
        (
            "",
            one,
            one,
            0,
            4,
            "has 8 bytes of parameters, but the buffer has 4",
        ),
        (
            "",
            one,
            one,
            0,
            12,
            "has 8 bytes of parameters, but the buffer has 12",
        ),
        ("", [0, 1, 1], one, 0, 8, "the grid"),
        ("", [1 << 31, 1, 1], one, 0, 8, "the grid"),
        ("", [1, 65536, 1], one, 0, 8, "the grid"),
        ("", one, [1, 1, 65], 0, 8, "the block [1, 1, 65]"),
        ("", one, [33, 32, 1], 0, 8, "more than 1024 threads"),
        (
            "",
            one,
            one,
            49153,
            8,
            "49152 bytes of dynamic shared memory",
        ),
        (
            ".maxntid 16, 4",
            one,
            [65, 1, 1],
            0,
            8,
            "more than 64 threads",
        ),
        (
            ".reqntid 16, 4",
            one,
            [4, 16, 1],
            0,
            8,
            "requires [16, 4, 1]",
        ),
    ];
    isolated(&[], &cases.map(|case| case.5), || {
        enter(0);
        for (directive, grid, block, shared, size, _) in cases {
            let kernel = Kernel::new(
                &module("", "").replace("out)", &format!("out) {directive}")),
                c"test",
            );
            assert_eq!(
                kernel.launch(grid, block, shared, &vec![0; size]),
                CUDA_ERROR_INVALID_VALUE
            );
        }
    });
}

#[test]
fn a_kernel_with_parameters_needs_arguments() {
    isolated(&[], &["either kernelParams or extra"], || {
        enter(0);
        let (stream, none) = (ptr::null_mut(), ptr::null_mut());
        let function = kernel("", "").0;
        assert_eq!(
            cu!(cuLaunchKernel(
                function, 1, 1, 1, 1, 1, 1, 0, stream, none, none
            )),
            CUDA_ERROR_INVALID_VALUE
        );
    });
}

#[test]
fn a_host_function_may_not_call_the_driver() {
    unsafe extern "C" fn synchronize(status: *mut c_void) {
        let result = cu!(cuCtxSynchronize());
        // SAFETY: the test passes a pointer to its status, and waits.
        unsafe { status.cast::<sys::CUresult>().write(result) };
    }
    isolated(&[], &["a host function may not call the driver"], || {
        enter(0);
        let mut status = CUDA_SUCCESS;
        let launched = cu!(cuLaunchHostFunc(
            ptr::null_mut(),
            Some(synchronize),
            (&raw mut status).cast()
        ));
        assert_eq!([launched, cu!(cuCtxSynchronize())], [CUDA_SUCCESS; 2]);
        assert_eq!(status, CUDA_ERROR_NOT_PERMITTED);
    });
}

#[test]
fn only_recorded_events_with_timing_have_an_elapsed_time() {
    isolated(&[], &["not timed, or was never recorded"; 2], || {
        enter(0);
        for (flags, recorded) in [(0, false), (2, true)] {
            let event = get!(cuEventCreate(flags));
            if recorded {
                assert_eq!(cu!(cuEventRecord(event, ptr::null_mut())), CUDA_SUCCESS);
            }
            assert_eq!(
                cu!(cuEventElapsedTime(&mut 0.0, event, event)),
                CUDA_ERROR_INVALID_HANDLE
            );
        }
    });
}

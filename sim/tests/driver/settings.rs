//! The environment variables that describe the simulated machine.

use std::ptr;

use sys::CUdevice_attribute::*;

use crate::isolation::isolated;
use crate::support::*;
use crate::template::{kernel, module};

#[test]
fn there_may_be_no_device() {
    isolated(
        &[("UNISYCL_SIM_DEVICES", "0")],
        &["cuInit has not succeeded"],
        || {
            assert_eq!(cu!(cuInit(0)), CUDA_ERROR_NO_DEVICE);
            assert_eq!(cu!(cuDeviceGetCount(&mut 0)), CUDA_ERROR_NOT_INITIALIZED);
            assert_eq!(get!(cuDriverGetVersion()), 13000);
        },
    );
}

#[test]
fn devices_share_copies_but_not_kernels_or_faults() {
    isolated(
        &[("UNISYCL_SIM_DEVICES", "2")],
        &["another context", "memory of device 0"],
        || {
            enter(0);
            assert_eq!(get!(cuDeviceGetCount()), 2);
            assert_ne!(get!(cuDeviceGetUuid(0)), get!(cuDeviceGetUuid_v2(1)));
            assert_eq!(cu!(cuDeviceGet(&mut 0, 2)), CUDA_ERROR_INVALID_DEVICE);
            let (first, foreign) = (Buffer::of(&[7u32]), kernel("", ""));

            enter(1);
            let second = Buffer::<u32>::fresh(1);
            assert_eq!(
                cu!(cuMemcpyDtoD_v2(second.address, first.address, 4)),
                CUDA_SUCCESS
            );
            assert_eq!(second.read(), [7]);
            let arguments = arguments![first.address];
            assert_eq!(
                foreign.launch([1; 3], [1; 3], 0, &arguments),
                CUDA_ERROR_INVALID_HANDLE
            );
            kernel("", "st.b32 [%out], 0;").launch([1; 3], [1; 3], 0, &arguments);
            assert_eq!(cu!(cuCtxSynchronize()), CUDA_ERROR_ILLEGAL_ADDRESS);

            enter(0);
            assert_eq!(first.read(), [7]);
        },
    );
}

#[test]
fn an_old_driver_refuses_new_ptx() {
    isolated(&[("UNISYCL_SIM_DRIVER_VERSION", "12060")], &[], || {
        enter(0);
        assert_eq!(get!(cuDriverGetVersion()), 12060);
        assert!(load(&module("", "").replace("8.6", "8.5")).is_ok());
        let (status, log) = load(&module("", "")).unwrap_err();
        assert_eq!(status, CUDA_ERROR_UNSUPPORTED_PTX_VERSION);
        assert!(log.contains("8.6") && log.contains("8.5"), "{log}");
    });
}

#[test]
fn an_old_device_refuses_a_new_target() {
    let log = "cuModuleLoadData: line 2: code for .target sm_90 cannot run on this sm_75 device";
    isolated(&[("UNISYCL_SIM_COMPUTE_CAPABILITY", "75")], &[log], || {
        enter(0);
        assert_eq!(
            get!(cuDeviceGetAttribute(
                CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR,
                0
            )),
            7
        );
        assert_eq!(
            get!(cuDeviceGetAttribute(
                CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR,
                0
            )),
            5
        );
        let ptx = module("", "") + "\0";
        assert_eq!(
            cu!(cuModuleLoadData(&mut ptr::null_mut(), ptx.as_ptr().cast())),
            CUDA_ERROR_INVALID_PTX
        );
    });
}

#[test]
fn memory_runs_out_and_comes_back() {
    isolated(&[("UNISYCL_SIM_MEMORY", "1000")], &[], || {
        enter(0);
        let free = || get!(cuMemGetInfo_v2(&mut 0));
        let (buffer, loaded) = (
            Buffer::<u8>::fresh(600),
            load(&module(".global .b8 g[100];", "")).unwrap(),
        );
        assert_eq!((get!(cuDeviceTotalMem_v2(0)), free()), (1000, 300));
        for size in [301, usize::MAX] {
            assert_eq!(cu!(cuMemAlloc_v2(&mut 0, size)), CUDA_ERROR_OUT_OF_MEMORY);
        }
        assert_eq!(
            [
                cu!(cuMemFree_v2(buffer.address)),
                cu!(cuModuleUnload(loaded))
            ],
            [CUDA_SUCCESS; 2]
        );
        assert_eq!(free(), 1000);

        Buffer::<u8>::fresh(600);
        assert_eq!(cu!(cuDevicePrimaryCtxRelease_v2(0)), CUDA_SUCCESS);
        enter(0);
        assert_eq!(free(), 1000);
    });
}

#[test]
fn a_malformed_setting_is_an_error() {
    isolated(
        &[("UNISYCL_SIM_MEMORY", "1G")],
        &["UNISYCL_SIM_MEMORY must be a number"],
        || {
            assert_eq!(cu!(cuInit(0)), CUDA_ERROR_INVALID_VALUE);
        },
    );
}

#[test]
fn an_empty_setting_is_unset() {
    let names = [
        "UNISYCL_SIM_DEVICES",
        "UNISYCL_SIM_CHECKS",
        "UNISYCL_SIM_COUNTS",
        "UNISYCL_SIM_FAIL_FUNCTION",
    ];
    isolated(&names.map(|name| (name, "")), &[], || {
        assert_eq!(cu!(cuInit(0)), CUDA_SUCCESS);
        assert_eq!(get!(cuDeviceGetCount()), 1);
    });
}

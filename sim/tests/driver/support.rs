//! Thin wrappers of the driver's calls.
//!
//! They are safe because the simulator checks every handle and device address that it is given.

use std::ffi::{CStr, CString, c_void};
use std::marker::PhantomData;
use std::sync::LazyLock;
use std::{env, ptr};

use bytemuck::Pod;
pub(crate) use cudarc::driver::sys::{self, CUresult::*};
use libloading::Library;

/// The simulator that cargo has built beside this executable.
pub(crate) static SIMULATOR: LazyLock<Library> = LazyLock::new(|| {
    let path = env::current_exe()
        .unwrap()
        .with_file_name("libunisycl_sim.so");
    // SAFETY: the library has no initialisers.
    unsafe { Library::new(path) }.unwrap()
});

/// Calls a function of the driver, and gives its `CUresult`.
macro_rules! cu {
    ($function:ident($($argument:expr),*)) => {{
        std::sync::LazyLock::force(&$crate::support::SIMULATOR);
        // SAFETY: callers pass host pointers only to values that are large enough.
        unsafe { $crate::support::sys::$function($($argument),*) }
    }};
}
pub(crate) use cu;

/// Calls a function of the driver that must succeed, and gives what it returns through its first
/// parameter.
macro_rules! get {
    ($function:ident($($argument:expr),*)) => {{
        let mut value = std::mem::MaybeUninit::uninit();
        let status = $crate::support::cu!($function(value.as_mut_ptr() $(, $argument)*));
        assert_eq!(status, $crate::support::CUDA_SUCCESS);
        // SAFETY: the call succeeded.
        unsafe { value.assume_init() }
    }};
}
pub(crate) use get;

/// Retains a device's primary context, and makes it current.
pub(crate) fn enter(device: i32) {
    assert_eq!(cu!(cuInit(0)), CUDA_SUCCESS);
    let context = get!(cuDevicePrimaryCtxRetain(device));
    assert_eq!(cu!(cuCtxSetCurrent(context)), CUDA_SUCCESS);
}

/// Overrides `UNISYCL_SIM_CHECKS` for the whole process.
pub(crate) fn set_checks(checks: &CStr) -> sys::CUresult {
    type Set = unsafe extern "C" fn(*const std::ffi::c_char) -> sys::CUresult;
    // SAFETY: the function has this type, and takes a C string.
    unsafe { SIMULATOR.get::<Set>("unisyclSimSetChecks").unwrap()(checks.as_ptr()) }
}

pub(crate) struct Buffer<T> {
    pub(crate) address: u64,
    len: usize,
    element: PhantomData<T>,
}

impl<T: Pod> Buffer<T> {
    pub(crate) fn fresh(len: usize) -> Self {
        Self {
            address: get!(cuMemAlloc_v2(len * size_of::<T>())),
            len,
            element: PhantomData,
        }
    }

    pub(crate) fn of(values: &[T]) -> Self {
        let buffer = Self::fresh(values.len());
        let status = cu!(cuMemcpyHtoD_v2(
            buffer.address,
            values.as_ptr().cast(),
            size_of_val(values)
        ));
        assert_eq!(status, CUDA_SUCCESS);
        buffer
    }

    pub(crate) fn read(&self) -> Vec<T> {
        let mut values = vec![T::zeroed(); self.len];
        let size = size_of_val(&*values);
        assert_eq!(
            cu!(cuMemcpyDtoH_v2(
                values.as_mut_ptr().cast(),
                self.address,
                size
            )),
            CUDA_SUCCESS
        );
        values
    }
}

/// Loads a module, or gives the error and the log.
pub(crate) fn load(ptx: &str) -> Result<sys::CUmodule, (sys::CUresult, String)> {
    use sys::CUjit_option::{CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};

    let ptx = CString::new(ptx).unwrap();
    let (mut module, mut log) = (ptr::null_mut(), [0u8; 512]);
    let mut options = [CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES];
    let mut values = [
        log.as_mut_ptr().cast(),
        ptr::without_provenance_mut(log.len()),
    ];
    let (image, options, values) = (
        ptx.as_ptr().cast(),
        options.as_mut_ptr(),
        values.as_mut_ptr(),
    );
    match cu!(cuModuleLoadDataEx(&mut module, image, 2, options, values)) {
        CUDA_SUCCESS => Ok(module),
        error => Err((
            error,
            CStr::from_bytes_until_nul(&log)
                .unwrap()
                .to_str()
                .unwrap()
                .to_owned(),
        )),
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Kernel(pub(crate) sys::CUfunction);

/// The bytes of a kernel's parameters, each at its natural alignment.
macro_rules! arguments {
    ($($value:expr),*) => {{
        let mut bytes = Vec::<u8>::new();
        $(
            let value = $value;
            bytes.resize(bytes.len().next_multiple_of(align_of_val(&value)), 0);
            bytes.extend(bytemuck::bytes_of(&value));
        )*
        bytes
    }};
}
pub(crate) use arguments;

impl Kernel {
    pub(crate) fn new(ptx: &str, name: &CStr) -> Self {
        Self(get!(cuModuleGetFunction(load(ptx).unwrap(), name.as_ptr())))
    }

    pub(crate) fn launch(
        self,
        grid: [u32; 3],
        block: [u32; 3],
        shared: u32,
        arguments: &[u8],
    ) -> sys::CUresult {
        let ([gx, gy, gz], [bx, by, bz], size) = (grid, block, arguments.len());
        let key = ptr::without_provenance::<c_void>;
        let mut extra = [
            key(1),
            arguments.as_ptr().cast(),
            key(2),
            (&raw const size).cast(),
            key(0),
        ];
        let (stream, separate, extra) =
            (ptr::null_mut(), ptr::null_mut(), extra.as_mut_ptr().cast());
        cu!(cuLaunchKernel(
            self.0, gx, gy, gz, bx, by, bz, shared, stream, separate, extra
        ))
    }

    /// Launches a two-dimensional grid, which must succeed, and waits for it.
    pub(crate) fn run(self, [gx, gy]: [u32; 2], [bx, by]: [u32; 2], arguments: &[u8]) {
        assert_eq!(
            self.launch([gx, gy, 1], [bx, by, 1], 0, arguments),
            CUDA_SUCCESS
        );
        assert_eq!(cu!(cuCtxSynchronize()), CUDA_SUCCESS);
    }

    pub(crate) fn instructions(self) -> u64 {
        type Count = extern "C" fn(&mut u64, sys::CUfunction) -> sys::CUresult;
        // SAFETY: the function has this type.
        let get = unsafe { SIMULATOR.get::<Count>("unisyclSimFuncGetInstructionCount") }.unwrap();
        let mut count = 0;
        assert_eq!(get(&mut count, self.0), CUDA_SUCCESS);
        count
    }
}

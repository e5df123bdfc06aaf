//! Has the driver compile each kernel's PTX, once for each GPU, at its first launch there.

use std::collections::BTreeMap;
use std::ffi::{CString, c_int, c_void};
use std::ptr;
use std::sync::{Mutex, RwLock};

use cudarc::driver::sys::{
    self, CUfunction, CUfunction_attribute, CUjit_option, CUmodule, CUresult,
};
use unisycl_abi::descriptor::Passing;
use unisycl_abi::image::{Kernel, Ptx};

use super::driver::{self, call};
use super::gpu::Gpu;
use crate::error::{Error, Result};
use crate::sync::{lock, read, write};

const LOG_SIZE: usize = 16 << 10;

/// The kernels that one GPU has loaded. They are never unloaded.
#[derive(Default)]
pub(super) struct Modules {
    /// By the address of the [`Kernel`].
    functions: RwLock<BTreeMap<usize, Function>>,
    /// Held while compiling, which can take seconds, so that loaded kernels need not wait.
    loading: Mutex<()>,
}

#[derive(Clone, Copy)]
pub(super) struct Function(pub(super) CUfunction);

// SAFETY: a function may be launched from any thread on which its context is current.
unsafe impl Send for Function {}
// SAFETY: as above.
unsafe impl Sync for Function {}

impl Gpu {
    /// The kernel's entry on this GPU, whose context is current.
    pub(super) fn function(&self, kernel: &'static Kernel) -> Result<Function> {
        let address = ptr::from_ref(kernel).addr();
        let loaded = || read(&self.modules.functions).get(&address).copied();
        if let Some(function) = loaded() {
            return Ok(function);
        }

        let _loading = lock(&self.modules.loading);
        if let Some(function) = loaded() {
            return Ok(function);
        }
        let function = load(
            kernel,
            self.newest_supported(kernel)?,
            self.local_memory_size,
        )?;
        write(&self.modules.functions).insert(address, function);
        Ok(function)
    }

    fn newest_supported<'k>(&self, kernel: &'k Kernel) -> Result<&'k Ptx> {
        let oldest = kernel.ptx.first().expect("every kernel has PTX");
        let newest = kernel.ptx.iter().rfind(|ptx| ptx.sm <= self.sm);
        newest.ok_or_else(|| self.too_old(oldest.sm))
    }
}

fn load(kernel: &Kernel, ptx: &Ptx, local_memory_size: usize) -> Result<Function> {
    let module = compile(kernel, ptx)?;
    let entry = c_string(&ptx.entry);
    let mut function = ptr::null_mut();
    // SAFETY: the module is loaded, and the pointers are valid.
    let found = unsafe { call!(cuModuleGetFunction(&mut function, module, entry.as_ptr())) }
        .and_then(|()| allow_local_memory(kernel, Function(function), local_memory_size));
    if found.is_err() {
        // SAFETY: nothing else has the module.
        unsafe { sys::cuModuleUnload(module) };
    }
    found.map(|()| Function(function))
}

/// Lets a kernel with launch-time local memory have all that the GPU has, and not just 48 KB.
fn allow_local_memory(kernel: &Kernel, Function(function): Function, size: usize) -> Result<()> {
    use CUfunction_attribute::*;
    if !(kernel.signature.buffers()).any(|it| it.passing == Passing::LocalSlice) {
        return Ok(());
    }
    let mut declared = 0;
    // SAFETY: the function is loaded, and the pointer is valid.
    unsafe {
        call!(cuFuncGetAttribute(
            &mut declared,
            CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES,
            function
        ))?;
        let rest = size as c_int - declared;
        call!(cuFuncSetAttribute(
            function,
            CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
            rest
        ))
    }
}

fn compile(kernel: &Kernel, ptx: &Ptx) -> Result<CUmodule> {
    let text = c_string(&ptx.text);
    let mut log = vec![0u8; LOG_SIZE];
    let mut options = [
        CUjit_option::CU_JIT_ERROR_LOG_BUFFER,
        CUjit_option::CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES,
    ];
    // An integer option is passed in place of a pointer, not behind one.
    let mut values: [*mut c_void; 2] = [
        log.as_mut_ptr().cast(),
        ptr::without_provenance_mut(log.len()),
    ];

    let mut module = ptr::null_mut();
    // SAFETY: the text ends in NUL, each option has its value, and the log has that size.
    let status = unsafe {
        sys::cuModuleLoadDataEx(
            &mut module,
            text.as_ptr().cast(),
            options.len() as u32,
            options.as_mut_ptr(),
            values.as_mut_ptr(),
        )
    };
    match status {
        CUresult::CUDA_ERROR_INVALID_PTX
        | CUresult::CUDA_ERROR_UNSUPPORTED_PTX_VERSION
        | CUresult::CUDA_ERROR_INVALID_IMAGE
        | CUresult::CUDA_ERROR_NO_BINARY_FOR_GPU => Err(Error::PtxRejected {
            kernel: kernel.name.clone(),
            description: driver::describe(status),
            log: driver::text_in(&log),
        }),
        _ => driver::check("cuModuleLoadDataEx", status).map(|()| module),
    }
}

fn c_string(text: &str) -> CString {
    CString::new(text).expect("PTX has no NUL")
}

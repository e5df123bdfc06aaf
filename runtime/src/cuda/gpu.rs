//! A GPU and its primary context, which every CUDA library in the process shares.
//!
//! The context is retained once and never released: at exit the driver may be gone before we are.

use std::collections::BTreeMap;
use std::ffi::c_int;
use std::ptr;
use std::sync::Mutex;

use cudarc::driver::sys::{CUcontext, CUdevice, CUdevice_attribute};

use super::driver::{self, call};
use super::module::Modules;
use crate::error::{Error, Result};
use crate::sync::lock;

const OLDEST_SM: u32 = 75;

pub(crate) struct Gpu {
    name: String,
    /// The compute capability, as in `sm_75`.
    pub(super) sm: u32,
    /// The most shared memory that a block can opt in to.
    pub(crate) local_memory_size: usize,
    context: Context,
    pub(super) modules: Modules,
}

struct Context(CUcontext);

// SAFETY: a context may be current on any number of threads.
unsafe impl Send for Context {}
// SAFETY: as above.
unsafe impl Sync for Context {}

impl Gpu {
    /// The first GPU that opens, or else the reason why the first does not.
    pub(crate) fn first_usable() -> Result<&'static Self> {
        let count = driver::initialize()?;
        Self::get(0).or_else(|error| (1..count).find_map(|n| Self::get(n).ok()).ok_or(error))
    }

    pub(crate) fn get(ordinal: usize) -> Result<&'static Self> {
        static OPEN: Mutex<BTreeMap<usize, &'static Gpu>> = Mutex::new(BTreeMap::new());

        let count = driver::initialize()?;
        if ordinal >= count {
            return Err(Error::NoGpu { ordinal, count });
        }
        let mut open = lock(&OPEN);
        if let Some(gpu) = open.get(&ordinal) {
            return Ok(gpu);
        }
        let gpu = Box::leak(Box::new(Self::open(ordinal as c_int)?));
        open.insert(ordinal, gpu);
        Ok(gpu)
    }

    pub(crate) fn name(&self) -> &str {
        &self.name
    }

    /// Makes the context current on this thread. Every way into the back end does so, because the
    /// thread may be new, or have used another GPU or library since.
    pub(super) fn bind(&self) -> Result<()> {
        // SAFETY: the context is never released.
        unsafe { call!(cuCtxSetCurrent(self.context.0)) }
    }

    pub(super) fn too_old(&self, required: u32) -> Error {
        Error::GpuTooOld {
            device: self.name.clone(),
            found: self.sm,
            required,
        }
    }

    fn open(ordinal: c_int) -> Result<Self> {
        let mut device = 0;
        // SAFETY: the pointer is valid.
        unsafe { call!(cuDeviceGet(&mut device, ordinal)) }?;

        let name = format!("cuda:{ordinal} ({})", product_name(device)?);
        let sm = compute_capability(device)?;
        if sm < OLDEST_SM {
            return Err(Error::GpuTooOld {
                device: name,
                found: sm,
                required: OLDEST_SM,
            });
        }

        let opt_in = CUdevice_attribute::CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN;
        let local_memory_size = query(device, opt_in)? as usize;

        let mut context = ptr::null_mut();
        // SAFETY: the pointer is valid.
        unsafe { call!(cuDevicePrimaryCtxRetain(&mut context, device)) }?;
        Ok(Self {
            name,
            sm,
            local_memory_size,
            context: Context(context),
            modules: Modules::default(),
        })
    }
}

fn product_name(device: CUdevice) -> Result<String> {
    let mut name = [0u8; 256];
    // SAFETY: the buffer has that length.
    unsafe {
        call!(cuDeviceGetName(
            name.as_mut_ptr().cast(),
            name.len() as c_int,
            device
        ))
    }?;
    Ok(driver::text_in(&name))
}

fn query(device: CUdevice, attribute: CUdevice_attribute) -> Result<u32> {
    let mut value: c_int = 0;
    // SAFETY: the pointer is valid.
    unsafe { call!(cuDeviceGetAttribute(&mut value, attribute, device)) }?;
    Ok(value.unsigned_abs())
}

fn compute_capability(device: CUdevice) -> Result<u32> {
    let major = query(
        device,
        CUdevice_attribute::CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR,
    )?;
    let minor = query(
        device,
        CUdevice_attribute::CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR,
    )?;
    Ok(major * 10 + minor)
}

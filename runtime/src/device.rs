//! Devices, and how a name selects one.
//!
//! A [`Device`] is a reference to state that is made once and never freed. So two values for the
//! same hardware are equal, however they were obtained.

use std::{env, fmt, ptr};

use crate::cuda::{CudaStream, Gpu};
use crate::error::{Error, Result};
use crate::host::{HostStream, Pool};
use crate::stream::Stream;

/// Something that runs kernels.
#[derive(Clone)]
pub struct Device(Kind);

#[derive(Clone, Copy)]
enum Kind {
    Host(&'static Pool),
    Cuda(&'static Gpu),
}

impl Device {
    /// The device that `UNISYCL_DEVICE` names, else the first usable GPU, else the host.
    pub fn select() -> Result<Self> {
        match env::var_os("UNISYCL_DEVICE") {
            Some(name) if !name.is_empty() => Self::named(&name.to_string_lossy()),
            _ => Self::named("cuda").or_else(|_| Self::named("cpu")),
        }
    }

    /// The device called `cuda`, `cuda:N`, `cpu` or `host`, in any letter case.
    pub fn named(name: &str) -> Result<Self> {
        let kind = match name.to_ascii_lowercase().as_str() {
            "cpu" | "host" => Kind::Host(Pool::get()?),
            "cuda" => Kind::Cuda(Gpu::first_usable()?),
            other => match parse_ordinal(other) {
                Some(ordinal) => Kind::Cuda(Gpu::get(ordinal)?),
                None => return Err(Error::UnknownDevice { name: name.into() }),
            },
        };
        Ok(Self(kind))
    }

    /// A name that selects this device, then a description in parentheses.
    pub fn name(&self) -> &'static str {
        match self.0 {
            Kind::Host(pool) => pool.name(),
            Kind::Cuda(gpu) => gpu.name(),
        }
    }

    /// The most bytes of local memory that a work-group can have.
    pub(crate) fn local_memory_size(&self) -> usize {
        match self.0 {
            Kind::Host(_) => crate::host::LOCAL_MEMORY_SIZE,
            Kind::Cuda(gpu) => gpu.local_memory_size,
        }
    }

    pub(crate) fn create_stream(&self) -> Result<Box<dyn Stream>> {
        Ok(match self.0 {
            Kind::Host(pool) => Box::new(HostStream::new(pool)?),
            Kind::Cuda(gpu) => Box::new(CudaStream::new(gpu)?),
        })
    }
}

/// The `N` of `cuda:N`.
fn parse_ordinal(name: &str) -> Option<usize> {
    name.strip_prefix("cuda:")
        .filter(|digits| digits.bytes().all(|byte| byte.is_ascii_digit()))?
        .parse()
        .ok()
}

impl PartialEq for Device {
    fn eq(&self, other: &Self) -> bool {
        match (self.0, other.0) {
            (Kind::Host(_), Kind::Host(_)) => true,
            (Kind::Cuda(left), Kind::Cuda(right)) => ptr::eq(left, right),
            _ => false,
        }
    }
}

impl Eq for Device {}

impl fmt::Debug for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Device").field(&self.name()).finish()
    }
}

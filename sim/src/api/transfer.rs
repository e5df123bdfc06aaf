//! Copies and fills. A blocking one is the asynchronous one on the default stream, and then a wait.

use std::ffi::c_void;
use std::sync::Arc;

use super::with_context;
use crate::driver::{Context, Handle, Region, Result, Status, Work};

/// The stream that a transfer was given. A blocking one has none.
type Order = Option<Handle>;

#[unsafe(no_mangle)]
unsafe extern "C" fn cuMemcpyHtoD_v2(to: u64, from: *mut c_void, size: usize) -> Status {
    // SAFETY: the caller's memory is valid until the copy has run.
    unsafe { upload("cuMemcpyHtoD", to, from, size, None) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn cuMemcpyHtoDAsync_v2(
    to: u64,
    from: *mut c_void,
    size: usize,
    stream: Handle,
) -> Status {
    // SAFETY: the caller's memory is valid until the copy has run.
    unsafe { upload("cuMemcpyHtoDAsync", to, from, size, Some(stream)) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn cuMemcpyDtoH_v2(to: *mut c_void, from: u64, size: usize) -> Status {
    // SAFETY: the caller's memory is valid until the copy has run.
    unsafe { download("cuMemcpyDtoH", to, from, size, None) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn cuMemcpyDtoHAsync_v2(
    to: *mut c_void,
    from: u64,
    size: usize,
    stream: Handle,
) -> Status {
    // SAFETY: the caller's memory is valid until the copy has run.
    unsafe { download("cuMemcpyDtoHAsync", to, from, size, Some(stream)) }
}

#[unsafe(no_mangle)]
extern "C" fn cuMemcpyDtoD_v2(to: u64, from: u64, size: usize) -> Status {
    copy("cuMemcpyDtoD", to, from, size, None)
}

#[unsafe(no_mangle)]
extern "C" fn cuMemcpyDtoDAsync_v2(to: u64, from: u64, size: usize, stream: Handle) -> Status {
    copy("cuMemcpyDtoDAsync", to, from, size, Some(stream))
}

#[unsafe(no_mangle)]
extern "C" fn cuMemsetD8_v2(to: u64, value: u8, count: usize) -> Status {
    fill("cuMemsetD8", to, &value.to_le_bytes(), count, None)
}

#[unsafe(no_mangle)]
extern "C" fn cuMemsetD8Async(to: u64, value: u8, count: usize, stream: Handle) -> Status {
    fill(
        "cuMemsetD8Async",
        to,
        &value.to_le_bytes(),
        count,
        Some(stream),
    )
}

#[unsafe(no_mangle)]
extern "C" fn cuMemsetD16_v2(to: u64, value: u16, count: usize) -> Status {
    fill("cuMemsetD16", to, &value.to_le_bytes(), count, None)
}

#[unsafe(no_mangle)]
extern "C" fn cuMemsetD16Async(to: u64, value: u16, count: usize, stream: Handle) -> Status {
    fill(
        "cuMemsetD16Async",
        to,
        &value.to_le_bytes(),
        count,
        Some(stream),
    )
}

#[unsafe(no_mangle)]
extern "C" fn cuMemsetD32_v2(to: u64, value: u32, count: usize) -> Status {
    fill("cuMemsetD32", to, &value.to_le_bytes(), count, None)
}

#[unsafe(no_mangle)]
extern "C" fn cuMemsetD32Async(to: u64, value: u32, count: usize, stream: Handle) -> Status {
    fill(
        "cuMemsetD32Async",
        to,
        &value.to_le_bytes(),
        count,
        Some(stream),
    )
}

/// # Safety
///
/// `from` must be valid for reads of `size` bytes until the copy has run.
unsafe fn upload(name: &str, to: u64, from: *mut c_void, size: usize, order: Order) -> Status {
    transfer(name, size, order, |context| {
        // SAFETY: the caller promised this.
        let from = unsafe { Region::host(context, from, size) }?;
        Ok(Work::Copy {
            to: Region::device(context, to, size)?,
            from,
        })
    })
}

/// # Safety
///
/// `to` must be valid for writes of `size` bytes until the copy has run.
unsafe fn download(name: &str, to: *mut c_void, from: u64, size: usize, order: Order) -> Status {
    transfer(name, size, order, |context| {
        // SAFETY: the caller promised this.
        let to = unsafe { Region::host(context, to, size) }?;
        Ok(Work::Copy {
            to,
            from: Region::device(context, from, size)?,
        })
    })
}

fn copy(name: &str, to: u64, from: u64, size: usize, order: Order) -> Status {
    transfer(name, size, order, |context| {
        if to.abs_diff(from) < size as u64 {
            return Err(Status::InvalidValue.because("the source and the destination overlap"));
        }
        Ok(Work::Copy {
            to: Region::device(context, to, size)?,
            from: Region::device(context, from, size)?,
        })
    })
}

fn fill(name: &str, to: u64, pattern: &[u8], count: usize, order: Order) -> Status {
    let size = count.saturating_mul(pattern.len());
    transfer(name, size, order, |context| {
        if !to.is_multiple_of(pattern.len() as u64) {
            return Err(Status::InvalidValue.because(format!("{to:#x} is misaligned")));
        }
        Ok(Work::Fill {
            to: Region::device(context, to, size)?,
            pattern: pattern.to_vec(),
        })
    })
}

fn transfer(
    name: &str,
    size: usize,
    order: Order,
    work: impl FnOnce(&Arc<Context>) -> Result<Work>,
) -> Status {
    with_context(name, |context| {
        let stream = context.stream(order.unwrap_or(Handle::NULL))?;
        // The pointers of an empty transfer need not be valid.
        if size > 0 {
            stream.submit(work(context)?);
        }
        if order.is_none() {
            context.synchronize()
        } else {
            Ok(())
        }
    })
}

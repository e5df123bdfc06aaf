//! Allocating and freeing device memory and pinned host memory.

use std::ffi::c_uint;
use std::sync::Arc;

use super::{Out, check_flags, give, give_if_wanted, with_context};
use crate::driver::{Context, Handle, Result, Status};
use crate::memory::{ALLOCATION_ALIGN, Kind};

const PAGE_SIZE: u64 = 4096;

/// `CU_MEMHOSTALLOC_PORTABLE`, `_DEVICEMAP` and `_WRITECOMBINED`, none of which changes anything.
const HOST_ALLOC_FLAGS: c_uint = 0b111;

#[unsafe(no_mangle)]
extern "C" fn cuMemGetInfo_v2(free: Out<'_, u64>, total: Out<'_, u64>) -> Status {
    with_context("cuMemGetInfo", |context| {
        give_if_wanted(free, context.driver.memory.available(context.device));
        give_if_wanted(total, context.driver.settings.memory);
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn cuMemAlloc_v2(address: Out<'_, u64>, size: u64) -> Status {
    with_context("cuMemAlloc", |context| {
        give(address, || allocate(context, Kind::Device, size))
    })
}

#[unsafe(no_mangle)]
extern "C" fn cuMemAllocAsync(address: Out<'_, u64>, size: u64, stream: Handle) -> Status {
    with_context("cuMemAllocAsync", |context| {
        give(address, || {
            allocate(&context.stream(stream)?.context, Kind::Device, size)
        })
    })
}

#[unsafe(no_mangle)]
extern "C" fn cuMemFree_v2(address: u64) -> Status {
    with_context("cuMemFree", |context| {
        context.synchronize()?;
        free(context, Kind::Device, address)
    })
}

#[unsafe(no_mangle)]
extern "C" fn cuMemFreeAsync(address: u64, stream: Handle) -> Status {
    with_context("cuMemFreeAsync", |context| {
        free(&context.stream(stream)?.context, Kind::Device, address)
    })
}

#[unsafe(no_mangle)]
extern "C" fn cuMemHostAlloc(address: Out<'_, u64>, size: u64, flags: c_uint) -> Status {
    with_context("cuMemHostAlloc", |context| {
        check_flags(flags, HOST_ALLOC_FLAGS)?;
        give(address, || allocate(context, Kind::Pinned, size))
    })
}

#[unsafe(no_mangle)]
extern "C" fn cuMemAllocHost_v2(address: Out<'_, u64>, size: u64) -> Status {
    with_context("cuMemAllocHost", |context| {
        give(address, || allocate(context, Kind::Pinned, size))
    })
}

#[unsafe(no_mangle)]
extern "C" fn cuMemFreeHost(address: u64) -> Status {
    with_context("cuMemFreeHost", |context| {
        context.synchronize()?;
        free(context, Kind::Pinned, address)
    })
}

#[unsafe(no_mangle)]
extern "C" fn cuMemHostGetDevicePointer_v2(
    device: Out<'_, u64>,
    host: u64,
    flags: c_uint,
) -> Status {
    with_context("cuMemHostGetDevicePointer", |context| {
        check_flags(flags, 0)?;
        give(device, || match context.driver.memory.find(host, 1) {
            Ok(allocation) if allocation.kind == Kind::Pinned => Ok(host),
            _ => Err(Status::InvalidValue.because(format!("{host:#x} is not in pinned memory"))),
        })
    })
}

fn allocate(context: &Arc<Context>, kind: Kind, size: u64) -> Result<u64> {
    if size == 0 {
        return Err(Status::InvalidValue.because("the size is zero"));
    }
    let align = if kind == Kind::Pinned {
        PAGE_SIZE
    } else {
        ALLOCATION_ALIGN
    };
    let mapping = context
        .driver
        .memory
        .allocate(context.device, kind, size, align);
    let mapping = mapping.ok_or(Status::OutOfMemory)?;
    let address = mapping.allocation.address;
    context
        .driver
        .allocations
        .insert(Handle(address), context, mapping);
    Ok(address)
}

fn free(context: &Context, kind: Kind, address: u64) -> Result<()> {
    if address == 0 {
        return Ok(());
    }
    let allocations = &context.driver.allocations;
    let has_kind = allocations
        .get(Handle(address))
        .is_ok_and(|m| m.allocation.kind == kind);
    if has_kind && allocations.remove(Handle(address)).is_ok() {
        return Ok(());
    }
    let problem = format!("{address:#x} is already freed, or is not a block that this call frees");
    Err(Status::InvalidValue.because(problem))
}

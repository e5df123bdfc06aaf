//! Streams, events and host functions.

use std::ffi::{c_uint, c_void};

use parking_lot::Mutex;

use super::{Out, check_flags, give, null_pointer, with_context};
use crate::driver::{Event, Handle, HostFunction, Status, Stream, Work};

const STREAM_NON_BLOCKING: c_uint = 1;
const EVENT_BLOCKING_SYNC: c_uint = 1;
const EVENT_DISABLE_TIMING: c_uint = 2;

#[unsafe(no_mangle)]
extern "C" fn cuStreamCreate(stream: Out<'_, Handle>, flags: c_uint) -> Status {
    with_context("cuStreamCreate", |context| {
        check_flags(flags, STREAM_NON_BLOCKING)?;
        give(stream, || {
            Ok(context.driver.streams.add(context, Stream::default()))
        })
    })
}

#[unsafe(no_mangle)]
extern "C" fn cuStreamDestroy_v2(stream: Handle) -> Status {
    with_context("cuStreamDestroy", |context| {
        context.driver.streams.remove(stream).map(drop)
    })
}

#[unsafe(no_mangle)]
extern "C" fn cuStreamSynchronize(stream: Handle) -> Status {
    with_context("cuStreamSynchronize", |context| {
        context.stream(stream)?.context.synchronize()
    })
}

#[unsafe(no_mangle)]
extern "C" fn cuStreamQuery(stream: Handle) -> Status {
    with_context("cuStreamQuery", |context| {
        context.stream(stream)?.context.synchronize()
    })
}

#[unsafe(no_mangle)]
extern "C" fn cuStreamWaitEvent(stream: Handle, event: Handle, flags: c_uint) -> Status {
    with_context("cuStreamWaitEvent", |context| {
        check_flags(flags, 0)?;
        context.stream(stream)?;
        // The work before the event has already run.
        context.driver.events.get(event).map(drop)
    })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn cuLaunchHostFunc(
    stream: Handle,
    function: Option<unsafe extern "C" fn(*mut c_void)>,
    data: *mut c_void,
) -> Status {
    with_context("cuLaunchHostFunc", |context| {
        // SAFETY: the caller asks for exactly this call.
        let function = unsafe { HostFunction::new(function.ok_or_else(null_pointer)?, data) };
        context.stream(stream)?.submit(Work::Host(function));
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn cuEventCreate(event: Out<'_, Handle>, flags: c_uint) -> Status {
    with_context("cuEventCreate", |context| {
        check_flags(flags, EVENT_BLOCKING_SYNC | EVENT_DISABLE_TIMING)?;
        let new = Event {
            is_timed: flags & EVENT_DISABLE_TIMING == 0,
            reached: Mutex::new(None),
        };
        give(event, || Ok(context.driver.events.add(context, new)))
    })
}

#[unsafe(no_mangle)]
extern "C" fn cuEventDestroy_v2(event: Handle) -> Status {
    with_context("cuEventDestroy", |context| {
        context.driver.events.remove(event).map(drop)
    })
}

#[unsafe(no_mangle)]
extern "C" fn cuEventRecord(event: Handle, stream: Handle) -> Status {
    with_context("cuEventRecord", |context| {
        let (event, stream) = (context.driver.events.get(event)?, context.stream(stream)?);
        event.check_owner(&stream.context)?;
        stream.submit(Work::Record(event));
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn cuEventQuery(event: Handle) -> Status {
    with_context("cuEventQuery", |context| {
        context.driver.events.get(event)?.context.synchronize()
    })
}

#[unsafe(no_mangle)]
extern "C" fn cuEventSynchronize(event: Handle) -> Status {
    with_context("cuEventSynchronize", |context| {
        context.driver.events.get(event)?.context.synchronize()
    })
}

#[unsafe(no_mangle)]
extern "C" fn cuEventElapsedTime(milliseconds: Out<'_, f32>, start: Handle, end: Handle) -> Status {
    with_context("cuEventElapsedTime", |context| {
        let (start, end) = (
            context.driver.events.get(start)?,
            context.driver.events.get(end)?,
        );
        start.check_owner(&end.context)?;
        end.context.synchronize()?;
        let times = [start, end].map(|event| event.reached.lock().filter(|_| event.is_timed));
        let [Some(start), Some(end)] = times else {
            return Err(
                Status::InvalidHandle.because("an event is not timed, or was never recorded")
            );
        };
        // Each difference saturates at zero, and the result may be negative.
        give(milliseconds, || {
            Ok(((end - start).as_secs_f32() - (start - end).as_secs_f32()) * 1e3)
        })
    })
}

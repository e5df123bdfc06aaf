//! Zero-sized types cross, whatever they mention, and so does all data without an address in it.

use std::marker::PhantomData;
use std::mem::MaybeUninit;
use std::num::NonZero;
use std::time::Duration;

use unisycl::prelude::*;

#[derive(Clone, Copy, Debug, PartialEq)]
struct Unit;

#[derive(Clone, Copy)]
struct Index(u32, PhantomData<(&'static str, fn(u32))>, [&'static u8; 0]);

#[derive(Clone, Copy)]
enum Step {
    Wait(Duration),
    Repeat { times: NonZero<u32>, letter: char },
    Skip(MaybeUninit<u32>),
}

#[sycl_host]
fn main() -> unisycl::Result<()> {
    let queue = Queue::new(&Device::select()?)?;
    let steps = queue.upload(&[
        Step::Wait(Duration::from_secs(5)),
        Step::Repeat { times: NonZero::<u32>::MIN, letter: 'a' },
        Step::Skip(MaybeUninit::new(7)),
    ])?;
    let (mut units, mut x) = (queue.filled(3, Unit)?, queue.zeroed::<u32>(3)?);
    let (index, function) = (Index(10, PhantomData, []), u32::wrapping_add);

    let arguments = (Value(Unit), &mut units, &steps, &mut x);
    queue.parallel_for(3, arguments, #[sycl_kernel] move |item, unit, own, steps, x| {
        *own = unit;
        let whole = index;
        let cost = match steps[item.id()] {
            Step::Wait(time) => time.as_secs() as u32,
            Step::Repeat { times, letter } => times.get() * letter as u32,
            Step::Skip(count) => unsafe { count.assume_init() },
        };
        *x = function(cost, whole.0 + whole.2.len() as u32);
    })?;
    assert_eq!(queue.download(&x)?, [15, 107, 17]);
    assert_eq!(queue.download(&units)?, [Unit; 3]);
    Ok(())
}

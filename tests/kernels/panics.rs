//! A panic in a kernel is an error that says what the host's panic would, and harms nothing else.

use unisycl::prelude::*;
use unisycl::{Error, KernelPanic, Result};
use unisycl_test_support::on_every_device;

on_every_device!(
    index_out_of_bounds,
    messages_are_the_hosts,
    a_formatted_message_gives_at_least_its_template,
    the_location_is_the_callers,
    checks_follow_the_profile,
    a_million_panics_are_one_error,
);

pub(crate) fn panic_of<T: std::fmt::Debug>(result: Result<T>) -> KernelPanic {
    match result {
        Err(Error::KernelPanic(panic)) => panic,
        other => panic!("expected a kernel's panic, got {other:?}"),
    }
}

const GATHER_LINE: u32 = line!() + 3;
#[sycl_kernel]
fn gather(item: Item<2>, x: &[u8], out: &mut u8) {
    *out = x[if item.id() == [1, 2] { 40 } else { 0 }];
}

fn index_out_of_bounds(queue: &Queue) -> Result<()> {
    let (x, mut out) = (queue.upload(&[5; 4])?, queue.zeroed(6)?);
    queue.parallel_for([2, 3], (&x, &mut out), gather)?;
    let panic = panic_of(queue.download(&out));
    assert_eq!(
        panic.message(),
        "index out of bounds: the len is 4 but the index is 40"
    );
    assert_eq!((panic.kernel(), panic.item()), ("gather", &[1, 2][..]));
    assert_eq!(
        (panic.file(), panic.line(), panic.column()),
        (file!(), GATHER_LINE, 12)
    );

    let mut other = queue.zeroed(2)?;
    queue.parallel_for([1, 2], (&x, &mut other), gather)?;
    assert_eq!(queue.download(&other)?, [5, 5]);
    Ok(())
}

#[inline(never)]
fn fail(way: u32, x: &[u32]) -> u32 {
    let zero = x[0];
    match way {
        0 => panic!("plain {{text}}, \"quoted\", ünïcode"),
        1 => panic!(
            "{way} and {} and {:?} and {}",
            -(way as i8),
            way as f32,
            zero == 0
        ),
        2 => x.get(9).copied().unwrap(),
        3 => x.get(9).copied().expect("there are ten"),
        4 => way / zero,
        5 => x[1..way as usize].len() as u32,
        6 => unreachable!(),
        7 => unimplemented!("way {way}"),
        8 => {
            assert!(zero > 0);
            0
        }
        9 => x.chunks(zero as usize).count() as u32,
        10 => panic!(
            "{1} {0} {1}",
            char::from(b'a' + way as u8),
            u64::MAX - u64::from(zero)
        ),
        11 => {
            let mut three = [0; 3];
            three.copy_from_slice(x);
            three[0]
        }
        12 => u8::try_from(way + 300).map(u32::from).unwrap(),
        13 => {
            assert_eq!(way, zero, "way {way}");
            0
        }
        14 => panic!("{:?} is {way:>5}", x.first()),
        16 => {
            let cell = std::cell::RefCell::new(way);
            let _reader = (zero == 0).then(|| cell.borrow());
            cell.replace(1)
        }
        _ => "é"[zero as usize + 1..].len() as u32,
    }
}

#[sycl_host]
fn device_panic(queue: &Queue, way: u32) -> Result<KernelPanic> {
    let (x, mut out) = (queue.upload(&[0, 1])?, queue.zeroed(1)?);
    queue.parallel_for(
        1,
        (way, &x, &mut out),
        #[sycl_kernel]
        |_, way, x, out| *out = fail(way, x),
    )?;
    Ok(panic_of(queue.wait()))
}

fn messages_are_the_hosts(queue: &Queue) -> Result<()> {
    let host = Queue::new(&Device::named("host")?)?;
    for way in 0..12 {
        let payload = std::panic::catch_unwind(|| fail(way, &[0, 1])).unwrap_err();
        let text = payload.downcast_ref::<String>().map(String::as_str);
        let expected = text.or(payload.downcast_ref::<&str>().copied()).unwrap();
        let (actual, reference) = (device_panic(queue, way)?, device_panic(&host, way)?);
        assert_eq!(actual.message(), expected);
        let place = |panic: &KernelPanic| (panic.file().to_owned(), panic.line(), panic.column());
        assert_eq!(place(&actual), place(&reference), "{expected}");
    }
    Ok(())
}

fn a_formatted_message_gives_at_least_its_template(queue: &Queue) -> Result<()> {
    for (way, text) in [
        (12, "called `Result::unwrap()` on an `Err` value: "),
        (13, "assertion `left == right` failed: way 13"),
        (14, " is "),
        (15, "not a char boundary"),
        (16, "RefCell already borrowed"),
    ] {
        let panic = device_panic(queue, way)?;
        assert!(panic.message().contains(text), "{panic}");
        assert_eq!(panic.file(), file!());
    }
    Ok(())
}

#[track_caller]
#[inline(never)]
fn demand(condition: bool) {
    assert!(condition);
}

const FIRST_DEMAND_LINE: u32 = line!() + 3;
#[sycl_kernel]
fn demand_neither(_: Item, way: u32) {
    demand(way != 0);
    demand(way != 1);
}

fn the_location_is_the_callers(queue: &Queue) -> Result<()> {
    for way in [0, 1] {
        queue.parallel_for(1, (way,), demand_neither)?;
        assert_eq!(panic_of(queue.wait()).line(), FIRST_DEMAND_LINE + way);
    }
    Ok(())
}

#[sycl_host]
fn checks_follow_the_profile(queue: &Queue) -> Result<()> {
    let mut x = queue.upload(&[u8::MAX])?;
    queue.parallel_for(
        1,
        (&mut x,),
        #[sycl_kernel]
        |_, x| *x += 1,
    )?;
    let sum = queue.download(&x);
    queue.parallel_for(
        1,
        (),
        #[sycl_kernel]
        |item| debug_assert!(item.id() > 0, "only in dev"),
    )?;
    let assertion = queue.wait();
    if cfg!(debug_assertions) {
        assert_eq!(panic_of(sum).message(), "attempt to add with overflow");
        assert_eq!(panic_of(assertion).message(), "only in dev");
    } else {
        assert_eq!(sum?, [0]);
        assertion?;
    }
    Ok(())
}

#[sycl_host]
fn a_million_panics_are_one_error(queue: &Queue) -> Result<()> {
    queue.parallel_for(
        1_000_000,
        (),
        #[sycl_kernel]
        |item| panic!("item {}", item.id()),
    )?;
    let panic = panic_of(queue.wait());
    assert_eq!(panic.message(), format!("item {}", panic.item()[0]));
    queue.wait()
}

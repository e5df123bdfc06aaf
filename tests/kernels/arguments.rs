//! Arguments, captures and elements cross to the device and back intact, at any layout.

use std::fmt::Debug;
use std::marker::PhantomData;
use std::num::NonZeroU8;

use unisycl::Result;
use unisycl::prelude::*;
use unisycl_test_support::on_every_device;

on_every_device!(
    no_arguments,
    twelve_arguments,
    every_layout,
    large_values,
    one_buffer_read_twice
);

#[sycl_host]
fn no_arguments(queue: &Queue) -> Result<()> {
    queue.parallel_for(
        3,
        (),
        #[sycl_kernel]
        |item| assert!(item.id() != 2, "it ran"),
    )?;
    assert!(queue.wait().unwrap_err().to_string().contains("it ran"));
    Ok(())
}

#[sycl_host]
fn twelve_arguments(queue: &Queue) -> Result<()> {
    let (bytes, words) = (queue.upload(&[3u8])?, queue.upload(&[0u64, 9])?);
    let (mut first, mut second) = (queue.zeroed::<[u64; 10]>(1)?, queue.zeroed::<usize>(1)?);
    let arguments = (
        1u8,
        2u64,
        &bytes,
        4u16,
        &mut first,
        5.0f64,
        Value(true),
        7u128,
        [8u8; 3],
        &words,
        10i32,
        &mut second,
    );
    queue.parallel_for(
        1,
        arguments,
        #[sycl_kernel]
        |_, a, b, c, d, first, e, f, g, h, i, j, second| {
            let six = if f { 6 } else { 0 };
            *first = [
                a.into(),
                b,
                c[0].into(),
                d.into(),
                e as u64,
                six,
                g as u64,
                h[2].into(),
                i[1],
                j as u64,
            ];
            *second = c.len() + i.len();
        },
    )?;
    assert_eq!(queue.download(&first)?, [[1, 2, 3, 4, 5, 6, 7, 8, 9, 10]]);
    assert_eq!(queue.download(&second)?, [3]);
    Ok(())
}

/// Sends `value` as a capture, as an argument and as an element, and gets each back.
#[sycl_host]
fn round_trip<T: Copy + Send + Sync + PartialEq + Debug + 'static>(
    queue: &Queue,
    value: T,
) -> Result<()> {
    let (elements, mut out) = (queue.filled(3, value)?, queue.filled(2, None)?);
    let odd_byte = 9u8;
    let arguments = (Value(7u8), Value(value), &elements, &mut out);
    queue.parallel_for(
        2,
        arguments,
        #[sycl_kernel]
        move |item, seven, argument, elements, out| {
            let element = &elements[item.id() + 1];
            let is_aligned = |it: &T| std::hint::black_box(it as *const T).is_aligned();
            assert!(is_aligned(&value) && is_aligned(&argument) && is_aligned(element));
            *out = Some((value, seven + odd_byte, argument, *element));
        },
    )?;
    assert_eq!(queue.download(&out)?, [Some((value, 16, value, value)); 2]);
    Ok(())
}

#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(align(64))]
struct CacheLine(u8, u128);

#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(align(512))]
struct Sector(u16);

#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(align(128))]
struct AlignedUnit;

#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C, packed)]
struct Packed(u8, u64, i16, f32);

#[derive(Clone, Copy, Debug, PartialEq)]
enum Niche {
    Letter(char, Option<Option<bool>>),
    Small(Option<NonZeroU8>),
    Nothing,
}

fn every_layout(queue: &Queue) -> Result<()> {
    round_trip(queue, u128::MAX / 7)?;
    round_trip(queue, CacheLine(1, 1 << 100))?;
    round_trip(queue, Sector(513))?;
    round_trip(queue, AlignedUnit)?;
    round_trip(queue, ())?;
    round_trip(queue, PhantomData::<fn(&u8)>)?;
    round_trip(queue, [1u8, 2, 3])?;
    round_trip(queue, [0x0102u16; 7])?;
    round_trip(queue, (1u8, -2i64, true))?;
    round_trip(queue, Packed(1, u64::MAX - 1, -3, 0.25))?;
    for niche in [
        Niche::Letter('ß', Some(None)),
        Niche::Small(NonZeroU8::new(255)),
        Niche::Nothing,
    ] {
        round_trip(queue, niche)?;
    }
    Ok(())
}

#[sycl_host]
fn large_values(queue: &Queue) -> Result<()> {
    let table: [u32; 956] = std::array::from_fn(|index| (index * index) as u32);
    let mut out = queue.zeroed(956)?;
    queue.parallel_for(
        956,
        (&mut out,),
        #[sycl_kernel]
        move |item, out| *out = table[item.id()],
    )?;
    assert_eq!(queue.download(&out)?, table);
    Ok(())
}

#[sycl_host]
fn one_buffer_read_twice(queue: &Queue) -> Result<()> {
    let (x, mut out) = (queue.upload(&[2, 3])?, queue.zeroed::<i32>(1)?);
    queue.parallel_for(
        1,
        (&x, &x, &mut out),
        #[sycl_kernel]
        |_, a, b, out| *out = a[0] * b[1],
    )?;
    assert_eq!(queue.download(&out)?, [6]);
    Ok(())
}

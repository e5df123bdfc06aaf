//! A panic's message is not formatted on the device, so it may use any `Display` or `Debug`.

use std::fmt;

use unisycl::prelude::*;

#[derive(Debug, PartialEq)]
struct Spelled(u32);

impl fmt::Display for Spelled {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.to_string())
    }
}

#[sycl_kernel]
fn halve(item: Item, x: &mut u32) {
    assert!(*x < 100, "{} is too large for item {}", Spelled(*x), item.id());
    assert_eq!(Spelled(*x % 2), Spelled(0), "{x} is odd");
    debug_assert_ne!(*x, 98);
    let byte = u8::try_from(*x).unwrap();
    let half = Ok::<_, Spelled>(byte / 2).expect("it is `Ok`");
    *x = match half.checked_sub(1).expect("it is not zero") {
        40 => panic!("{half:#x} is reserved, {:>8.2}", f32::from(half)),
        41 => unreachable!("{half}"),
        42 => todo!(),
        _ => Some(half).unwrap().into(),
    };
}

fn main() -> unisycl::Result<()> {
    let queue = Queue::new(&Device::select()?)?;
    let mut x = queue.upload(&[2, 10])?;
    queue.parallel_for(2, (&mut x,), halve)?;
    assert_eq!(queue.download(&x)?, [1, 5]);

    queue.parallel_for(2, (&mut x,), halve)?;
    assert!(queue.wait().is_err());
    Ok(())
}

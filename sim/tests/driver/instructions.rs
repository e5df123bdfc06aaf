//! The meaning of single instructions, from the tables in `fixtures/`.
//!
//! A row is some statements, `=>`, and what registers then hold: `h` has 16 bits, `r` 32 and `d`
//! 64, and `p` and `q` are predicates. A value with a point, or `inf`, is a float of that size.

use crate::support::{Buffer, arguments, enter};
use crate::template::{kernel, rows};

const REGISTERS: [(&str, u32); 5] = [("h", 16), ("r", 32), ("d", 64), ("p", 1), ("q", 1)];

const STORE_REGISTERS: &str = "
    cvt.u64.u16 %d0, %h; st.u64 [%out], %d0;
    cvt.u64.u32 %d0, %r; st.u64 [%out+8], %d0;
    st.u64 [%out+16], %d;
    selp.u64 %d0, 1, 0, %p; st.u64 [%out+24], %d0;
    selp.u64 %d0, 1, 0, %q; st.u64 [%out+32], %d0;";

#[test]
fn integers() {
    check(include_str!("../fixtures/integers.txt"));
}

#[test]
fn floats() {
    check(include_str!("../fixtures/floats.txt"));
}

#[test]
fn memory() {
    check(include_str!("../fixtures/memory.txt"));
}

fn check(table: &str) {
    enter(0);
    let mut failures = Vec::new();
    for (statements, expectations) in rows(table) {
        let out = Buffer::<u64>::fresh(8);
        kernel("", &format!("{statements}; {STORE_REGISTERS}")).run(
            [1, 1],
            [1, 1],
            &arguments![out.address],
        );
        let values = out.read();
        for expectation in expectations.split(' ') {
            let (name, text) = expectation.split_once('=').unwrap();
            let index = REGISTERS
                .iter()
                .position(|register| register.0 == name)
                .unwrap();
            if values[index] != bits(text, REGISTERS[index].1) {
                failures.push(format!(
                    "{statements}: {name} is {:#x}, not {text}",
                    values[index]
                ));
            }
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

fn bits(text: &str, width: u32) -> u64 {
    if let Some(digits) = text.strip_prefix("0x") {
        u64::from_str_radix(digits, 16).unwrap()
    } else if let Ok(integer) = text.parse::<i64>() {
        integer.cast_unsigned() & u64::MAX >> (64 - width)
    } else if width == 32 {
        text.parse::<f32>().unwrap().to_bits().into()
    } else {
        text.parse::<f64>().unwrap().to_bits()
    }
}

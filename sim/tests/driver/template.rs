//! Wraps a few lines of PTX in a kernel that has registers declared.

use crate::support::{Buffer, Kernel, arguments};

/// The text of a module with the kernel `test`, whose parameter is in `%out` and whose `%tid.x` is
/// in `%t`.
pub(crate) fn module(declarations: &str, body: &str) -> String {
    include_str!("../fixtures/kernel.ptx")
        .replace("// MODULE", declarations)
        .replace("// BODY", body)
}

pub(crate) fn kernel(declarations: &str, body: &str) -> Kernel {
    Kernel::new(&module(declarations, body), c"test")
}

/// Runs one block, and gives the last value of `%r` in each thread.
pub(crate) fn results(declarations: &str, body: &str, threads: u32) -> Vec<u32> {
    let body = format!("{body}\n mad.wide.u32 %out, %t, 4, %out; st.u32 [%out], %r;");
    let out = Buffer::fresh(threads as usize);
    kernel(declarations, &body).run([1, 1], [threads, 1], &arguments![out.address]);
    out.read()
}

/// The rows of a table, split at `=>`, without its comments.
pub(crate) fn rows(table: &str) -> impl Iterator<Item = (&str, &str)> {
    let lines = table
        .lines()
        .filter(|line| !line.is_empty() && !line.starts_with('#'));
    lines.map(|line| line.split_once(" => ").unwrap())
}

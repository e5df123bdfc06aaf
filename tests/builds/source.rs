//! The programs that most tests build.

/// A `main` with no attribute, in which `launches` have a `queue` and a buffer `y` that holds one
/// `u32`, at first 1. It prints that number.
pub(crate) fn program(items: &str, launches: &str) -> String {
    format!(
        r#"use unisycl::prelude::*;

{items}

fn launch(queue: &Queue, y: &mut Buffer<u32>) -> unisycl::Result<()> {{
    {launches}
    Ok(())
}}

fn main() -> Result<(), String> {{
    let run = || {{
        let queue = Queue::new(&Device::select()?)?;
        let mut y = queue.upload(&[1])?;
        launch(&queue, &mut y)?;
        queue.download(&y)
    }};
    println!("{{}}", run().map_err(|error| error.to_string())?[0]);
    Ok(())
}}
"#
    )
}

/// A program whose one kernel, `compute`, replaces `*y` with `value`.
pub(crate) fn computing(items: &str, value: &str) -> String {
    let kernel = format!("#[sycl_kernel]\nfn compute(_: Item, y: &mut u32) {{ *y = {value}; }}");
    program(
        &format!("{items}\n{kernel}"),
        "queue.parallel_for(1, (y,), compute)?;",
    )
}

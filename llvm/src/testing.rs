//! Tests a pass on a small IR file that holds its own expectation.

use std::path::Path;
use std::{env, fs};

use crate::{Context, Module, parse_ir};

const DIVIDER: &str = "; ---- expected ----\n";

/// Runs `pass` on the IR in `file`, and compares the result with the comment that ends the file.
/// With `UNISYCL_BLESS` set, it rewrites that comment.
pub fn check_pass(file: impl AsRef<Path>, pass: impl for<'c> FnOnce(&'c Context, &Module<'c>)) {
    let file = file.as_ref();
    let text = fs::read_to_string(file).expect("the test file is readable");
    let (input, expected) = text.split_once(DIVIDER).unwrap_or((&text, ""));

    let context = Context::create();
    let module = parse_ir(&context, input).expect("the input is valid IR");
    pass(&context, &module);
    module.verify().expect("the output is valid IR");

    let actual: String = (module.to_string().lines())
        .filter(|line| !line.is_empty() && !line.starts_with(';'))
        .filter(|line| !line.starts_with("source_filename"))
        .map(|line| format!("; {line}\n"))
        .collect();
    if env::var_os("UNISYCL_BLESS").is_some() {
        fs::write(file, format!("{input}{DIVIDER}{actual}")).expect("the test file is writable");
    } else {
        assert!(actual == expected, "{} gave:\n{actual}", file.display());
    }
}

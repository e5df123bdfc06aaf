//! The errors that users see, and the programs that must give none. `docs/diagnostics.md` has the
//! rules. After changing a message, run with `TRYBUILD=overwrite` and read the difference.

#[test]
fn ui() {
    let cases = trybuild::TestCases::new();
    // With no passing case, trybuild would run `cargo check`, under which no kernel is outlined.
    cases.pass("tests/ui/pass/*.rs");
    cases.compile_fail("tests/ui/fail/*.rs");
}

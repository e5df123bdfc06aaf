//! What the PTX in this very binary looks like, in whichever profile it was built.

use unisycl_test_support::embedded_ptx;

#[test]
fn saxpy_is_fully_optimised() {
    let [ptx] = &embedded_ptx("saxpy")[..] else {
        panic!("there should be one module");
    };
    assert!(
        ptx.contains(".target sm_75\n") && ptx.contains("ld.global.nc."),
        "{ptx}"
    );
    for unwanted in ["call", ".func", ".local", "trap", "fma"] {
        assert!(!ptx.contains(unwanted), "{unwanted} in {ptx}");
    }
    // Its one check is that of the index. A kernel that does not print never loads the print buffer.
    assert_eq!(ptx.matches("atom.").count(), 1, "{ptx}");
    assert!(!ptx.contains("_param_0+56]"), "{ptx}");
}

#[test]
fn fast_math_uses_the_hardwares_approximations() {
    let ptx = &embedded_ptx("approximate")[0];
    for instruction in ["sin.approx", "cos.approx", "ex2.approx", "lg2.approx"] {
        assert!(ptx.contains(instruction), "no {instruction} in {ptx}");
    }
}

#[test]
fn single_precision_mathematics_has_no_doubles() {
    let modules = embedded_ptx("transcendental_methods_closure_0");
    let has_doubles: Vec<_> = modules.iter().map(|ptx| ptx.contains(".f64")).collect();
    assert!(has_doubles == [false, true] || has_doubles == [true, false]);
}

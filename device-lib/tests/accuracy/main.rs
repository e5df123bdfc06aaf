//! The mathematics against its bounds, and against the host where there is one right answer.

mod arguments;
mod exact;
mod format;
mod functions;
mod quad;
mod reference;

use functions::{FUNCTIONS, Function, Worst};
use quad::Quad;

const SAMPLES: usize = 100_000;

#[test]
fn single_precision_is_within_its_bounds() {
    assert_within_bounds(|function| (function.measure_single)(SAMPLES));
}

#[test]
fn double_precision_is_within_its_bounds() {
    assert_within_bounds(|function| (function.measure_double)(SAMPLES));
}

#[test]
fn the_yardstick_measures_known_errors() {
    let ulps = |exact: f64, actual: f32| Quad::from(exact).ulps_to(actual, None);
    let (epsilon, tiny) = (f64::from(f32::EPSILON), f32::from_bits(1));
    assert_eq!(ulps(1.0 + epsilon / 4.0, 1.0), 0.25);
    assert_eq!(ulps(-1.0 + epsilon, -1.0), 2.0);
    assert_eq!(ulps(f64::from(tiny) * 3.5, tiny), 2.5);
    assert_eq!(ulps(1e-300, 0.0), 0.0);
    assert_eq!(ulps(1e300, f32::INFINITY), 0.0);
    assert_eq!(ulps(f32::MAX.into(), f32::INFINITY), 1.0);
    assert_eq!(
        Quad::from(f64::from_bits(7)).ulps_to(f64::from_bits(4), None),
        3.0
    );
    assert_eq!(Quad::from(epsilon).ulps_to(-f32::EPSILON, Some(0)), 2.0);

    assert!(ulps(1.0, 1e30) > 1e6);
    for (exact, actual) in [
        (0.0, -0.0),
        (-1e-300, 0.0),
        (f64::NAN, 1.0),
        (1.0, f32::NAN),
    ] {
        assert_eq!(ulps(exact, actual), f64::INFINITY);
    }
}

fn assert_within_bounds(measure: impl Fn(&Function) -> Worst) {
    let failures: Vec<String> = FUNCTIONS
        .iter()
        .map(|function| (function, measure(function)))
        .filter(|(function, worst)| worst.ulps > function.bound)
        .map(|(function, worst)| format!("{}: {worst}, over {}", function.name, function.bound))
        .collect();
    assert!(failures.is_empty(), "{failures:#?}");
}

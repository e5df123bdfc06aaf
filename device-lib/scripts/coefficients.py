#!/usr/bin/env python3
"""Derives every polynomial and constant of the library, and writes src/*/coefficients.rs.

Each polynomial is a weighted least-squares fit at Chebyshev nodes, which comes within a small
factor of the minimax error. Its coefficients are rounded one at a time, lowest first, and the rest
are refitted to absorb each rounding. The degree is the lowest that meets the tolerance.

Needs mpmath and rustfmt. Run it with no arguments, from anywhere.
"""

import subprocess
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Callable

from mpmath import (
    asin, atan, atanh, cos, cosh, erf, erfc, euler, exp, expm1, floor, fsum, ldexp, log, log1p,
    loggamma, lu_solve, matrix, mp, mpf, nstr, pi, polyval, sin, sinh, sqrt, workprec,
)

mp.prec = 400
NODES = 160


@dataclass
class Format:
    module: str
    name: str
    word_bits: int
    precision: int
    max_exponent: int

    def round(self, value):
        with workprec(self.precision):
            return +value

    def literal(self, value):
        """The shortest decimal that reads back as `value`."""
        texts = (nstr(value, digits, min_fixed=-3) for digits in count(1))
        return next(text for text in texts if self.round(mpf(text)) == value).replace("e+", "e")

    def parts(self, value, length):
        """`value` as a sum of floats, each the nearest to what the earlier ones leave."""
        parts = []
        for _ in range(length):
            parts.append(self.round(value - fsum(parts)))
        return [self.literal(part) for part in parts]


@dataclass
class Fit:
    name: str
    formula: str
    interval: tuple
    function: Callable
    # Turns an error of the polynomial into the relative error of the result that it is part of.
    weight: Callable
    # That error must be below 2^-bits.
    bits: float


def fits(fmt):
    p = fmt.precision
    # Range reductions round their quotient, so the argument can overshoot a little.
    half_ln_2, quarter_pi = log(2) / 2 * 1.001, pi / 4 * 1.02
    of_root = lambda f: lambda z: f(sqrt(z))
    erfc_variable = lambda x: mpf(x - 3) / (x + 3)
    erfc_underflow = sqrt((fmt.max_exponent + p) * log(2))

    def scaled_erfc(t):
        x = 3 * (1 + t) / (1 - t)
        return erfc(x) * exp(x * x) * (x + 3)

    def stirling(r):
        x = 1 / r
        return (loggamma(x) - (x - 0.5) * log(x) + x - log(2 * pi) / 2) * x

    return [
        Fit("exp", "(e^x - 1 - x) / x²", (-half_ln_2, half_ln_2),
            lambda x: (expm1(x) - x) / x**2, lambda x: x**2 / expm1(x), p + 1.5),
        Fit("exp2", "(2^x - 1) / x", (-0.5, 0.5),
            lambda x: (2**x - 1) / x, lambda x: x / 2**x, p + 1),
        Fit("sinh", "(sinh r - r) / r³, with x = r²", (0, half_ln_2**2),
            of_root(lambda r: (sinh(r) - r) / r**3), lambda z: z, p + 1),
        Fit("cosh", "(cosh r - 1) / r², with x = r²", (0, half_ln_2**2),
            of_root(lambda r: (cosh(r) - 1) / r**2), lambda z: z, p + 2),
        Fit("log", "(ln(1 + x) - x) / x²", (sqrt(0.5) - 1, sqrt(2) - 1),
            lambda x: (log1p(x) - x) / x**2, lambda x: x**2 / log1p(x), p + 1),
        Fit("atanh", "2 (atanh s - s - s³/3) / s⁵, with x = s²", (0, (3 - sqrt(8)) ** 2),
            of_root(lambda s: 2 * (atanh(s) - s - s**3 / 3) / s**5), lambda z: z * z / 2, p + 12),
        Fit("sin", "(sin r - r) / r³, with x = r²", (0, quarter_pi**2),
            of_root(lambda r: (sin(r) - r) / r**3), of_root(lambda r: r**3 / sin(r)), p + 1),
        Fit("cos", "(cos r - 1) / r², with x = r²", (0, quarter_pi**2),
            of_root(lambda r: (cos(r) - 1) / r**2), of_root(lambda r: r**2 / cos(r)), p + 1),
        Fit("asin", "(asin r - r) / r³, with x = r²", (0, 0.25),
            of_root(lambda r: (asin(r) - r) / r**3), lambda z: z, p + 2),
        Fit("atan", "(atan r - r) / r³, with x = r²", (0, 1),
            of_root(lambda r: (atan(r) - r) / r**3), of_root(lambda r: r**3 / atan(r)), p + 1),
        Fit("cbrt", "x^(-2/3)", (1, 2),
            lambda x: x ** (mpf(-2) / 3), lambda x: x ** (mpf(2) / 3), p / 2 + 3),
        Fit("erf", "erf(r) / r - 1, with x = r²", (0, 1),
            of_root(lambda r: erf(r) / r - 1), of_root(lambda r: r / erf(r)), p + 0.5),
        Fit("erfc", "erfc(r) e^(r²) (r + 3), with x = (r - 3) / (r + 3)",
            (erfc_variable(0.5), erfc_variable(erfc_underflow)),
            scaled_erfc, lambda t: 1 / scaled_erfc(t), p - 0.5),
        Fit("lgamma", "(ln Γ(2 + x) - (1 - γ) x) / x²", (-0.5, 0.5),
            lambda x: (loggamma(2 + x) - (1 - euler) * x) / x**2, lambda x: 2 * x, p + 1),
        # An absolute error in ln Γ is a relative one in Γ.
        Fit("stirling", "r (ln Γ(r) - (r - ½) ln r + r - ½ ln 2π), with x = 1 / r²", (0, 1 / 64),
            of_root(stirling), sqrt, p + 4),
        Fit("sinc", "(sin(π r) / (π r) - 1) / r², with x = r²", (0, 0.25),
            of_root(lambda r: (sin(pi * r) / (pi * r) - 1) / r**2), lambda z: z * pi / 2, p + 1),
    ]


def solve(fit, fmt):
    """The coefficients, lowest first, and the greatest weighted error at the nodes."""
    low, high = map(mpf, fit.interval)
    nodes = [(high + low + (high - low) * cos(pi * (i + 0.5) / NODES)) / 2 for i in range(NODES)]
    samples = [(x, fit.function(x), abs(fit.weight(x))) for x in nodes]
    moments = [fsum(w * w * x**k for x, _, w in samples) for k in range(64)]
    targets = [fsum(w * w * x**k * y for x, y, w in samples) for k in range(32)]

    def complete(fixed, length):
        """Extends `fixed` to `length` coefficients by the normal equations."""
        free = range(len(fixed), length)
        gram = matrix([[moments[i + j] for j in free] for i in free])
        rest = [targets[i] - fsum(c * moments[i + j] for j, c in enumerate(fixed)) for i in free]
        return fixed + list(lu_solve(gram, rest))

    def error(coefficients):
        return max(w * abs(polyval(coefficients[::-1], x) - y) for x, y, w in samples)

    tolerance = mpf(2) ** -fit.bits
    for length in range(2, 32):
        if error(complete([], length)) > tolerance:
            continue
        rounded = []
        for index in range(length):
            rounded.append(fmt.round(complete(rounded, length)[index]))
        if error(rounded) <= tolerance:
            return rounded, error(rounded)
    raise ValueError(f"no polynomial meets the tolerance of {fit.name} in {fmt.name}")


def polynomial(fit, fmt):
    coefficients, error = solve(fit, fmt)
    low, high = (nstr(mpf(end), 4) for end in fit.interval)
    return f"""
        /// `{fit.formula}`.
        ///
        /// On [{low}, {high}] it adds a relative error of 2^{float(log(error, 2)):.1f}.
        #[inline]
        pub(super) fn {fit.name}(x: {fmt.name}) -> {fmt.name} {{
            horner!(x, [{", ".join(map(fmt.literal, coefficients))}])
        }}
    """


def constants(fmt):
    pairs = [
        ("LN_2", "ln 2", log(2)),
        ("LN_10", "ln 10", log(10)),
        ("LOG2_E", "1 / ln 2", 1 / log(2)),
        ("LOG10_E", "1 / ln 10", 1 / log(10)),
        ("TWO_THIRDS", "2 / 3", mpf(2) / 3),
        ("LGAMMA_SLOPE", "1 - γ, the slope of ln Γ at 2", 1 - euler),
        ("STIRLING_OFFSET", "½ ln 2π - ½", log(2 * pi) / 2 - 0.5),
    ]
    for name, doc, value in pairs:
        hi, lo = fmt.parts(value, 2)
        yield f"/// {doc}.\npub(super) const {name}: Pair = Pair {{ hi: {hi}, lo: {lo} }};"

    def array(name, doc, kind, items):
        return f"/// {doc}.\npub(super) const {name}: {kind} = [{', '.join(items)}];"

    yield array("HALF_PI", "π / 2, as a sum", f"[{fmt.name}; 3]", fmt.parts(pi / 2, 3))
    powers = [fmt.parts(2 ** (mpf(-2 * k) / 3), 1)[0] for k in (1, 2)]
    yield array("CBRT_STEPS", "2^(-2/3) and 4^(-2/3)", f"[{fmt.name}; 2]", powers)

    bits, word = fmt.word_bits, f"u{fmt.word_bits}"
    hexadecimal = lambda value: f"0x{int(floor(value)) % 2**bits:0{bits // 4}x}"
    yield f"""/// π / 4, as a fraction of a word.
        pub(super) const QUARTER_PI: {word} = {hexadecimal(ldexp(pi / 4, bits) + 0.5)};"""
    # The largest exponent's window of three words must fit.
    length = (fmt.max_exponent - fmt.precision) // bits + 5
    with workprec(bits * (length + 1)):
        words = ", ".join(hexadecimal(ldexp(2 / pi, bits * i)) for i in range(length))
    yield f"""/// The binary expansion of 2 / π, starting with a word for the integer part.
        pub(super) const TWO_OVER_PI: &[{word}] = &[{words}];"""


def source(fmt):
    header = f"""
        //! Constants and polynomials for `{fmt.name}`. `scripts/coefficients.py` writes this file.

        #![expect(clippy::approx_constant, reason = "the leading parts are std's constants")]

        use super::math::Pair;
        use crate::horner::horner;
    """
    return "\n".join([header, *constants(fmt), *(polynomial(fit, fmt) for fit in fits(fmt))])


def main():
    for fmt in [Format("single", "f32", 32, 24, 128), Format("double", "f64", 64, 53, 1024)]:
        path = Path(__file__).resolve().parents[1] / "src" / fmt.module / "coefficients.rs"
        path.write_text(source(fmt).lstrip(), encoding="utf-8")
        subprocess.run(["rustfmt", "--edition=2024", path], check=True)


if __name__ == "__main__":
    main()

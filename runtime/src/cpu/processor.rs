//! Chooses a kernel's code for this processor, whatever the program itself was compiled for.

use std::arch::x86_64::__cpuid;
use std::env;

use unisycl_abi::native::Code;
use unisycl_abi::native::InstructionSet::{self, Avx2, Avx512, Baseline};

use crate::error::{Error, Result};

/// The newest set to use.
const LIMIT: &str = "UNISYCL_CPU_ISA";

pub(super) struct Processor {
    pub(super) instruction_set: InstructionSet,
    has_slow_divider: bool,
}

impl Processor {
    pub(super) fn current() -> Result<Self> {
        let id = __cpuid(0);
        let vendor = [id.ebx, id.edx, id.ecx].map(u32::to_le_bytes);
        Ok(Self {
            instruction_set: choose()?,
            has_slow_divider: vendor.as_flattened() == b"GenuineIntel",
        })
    }

    pub(super) fn best_of<'a>(&self, variants: &'a [Code]) -> Option<&'a Code> {
        variants.iter().rfind(|code| {
            code.instruction_set <= self.instruction_set
                && (self.has_slow_divider || !code.spares_divider)
        })
    }
}

/// The newest set that the processor has and that the user allows.
fn choose() -> Result<InstructionSet> {
    let Some(limit) = env::var_os(LIMIT).filter(|it| !it.is_empty()) else {
        return Ok(detect());
    };
    let mut all = [Baseline, Avx2, Avx512].into_iter();
    match all.find(|&set| limit.eq_ignore_ascii_case(name(set))) {
        Some(limit) => Ok(limit.min(detect())),
        None => Err(Error::BadSetting {
            variable: LIMIT,
            value: limit.to_string_lossy().into_owned(),
            expected: "`sse2`, `avx2` or `avx512`",
        }),
    }
}

pub(super) fn name(set: InstructionSet) -> &'static str {
    match set {
        Baseline => "SSE2",
        Avx2 => "AVX2",
        Avx512 => "AVX512",
    }
}

fn detect() -> InstructionSet {
    macro_rules! has {
        ($($feature:tt)*) => { $(is_x86_feature_detected!($feature))&&* };
    }
    if !has!("avx2" "bmi1" "bmi2" "f16c" "fma" "lzcnt" "movbe" "popcnt" "cmpxchg16b") {
        Baseline
    } else if !has!("avx512f" "avx512bw" "avx512cd" "avx512dq" "avx512vl") {
        Avx2
    } else {
        Avx512
    }
}

#[test]
fn only_a_slow_divider_is_spared() {
    let forms = [
        (Baseline, false),
        (Avx2, false),
        (Avx512, false),
        (Avx512, true),
    ];
    let variants = forms.map(|(instruction_set, spares_divider)| Code {
        instruction_set,
        spares_divider,
        lanes: 1,
        bytes: Vec::new(),
        align: 1,
        entry: 0,
        fixups: Vec::new(),
    });
    let best = |instruction_set, has_slow_divider, variants| {
        Processor {
            instruction_set,
            has_slow_divider,
        }
        .best_of(variants)
    };
    assert_eq!(best(Avx512, true, &variants), Some(&variants[3]));
    assert_eq!(best(Avx512, false, &variants), Some(&variants[2]));
    assert_eq!(best(Avx512, true, &variants[..3]), Some(&variants[2]));
    assert_eq!(best(Avx2, true, &variants), Some(&variants[1]));
}

//! The types, state spaces and versions of PTX.

use std::fmt;

/// A fundamental type, as an instruction or a declaration names it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Type {
    Pred,
    B8,
    B16,
    B32,
    B64,
    U8,
    U16,
    U32,
    U64,
    S8,
    S16,
    S32,
    S64,
    F16,
    F16x2,
    Bf16,
    Bf16x2,
    F32,
    F64,
}

impl Type {
    #[rustfmt::skip]
    const NAMES: [(&str, Self); 19] = [
        ("pred", Self::Pred),
        ("b8", Self::B8), ("b16", Self::B16), ("b32", Self::B32), ("b64", Self::B64),
        ("u8", Self::U8), ("u16", Self::U16), ("u32", Self::U32), ("u64", Self::U64),
        ("s8", Self::S8), ("s16", Self::S16), ("s32", Self::S32), ("s64", Self::S64),
        ("f16", Self::F16), ("f16x2", Self::F16x2), ("bf16", Self::Bf16), ("bf16x2", Self::Bf16x2),
        ("f32", Self::F32), ("f64", Self::F64),
    ];

    pub(crate) fn from_name(name: &str) -> Option<Self> {
        Self::NAMES
            .iter()
            .find(|entry| entry.0 == name)
            .map(|entry| entry.1)
    }

    pub(crate) fn name(self) -> &'static str {
        Self::NAMES
            .iter()
            .find(|entry| entry.1 == self)
            .expect("every type has a name")
            .0
    }

    pub(crate) fn bits(self) -> u32 {
        match self {
            Self::Pred => 1,
            Self::B8 | Self::U8 | Self::S8 => 8,
            Self::B16 | Self::U16 | Self::S16 | Self::F16 | Self::Bf16 => 16,
            Self::B32 | Self::U32 | Self::S32 | Self::F32 | Self::F16x2 | Self::Bf16x2 => 32,
            Self::B64 | Self::U64 | Self::S64 | Self::F64 => 64,
        }
    }

    pub(crate) fn bytes(self) -> u32 {
        self.bits().div_ceil(8)
    }

    /// Ones in the bits that a value of this type occupies.
    pub(crate) fn mask(self) -> u64 {
        u64::MAX >> (64 - self.bits())
    }

    pub(crate) fn is_untyped(self) -> bool {
        matches!(self, Self::B8 | Self::B16 | Self::B32 | Self::B64)
    }

    pub(crate) fn is_signed(self) -> bool {
        matches!(self, Self::S8 | Self::S16 | Self::S32 | Self::S64)
    }

    pub(crate) fn is_float(self) -> bool {
        matches!(self, Self::F16 | Self::Bf16 | Self::F32 | Self::F64) || self.is_packed()
    }

    /// Whether a value is a pair of 16-bit floats.
    pub(crate) fn is_packed(self) -> bool {
        matches!(self, Self::F16x2 | Self::Bf16x2)
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, ".{}", self.name())
    }
}

/// A state space that has addresses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Space {
    Global,
    Shared,
    Local,
    Const,
    Param,
}

impl Space {
    pub(crate) const NAMES: [(&str, Self); 5] = [
        ("global", Self::Global),
        ("shared", Self::Shared),
        ("local", Self::Local),
        ("const", Self::Const),
        ("param", Self::Param),
    ];

    pub(crate) fn from_name(name: &str) -> Option<Self> {
        Self::NAMES
            .iter()
            .find(|entry| entry.0 == name)
            .map(|entry| entry.1)
    }
}

impl fmt::Display for Space {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let entry = Self::NAMES.iter().find(|entry| entry.1 == *self);
        f.write_str(entry.expect("every space has a name").0)
    }
}

/// A version of the PTX ISA: major, then minor.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Version(pub(crate) u32, pub(crate) u32);

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.0, self.1)
    }
}

//! The mathematics, written once and compiled for each `Float`.

mod exact;

pub use exact::{fdim, fmod, powi, round};

use super::Float;

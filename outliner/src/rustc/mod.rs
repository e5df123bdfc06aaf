//! Gets a crate's LLVM IR out of rustc.

mod child;
mod invocation;
mod saved;
mod second_pass;

pub use self::invocation::{Invocation, NoPass, extern_name};
pub(crate) use self::saved::{SavedIr, SavedUnit};
pub use self::second_pass::{CrateIr, SecondPass};

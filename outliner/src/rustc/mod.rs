//! Gets a crate's LLVM IR out of rustc.

mod child;
mod invocation;
mod second_pass;

pub use self::invocation::{Invocation, NoPass, extern_name};
pub use self::second_pass::{CrateIr, SecondPass};
pub(crate) use self::second_pass::{SavedIr, SavedUnit};

//! Failures of the outliner itself, as opposed to faults in the user's kernels.

use std::io;
use std::path::{Path, PathBuf};

/// Why the outliner could not do its work.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A file or a program could not be used.
    #[error("{path}: {source}")]
    Io {
        /// Which one.
        path: PathBuf,
        /// What the system said.
        source: io::Error,
    },
    /// The second pass ended badly. Most often the crate has an error, which the first pass will
    /// also find.
    #[error("the second pass of rustc failed: {0}")]
    SecondPass(String),
    /// A file is not what rustc writes.
    #[error("{0} is not a library or bitcode file that unisycl can read")]
    Malformed(PathBuf),
    /// A library that cargo was still building never appeared.
    #[error("{0} was not built")]
    LibraryNotBuilt(PathBuf),
    /// The IR does not have the form that the `unisycl` crate gives it.
    #[error("cannot read {0} from the crate's LLVM IR")]
    UnexpectedIr(&'static str),
    /// LLVM refused.
    #[error(transparent)]
    Llvm(#[from] unisycl_llvm::Error),
}

/// Attaches a path to an I/O error.
pub(crate) fn at(path: &Path) -> impl FnOnce(io::Error) -> Error {
    move |source| Error::Io {
        path: path.to_owned(),
        source,
    }
}

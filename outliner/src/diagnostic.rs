//! Errors in the user's kernels, ready for the macros to attach to a token.

use std::fmt::Display;
use std::path::PathBuf;
use std::{env, fs};

use serde::{Deserialize, Serialize};
use unisycl_abi::image::Position;
use unisycl_llvm::DebugLocation;

use crate::Kernel;

/// One broken rule.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Diagnostic {
    /// The whole message: what is wrong, why, how the kernel gets there, and the fix.
    pub text: String,
    /// The places that are worth underlining, the best first.
    pub anchors: Vec<SourcePoint>,
}

impl Diagnostic {
    /// An error about a kernel as a whole. `problem` continues "kernel `name`".
    pub fn about(kernel: &Kernel, problem: impl Display) -> Self {
        let position = &kernel.attributes.position;
        Self {
            text: format!("kernel `{}` {problem}", kernel.attributes.name),
            anchors: vec![position.clone().into()],
        }
    }
}

/// A position, with the means to find its file.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct SourcePoint {
    /// The place, as messages give it.
    pub position: Position,
    /// The file, which a dependency names relative to its own folder.
    pub path: PathBuf,
}

impl SourcePoint {
    /// The last name of the path that is written here, with its `!` if it is a macro.
    pub(crate) fn written_name(&self) -> Option<String> {
        let source = fs::read_to_string(&self.path).ok()?;
        let line = source.lines().nth(self.position.line as usize - 1)?;
        let mut rest = (line.chars())
            .skip(self.position.column.checked_sub(1)? as usize)
            .peekable();
        let is_path = |c: &char| c.is_alphanumeric() || matches!(c, '_' | ':');
        let path: String = std::iter::from_fn(|| rest.next_if(is_path)).collect();
        let name = path.rsplit("::").next().filter(|name| !name.is_empty())?;
        match (rest.next(), rest.next()) {
            (Some('!'), Some('(' | '[' | '{' | ' ')) => Some(format!("{name}!")),
            (Some('('), _) => Some(name.to_owned()),
            _ => None,
        }
    }
}

impl From<DebugLocation> for SourcePoint {
    fn from(location: DebugLocation) -> Self {
        let path = location.directory.join(&location.file);
        // A dependency from outside the workspace was compiled in a folder of its own.
        let is_elsewhere = env::current_dir().is_ok_and(|here| here != location.directory);
        Self {
            position: Position {
                file: match is_elsewhere && path.exists() {
                    true => path.display().to_string(),
                    false => location.file,
                },
                line: location.line,
                column: location.column,
            },
            path,
        }
    }
}

impl From<Position> for SourcePoint {
    fn from(position: Position) -> Self {
        Self {
            path: PathBuf::from(&position.file),
            position,
        }
    }
}

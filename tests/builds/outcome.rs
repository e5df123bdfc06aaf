//! What a command did.

use std::fmt;
use std::process::{Command, ExitStatus, Output};

#[must_use]
pub(crate) struct Outcome {
    pub(crate) status: ExitStatus,
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

impl Outcome {
    pub(crate) fn of(command: &mut Command) -> Self {
        command.output().expect("the program starts").into()
    }

    #[track_caller]
    pub(crate) fn succeeds(self) -> Self {
        assert!(self.status.success(), "it should have succeeded: {self}");
        self
    }

    #[track_caller]
    pub(crate) fn fails(self) -> Self {
        assert!(!self.status.success(), "it should have failed: {self}");
        self
    }

    #[track_caller]
    pub(crate) fn says(&self, text: &str) -> &Self {
        let said = self.stdout.contains(text) || self.stderr.contains(text);
        assert!(said, "it should have said {text:?}: {self}");
        self
    }

    /// Asserts that a build failed with no warning and one error, whose first line has `text`.
    #[track_caller]
    pub(crate) fn has_one_error(self, text: &str) -> Self {
        let headings: Vec<_> = (self.stderr.lines())
            .filter(|line| line.starts_with("error") || line.starts_with("warning"))
            .filter(|line| !line.starts_with("error: could not compile"))
            .filter(|line| !line.starts_with("error: build script logged errors"))
            .filter(|line| !line.starts_with("warning: build failed"))
            .collect();
        assert!(
            matches!(headings[..], [error] if error.contains(text)),
            "its only error should have been {text:?}: {self}"
        );
        self.fails()
    }
}

impl From<Output> for Outcome {
    fn from(output: Output) -> Self {
        Self {
            status: output.status,
            stdout: String::from_utf8_lossy(&output.stdout).into_owned(),
            stderr: String::from_utf8_lossy(&output.stderr).into_owned(),
        }
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}\n{}\n{}", self.status, self.stdout, self.stderr)
    }
}

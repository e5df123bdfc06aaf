//! The processes of a build that a test has started.

use std::fs;
use std::process::{Child, Command};

use crate::outcome::Outcome;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Process(u32);

impl Process {
    pub(crate) fn children(self) -> Vec<Self> {
        let threads = fs::read_dir(format!("/proc/{}/task", self.0)).into_iter();
        let children: String = (threads.flatten())
            .filter_map(|thread| fs::read_to_string(thread.ok()?.path().join("children")).ok())
            .collect();
        let ids = children.split_whitespace();
        ids.map(|id| Self(id.parse().unwrap())).collect()
    }

    pub(crate) fn signal(self, name: &str) {
        let kill = format!("kill -{name} {}", self.0);
        let _ = Outcome::of(Command::new("sh").args(["-c", &kill])).succeeds();
    }

    pub(crate) fn has_ended(self) -> bool {
        let status = fs::read_to_string(format!("/proc/{}/status", self.0));
        !status.is_ok_and(|status| !status.contains("State:\tZ"))
    }

    pub(crate) fn waits_for_a_lock(self) -> bool {
        let (locks, id) = (fs::read_to_string("/proc/locks").unwrap(), self.0);
        (locks.lines()).any(|lock| lock.contains("-> FLOCK") && lock.contains(&format!(" {id} ")))
    }
}

impl From<&Child> for Process {
    fn from(child: &Child) -> Self {
        Self(child.id())
    }
}

//! Whole builds: each test writes a small workspace, and has the real cargo build and run it.
//!
//! The workspaces share one target folder, so unisycl and its dependencies compile once for each
//! profile. Packages therefore need names that no other test uses.

mod architectures;
mod dependencies;
mod failures;
mod identity;
mod libraries;
mod outcome;
mod program;
mod project;
mod rebuilds;
mod source;
mod tools;

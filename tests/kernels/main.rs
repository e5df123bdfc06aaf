//! The suite that every device runs: real kernels, through the public API.

mod arguments;
mod cases;
mod escape_hatch;
mod floats;
mod forms;
mod language;
mod mathematics;
mod panics;
mod printing;
mod ptx_text;
mod ranges;

//! Queues, events, copies and errors, through the public API and on every device.

mod support;

mod callbacks;
mod copies;
mod devices;
mod events;
mod failures;
mod lifetimes;
mod spans;
mod trace_file;

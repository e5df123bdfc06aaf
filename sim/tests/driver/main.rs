//! Tests of the simulator as a program sees it: a `libcuda.so` that cudarc loads.

mod api;
mod faults;
mod instructions;
mod isolation;
mod loading;
mod misuse;
mod nvcc;
mod programs;
mod settings;
mod support;
mod synchronization;
mod template;

//! Gives the shared library the name of the CUDA driver.

fn main() {
    // The dynamic linker matches a request against the SONAMEs of the libraries that are already
    // loaded. So a process that loads this one by its path gets it again for `libcuda.so`.
    println!("cargo::rustc-link-arg-cdylib=-Wl,-soname,libcuda.so");
    // Its threads never end, so `dlclose` must leave their code in place.
    println!("cargo::rustc-link-arg-cdylib=-Wl,-z,nodelete");
    println!("cargo::rerun-if-changed=build.rs");
}

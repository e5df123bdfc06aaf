//! Links the LLVM that rustc itself runs on.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    unisycl_toolchain::link_llvm();
}

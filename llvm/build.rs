//! Links the LLVM that rustc itself runs on, after checking that we support it.

use std::env;
use std::fs;
use std::path::Path;
use std::process::Command;

const SUPPORTED_HOST: &str = "x86_64-unknown-linux-gnu";
const SUPPORTED_LLVM: &str = "22";

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    if let Err(found) = link_llvm() {
        println!(
            "cargo::error=unisycl needs a {SUPPORTED_HOST} Rust that ships LLVM {SUPPORTED_LLVM} \
             as a shared library, such as 1.95 from rustup, but {found}"
        );
    }
}

fn link_llvm() -> Result<(), String> {
    let version = rustc(&["-vV"])?;
    let field = |name| version.lines().find_map(|line| line.strip_prefix(name));
    let host = field("host: ").unwrap_or("unknown");
    if host != SUPPORTED_HOST {
        return Err(format!("this one is for {host}"));
    }
    let llvm = field("LLVM version: ").unwrap_or("unknown");
    if llvm.split('.').next() != Some(SUPPORTED_LLVM) {
        return Err(format!("this one has LLVM {llvm}"));
    }

    let folder = Path::new(rustc(&["--print", "sysroot"])?.trim_end()).join("lib");
    let library = fs::read_dir(&folder)
        .into_iter()
        .flatten()
        .filter_map(|entry| entry.ok()?.file_name().into_string().ok())
        .find_map(|file| {
            Some(
                file.strip_prefix("libLLVM-")?
                    .strip_suffix(".so")?
                    .to_owned(),
            )
        })
        .ok_or_else(|| format!("{} has no libLLVM", folder.display()))?;
    println!("cargo::rustc-link-search=native={}", folder.display());
    println!("cargo::rustc-link-lib=dylib=LLVM-{library}");
    Ok(())
}

fn rustc(arguments: &[&str]) -> Result<String, String> {
    let output = Command::new(env::var_os("RUSTC").expect("cargo sets RUSTC"))
        .args(arguments)
        .output()
        .map_err(|error| format!("rustc did not start: {error}"))?;
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

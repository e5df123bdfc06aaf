//! What the compiler relies on in the bitcode module, checked on its textual form.

mod ir;

use std::collections::BTreeSet;
use std::path::Path;
use std::process::Command;
use std::{env, fs};

use ir::Function;
use unisycl_device_lib::{BITCODE, SYMBOL_PREFIX};

const MODULE: &str = include_str!(concat!(env!("OUT_DIR"), "/unisycl_device_lib.ll"));

/// The intrinsics that NVPTX lowers exactly and without a library call.
const EXACT_INTRINSICS: &str = "fma sqrt fabs copysign floor ceil trunc rint roundeven minnum \
    maxnum is.fpclass fptosi.sat fptoui.sat ctlz cttz fshl fshr abs smin smax umin umax usub.sat \
    ssub.with.overflow assume lifetime experimental.noalias.scope.decl";

#[test]
fn the_bitcode_does_not_depend_on_the_checkout() {
    assert!(BITCODE.starts_with(b"BC\xc0\xde"));
    for folder in [env!("CARGO_MANIFEST_DIR"), env!("OUT_DIR")] {
        assert!(!MODULE.contains(folder), "the module mentions {folder}");
    }
}

#[test]
fn only_prefixed_functions_are_exported_and_only_exact_intrinsics_imported() {
    for function in ir::functions(MODULE) {
        let is_allowed = if function.is_declaration() {
            is_exact_intrinsic(function.name)
        } else {
            function.is_internal() != function.name.starts_with(SYMBOL_PREFIX)
        };
        assert!(is_allowed, "{}", function.name);
    }
}

#[test]
fn globals_are_private_constants() {
    let globals: Vec<_> = MODULE
        .lines()
        .filter(|line| line.starts_with('@'))
        .collect();
    assert_eq!(globals.len(), 2, "only 2/π needs a table: {globals:#?}");
    for global in globals {
        assert!(
            global.contains(" = private unnamed_addr constant "),
            "{global}"
        );
    }
}

#[test]
fn no_instruction_needs_help_from_a_back_end() {
    let never = [
        "frem", "alloca", "invoke", "asm", "fast", "contract", "reassoc", "afn", "nsz",
    ];
    let never_on_i128 = [
        "udiv", "sdiv", "urem", "srem", "uitofp", "sitofp", "fptoui", "fptosi",
    ];
    for function in ir::functions(MODULE) {
        for instruction in function.body {
            let has = |wanted: &[&str]| ir::words(instruction).any(|word| wanted.contains(&word));
            let is_wide =
                has(&["i128"]) && has(&never_on_i128) || instruction.contains("i.sat.i128");
            assert!(!has(&never) && !is_wide, "{}: {instruction}", function.name);
        }
    }
}

#[test]
fn single_precision_never_uses_double() {
    let module = ir::functions(MODULE);
    let mut pending: Vec<_> = module
        .iter()
        .filter(|function| function.name.starts_with(SYMBOL_PREFIX))
        .filter(|function| function.signature().contains(&"float"))
        .collect();
    assert!(pending.len() > 30);
    while let Some(function) = pending.pop() {
        for instruction in &function.body {
            assert!(
                !instruction.contains("double"),
                "{}: {instruction}",
                function.name
            );
            let callee = ir::symbol(instruction);
            pending.extend(
                module
                    .iter()
                    .filter(|function| Some(function.name) == callee),
            );
        }
    }
}

#[test]
fn common_functions_branch_only_for_huge_angles() {
    let module = ir::functions(MODULE);
    let expected = [
        ("exp", 0),
        ("log", 0),
        ("tanh", 0),
        ("pow", 0),
        ("sin", 1),
        ("cos", 1),
    ];
    for (name, branches) in expected {
        for name in [name, &format!("{name}f")] {
            let body = &export(&module, name).body;
            let count = |opcode| body.iter().filter(|line| line.contains(opcode)).count();
            assert_eq!(
                (count("br i1 "), count("switch "), count("load ")),
                (branches, 0, 0),
                "{name}"
            );
        }
    }
}

#[test]
fn built_ins_take_and_return_plain_values() {
    let module = ir::functions(MODULE);
    let signature = |name: &str| export(&module, name).signature();
    for name in ["__udivti3", "__umodti3", "__divti3", "__modti3"] {
        assert_eq!(signature(name), ["i128"; 3]);
    }
    for (mode, float) in [("sf", "float"), ("df", "double")] {
        assert_eq!(signature(&format!("__floatti{mode}")), [float, "i128"]);
        assert_eq!(signature(&format!("__floatunti{mode}")), [float, "i128"]);
        assert_eq!(signature(&format!("__fix{mode}ti")), ["i128", float]);
        assert_eq!(signature(&format!("__fixuns{mode}ti")), ["i128", float]);
        assert_eq!(signature(&format!("__powi{mode}2")), [float, float, "i32"]);
    }
    assert_eq!(signature("memcmp"), ["i32", "ptr", "ptr", "i64"]);
    assert_eq!(signature("bcmp"), ["i32", "ptr", "ptr", "i64"]);
    assert_eq!(signature("strlen"), ["i64", "ptr"]);
}

#[test]
fn everything_that_std_calls_has_a_stand_in_of_the_same_type() {
    let (module, probe) = (ir::functions(MODULE), compile_probe());
    let mut replaced = BTreeSet::new();
    for import in ir::functions(&probe)
        .iter()
        .filter(|function| function.is_declaration())
    {
        if !is_exact_intrinsic(import.name) {
            let stand_in = export(&module, &library_name(import.name));
            assert_eq!(stand_in.signature(), import.signature(), "{}", import.name);
            replaced.insert(stand_in.name);
        }
    }
    for function in module
        .iter()
        .filter(|function| function.name.contains(".x86."))
    {
        assert!(
            replaced.contains(function.name),
            "nothing calls {}",
            function.name
        );
    }
}

#[test]
fn the_mathematics_can_be_called_from_other_crates_kernels() {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    for folder in ["math", "single", "double"] {
        for entry in fs::read_dir(source.join(folder)).unwrap() {
            let path = entry.unwrap().path();
            let text = fs::read_to_string(&path).unwrap();
            let code = text
                .lines()
                .filter(|line| !line.trim_start().starts_with("//"));
            let count = |word| {
                code.clone()
                    .flat_map(ir::words)
                    .filter(|&w| w == word)
                    .count()
            };
            assert_eq!(count("fn"), count("#[inline]"), "{}", path.display());
            assert_eq!(count("static"), 0, "{}", path.display());
        }
    }
}

#[track_caller]
fn export<'a, 'ir>(module: &'a [Function<'ir>], name: &str) -> &'a Function<'ir> {
    let found = module
        .iter()
        .find(|f| f.name.strip_prefix(SYMBOL_PREFIX) == Some(name));
    found.unwrap_or_else(|| panic!("the module has no stand-in for {name}"))
}

fn is_exact_intrinsic(name: &str) -> bool {
    let name = format!("{name}.");
    let mut families = EXACT_INTRINSICS.split_whitespace();
    families.any(|family| name.starts_with(&format!("llvm.{family}.")))
}

/// The function that LLVM lowers a mathematical intrinsic to. Other names stay as they are.
fn library_name(name: &str) -> String {
    match name.split('.').collect::<Vec<_>>()[..] {
        ["llvm", "powi", "f32", _] => "__powisf2".to_owned(),
        ["llvm", "powi", "f64", _] => "__powidf2".to_owned(),
        ["llvm", function, "f32"] => format!("{function}f"),
        ["llvm", function, "f64"] => function.to_owned(),
        _ => name.to_owned(),
    }
}

fn compile_probe() -> String {
    let output = Command::new(env::var_os("RUSTC").unwrap_or("rustc".into()))
        .arg(concat!(
            env!("CARGO_MANIFEST_DIR"),
            "/tests/module/probe.rs"
        ))
        .args(["--edition=2024", "--crate-type=lib", "--emit=llvm-ir=-"])
        .args(["--out-dir", env!("CARGO_TARGET_TMPDIR")])
        // Like the compiler, look at the IR before LLVM has rewritten any call.
        .args(["-Copt-level=3", "-Cno-prepopulate-passes", "-Cpanic=abort"])
        .output()
        .unwrap();
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    String::from_utf8(output.stdout).unwrap()
}

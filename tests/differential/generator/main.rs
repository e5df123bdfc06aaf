//! Writes random Rust programs. Each is pure, ends, never panics and has one right answer.

mod expression;
mod kernel;
mod scope;
mod statement;

use std::path::Path;
use std::{env, fs};

use self::scope::{Function, Scope, Ty};

fn main() {
    let first = setting("UNISYCL_DIFFERENTIAL_SEED", 0);
    let count = setting("UNISYCL_DIFFERENTIAL_PROGRAMS", 24);
    let kernels = setting("UNISYCL_DIFFERENTIAL_KERNELS", 16);
    let mut programs: String = (first..first + count).map(program).collect();
    programs.extend((first..first + kernels).map(kernel));
    let folder = env::var_os("OUT_DIR").expect("cargo sets OUT_DIR");
    fs::write(Path::new(&folder).join("programs.rs"), programs).expect("OUT_DIR is writable");
}

fn setting(name: &str, default: u64) -> u64 {
    println!("cargo::rerun-if-env-changed={name}");
    env::var(name).map_or(default, |text| {
        text.parse().expect("the setting is a number")
    })
}

/// A kernel whose groups fill their vectors, or one whose groups come with the launch and do not.
fn kernel(seed: u64) -> String {
    let (options, size) = [("work_group_size = 32", 32), ("", 21)][seed as usize % 2];
    let body = kernel::Writer::body(seed);
    format!(
        "kernel!(kernel_{seed}, {size}, #[sycl_kernel({options})]
        fn run(item: NdItem, n: u32, words: &[u32], bytes: &[u8], local: &[Shared<u32>], out: &mut u32) {{
            let (id, t) = (item.global_id(), item.local_id());
            let (mut a, mut b, mut c, mut d) = (words[id], id as u32, n, 1u32);
            let mut array = [n; 5];
            {body}
            *out = [a, b, c, d, array[id % 5]].iter().fold(0, |hash: u32, it| hash.wrapping_mul(31) ^ it);
        }});\n"
    )
}

/// A few helpers, each of which may call the earlier ones, and `fn run(u32, u64) -> u64`.
fn program(seed: u64) -> String {
    let mut scope = Scope::new(seed);
    let mut items = String::new();
    for index in 0..3 {
        let function = Function {
            name: format!("helper{index}"),
            parameters: (0..scope.rng.usize(1..5))
                .map(|_| scope.any_type())
                .collect(),
            result: scope.any_type(),
        };
        items += scope.pick(&["#[inline(never)]\n", ""]);
        items += &define(&mut scope, &function, 3);
        scope.functions.push(function);
    }
    let run = Function {
        name: "run".to_owned(),
        parameters: vec![Ty::U32, Ty::U64],
        result: Ty::U64,
    };
    items += &define(&mut scope, &run, 10);
    format!("program!(seed_{seed} {{\n{items}}});\n")
}

fn define(scope: &mut Scope, function: &Function, statements: usize) -> String {
    let Function { name, result, .. } = function;
    scope.enter(*result);
    let parameters: Vec<_> = (function.parameters.iter())
        .map(|&ty| format!("mut {}: {ty}", scope.declare(ty)))
        .collect();
    let body = scope.block(statements, 3);
    let value = scope.expression(*result, 2);
    let value = match result {
        &Ty::U64 => format!("hash ^ {value}"),
        _ => format!(
            "if hash % 4 == 0 {{ {} }} else {{ {value} }}",
            result.convert("hash")
        ),
    };
    let parameters = parameters.join(", ");
    format!("fn {name}({parameters}) -> {result} {{\nlet mut hash = 0u64;\n{body}\n{value}\n}}\n")
}

//! A kernel's call graph, for Graphviz.

use std::io::{self, Write};

use super::instance::Instance;

pub(super) fn write(instance: &Instance, out: &mut impl Write) -> io::Result<()> {
    let functions = &instance.kernel.description.functions;
    writeln!(out, "digraph {{\n  rankdir=LR\n  node [shape=box]")?;
    for (index, function) in functions.iter().enumerate() {
        let (name, style) = match (index, function.is_folded) {
            (0, _) => (&instance.label, ", style=bold"),
            (_, true) => (&function.name, ", style=dashed"),
            (_, false) => (&function.name, ""),
        };
        writeln!(out, "  {index} [label=\"{}\"{style}]", escape(name))?;
    }
    for (caller, function) in functions.iter().enumerate() {
        for callee in &function.callees {
            writeln!(out, "  {caller} -> {callee}")?;
        }
    }
    writeln!(out, "}}")
}

/// In a label, a backslash starts a substitution and an ampersand an HTML entity.
fn escape(text: &str) -> String {
    text.replace('\\', r"\\")
        .replace('"', "\\\"")
        .replace('&', "&amp;")
}

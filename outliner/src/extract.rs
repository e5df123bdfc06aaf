//! Cuts each kernel's code out of the units, into a module of its own.

use std::collections::HashSet;

use unisycl_llvm::{Context, Function, Global, Linkage, Module, ModuleExt};

use crate::graph::CallGraph;
use crate::units::Units;
use crate::{Error, Kernel};

/// A kernel, and a module with exactly the functions and constants that it reaches.
pub struct Extracted<'ctx> {
    /// The kernel.
    pub kernel: Kernel,
    pub(crate) context: &'ctx Context,
    pub(crate) module: Module<'ctx>,
}

/// The name of the function that runs one item, in an extracted module.
pub(crate) const ENTRY: &str = "unisycl.item";

pub(crate) fn extract<'ctx>(
    units: Units<'ctx>,
    graph: &CallGraph<'ctx>,
    kernels: Vec<(Kernel, Function<'ctx>)>,
) -> Result<Vec<Extracted<'ctx>>, Error> {
    if kernels.is_empty() {
        return Ok(Vec::new());
    }
    remove_markers(graph);
    // A function that was only evaluated is imported, but not reached.
    let mut exports = graph.imported.clone();
    exports.retain(|global| graph.reached.contains(&global.unaliased()));
    for (index, (_, entry)) in kernels.iter().enumerate() {
        entry.set_name(&numbered_entry(index));
        exports.insert(**entry);
    }

    let context = units.context();
    let modules = units.into_modules();
    (modules.iter()).for_each(|unit| trim(unit, graph, &exports));
    let linked = link(context, modules)?;
    for alias in linked.aliases() {
        alias.replace_uses(alias.unaliased().value());
    }
    for global in globals(&linked).filter(|global| !global.is_declaration()) {
        global.set_linkage(Linkage::Internal);
    }

    let mut extracted = Vec::new();
    let kernels: Vec<_> = kernels.into_iter().map(|it| it.0).enumerate().collect();
    split(linked, &kernels, &mut |kernel, module| {
        extracted.push(Extracted {
            kernel: kernel.clone(),
            context,
            module,
        });
    });
    Ok(extracted)
}

fn numbered_entry(index: usize) -> String {
    format!("{ENTRY}.{index}")
}

/// The markers have said what they were there to say.
fn remove_markers(graph: &CallGraph<'_>) {
    for node in graph.calls.node_weights() {
        node.markers.iter().for_each(|call| call.erase());
    }
}

/// Leaves the linker no reason to take from a unit anything that the graph does not reach. It takes
/// a local definition only if something that it takes refers to it.
fn trim<'ctx>(unit: &Module<'ctx>, graph: &CallGraph<'ctx>, exports: &HashSet<Global<'ctx>>) {
    unit.strip_debug_info();
    unit.set_inline_assembly("");
    for variable in unit.variables() {
        if variable.name().starts_with("llvm.") {
            variable.erase();
        }
    }
    for global in globals(unit).filter(|global| !global.is_declaration()) {
        // Two crates can both have an instance of one generic function.
        global.set_linkage(match exports.contains(&global) {
            true => Linkage::WeakODR,
            false => Linkage::Internal,
        });
    }
    for function in unit.definitions() {
        if graph.address_taken.contains(&function) && !graph.reached.contains(&function) {
            function.detach();
        }
    }
}

/// LLVM's linker reads all of its destination at every call, so many units are linked in groups.
fn link<'ctx>(context: &'ctx Context, mut units: Vec<Module<'ctx>>) -> Result<Module<'ctx>, Error> {
    const MOST_AT_ONCE: usize = 32;
    if units.len() > MOST_AT_ONCE {
        let (group_size, mut groups) = (units.len().isqrt(), Vec::new());
        while !units.is_empty() {
            let group = units.drain(..group_size.min(units.len()));
            groups.push(link(context, group.collect())?);
        }
        units = groups;
    }
    let linked = context.create_module("device");
    linked.set_triple(&units[0].get_triple());
    linked.set_data_layout(&units[0].get_data_layout());
    units.into_iter().try_for_each(|it| linked.absorb(it))?;
    Ok(linked)
}

fn globals<'ctx>(module: &Module<'ctx>) -> impl Iterator<Item = Global<'ctx>> {
    (module.functions().into_iter().map(|function| *function))
        .chain(module.variables().into_iter().map(|variable| *variable))
        .chain(module.aliases())
}

/// Halves the module until each part has one kernel. Cloning the whole for each kernel would take
/// quadratic time.
fn split<'ctx>(
    module: Module<'ctx>,
    kernels: &[(usize, Kernel)],
    take: &mut impl FnMut(&Kernel, Module<'ctx>),
) {
    let entry = |index| (module.find(&numbered_entry(index))).expect("the entry has been kept");
    let set_linkage = |it| (kernels.iter()).for_each(|kernel| entry(kernel.0).set_linkage(it));
    set_linkage(Linkage::External);
    module.simplify(c"globaldce");

    if let [(index, kernel)] = kernels {
        entry(*index).set_name(ENTRY);
        take(kernel, module);
    } else {
        set_linkage(Linkage::Internal);
        let (first, second) = kernels.split_at(kernels.len() / 2);
        split(module.duplicate(), first, take);
        split(module, second, take);
    }
}

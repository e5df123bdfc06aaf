//! Refuses launches that the two passes of rustc could take for each other.
//!
//! rustc numbers the closures of a function, the impls of a module and the items that share a name
//! in the order in which it meets them, and a `TypeId` holds those numbers. *Twins* are instances of
//! one kernel whose types differ in nothing else. If a macro emits their parts in another order in
//! the second pass, each launch finds the other's code, and nothing at run time can tell.
//!
//! The order within one call of a procedural macro is the only one that can change. So twins are
//! refused if one such call holds what tells them apart.

mod order;
mod source;

use std::collections::{BTreeMap, BTreeSet, HashMap};

use unisycl_llvm::{Function, Subprogram};

use self::order::Order;
use self::source::MacroCall;
use super::view::View;
use crate::units::ProceduralMacros;
use crate::{CrateIr, Diagnostic, Error, Kernel, SourcePoint};

type Twin<'a, 'ctx> = &'a (Kernel, Function<'ctx>);

/// A function as it is written, whatever its generic arguments.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Definition {
    path: Vec<String>,
    /// Debug info does not number the items that share a name. Their symbols differ, but so do those
    /// of a generic function's instances, which therefore have none here.
    symbol: Option<String>,
    place: Option<SourcePoint>,
}

/// Functions of one name, or closures in them, each with the twins that reach it.
type Namesakes = BTreeMap<Definition, BTreeSet<usize>>;

pub(super) fn check_twins<'ctx>(
    ir: &CrateIr,
    view: &View<'_, 'ctx>,
    kernels: &[(Kernel, Function<'ctx>)],
) -> Result<Vec<Diagnostic>, Error> {
    let mut families = BTreeMap::<_, Vec<_>>::new();
    for twin @ (kernel, entry) in kernels {
        let names = [Some(*entry), root(view, *entry)].map(|it| without_numbers(&path(it)));
        let family = families.entry((kernel.key.label, names));
        family.or_default().push(twin);
    }
    families.retain(|_, twins| twins.len() > 1);
    if families.is_empty() {
        return Ok(Vec::new());
    }
    let Some(procedural) = ProceduralMacros::of(ir)? else {
        return Ok(Vec::new());
    };
    let families: Vec<_> = (families
        .values()
        .map(|twins| (twins, namesakes(view, twins))))
    .collect();
    let definitions = families
        .iter()
        .flat_map(|it| &it.1)
        .flat_map(Namesakes::keys);
    let own = definitions.filter(|it| it.path[0] == ir.crate_name);
    let order = Order::read(ir, procedural, own.filter_map(|it| it.place.as_ref()))?;
    let refusals = families.iter().filter_map(|(twins, namesakes)| {
        let swaps = |group| call_among(&ir.crate_name, &order, group);
        let call = (namesakes.iter().find_map(swaps)).or_else(|| {
            order
                .any_call()
                .filter(|_| !are_placed(view, twins, namesakes))
        })?;
        Some(explain(&twins[0].0, call))
    });
    Ok(refusals.collect())
}

/// A call of a macro that could swap two of these definitions, and two twins with them.
fn call_among<'a>(crate_name: &str, order: &'a Order, group: &Namesakes) -> Option<&'a MacroCall> {
    // A dependency is compiled once for both passes.
    let own: Vec<_> = group
        .iter()
        .filter(|it| it.0.path[0] == crate_name)
        .collect();
    own.iter().enumerate().find_map(|(index, (a, with_a))| {
        (own[..index].iter().filter(|(_, with_b)| with_a != with_b))
            .find_map(|(b, _)| order.call_between(a.place.as_ref(), b.place.as_ref()))
    })
}

/// Whether the definitions tell all the twins apart. If not, they differ in types that share a name,
/// and debug info does not say where those are.
fn are_placed<'ctx>(
    view: &View<'_, 'ctx>,
    twins: &[Twin<'_, 'ctx>],
    namesakes: &[Namesakes],
) -> bool {
    let mut marks = vec![Vec::new(); twins.len()];
    for (definition, reached_by) in namesakes.iter().flatten() {
        (reached_by.iter()).for_each(|&twin| marks[twin].push(definition));
    }
    // Debug info names a function's type by its signature, so such instances only look alike.
    let takes_function = path(root(view, twins[0].1)).concat().contains("fn(");
    takes_function || marks.iter().collect::<BTreeSet<_>>().len() == twins.len()
}

fn namesakes<'ctx>(view: &View<'_, 'ctx>, twins: &[Twin<'_, 'ctx>]) -> Vec<Namesakes> {
    let mut reached_by = HashMap::<_, BTreeSet<_>>::new();
    for (twin, (_, entry)) in twins.iter().enumerate() {
        for node in view.reached_from(view.graph.node(*entry)) {
            reached_by.entry(node).or_default().insert(twin);
        }
    }
    let mut groups = BTreeMap::<_, Namesakes>::new();
    for (node, twins) in reached_by {
        let definition = Definition::of(view.graph.calls[node].function);
        // Debug info puts an inherent method under its type, and so hides the number of its impl.
        let name = definition.path.iter().rposition(|it| !it.starts_with('{'));
        let name = without_numbers(&definition.path[name.unwrap_or(0)..]);
        let group = groups.entry(name).or_default();
        group.entry(definition).or_default().extend(twins);
    }
    groups.into_values().filter(|it| it.len() > 1).collect()
}

impl Definition {
    fn of(function: Function<'_>) -> Self {
        let path = path(Some(function));
        let is_generic = path.iter().any(|name| name.contains('<'));
        let bare = |name: &String| name.split('<').next().unwrap_or(name).to_owned();
        Self {
            path: path.iter().map(bare).collect(),
            symbol: (!is_generic).then(|| function.name()),
            place: (function.subprogram().and_then(Subprogram::location)).map(SourcePoint::from),
        }
    }
}

fn root<'ctx>(view: &View<'_, 'ctx>, entry: Function<'ctx>) -> Option<Function<'ctx>> {
    let root = view.reached_from(view.graph.node(entry)).next()?;
    Some(view.graph.calls[root].function)
}

fn path(function: Option<Function<'_>>) -> Vec<String> {
    let subprogram = function.and_then(Function::subprogram);
    subprogram.map_or_else(|| vec![String::new()], Subprogram::path)
}

/// `main::{closure#}` for `main::{closure#3}`.
fn without_numbers(path: &[String]) -> String {
    let path = path.join("::");
    let pieces = path.split('#');
    let pieces = pieces.map(|piece| piece.trim_start_matches(|c: char| c.is_ascii_digit()));
    pieces.collect::<Vec<_>>().join("#")
}

fn explain(kernel: &Kernel, call: &MacroCall) -> Diagnostic {
    let text = format!(
        "has instances that differ only in the order of a macro's output\n\
         a procedural macro may change that order between the two compilations of this crate, and \
         a launch would then run the other instance\n\
         note: the macro is `{call}`, at {}\n\
         help: define each closure outside the macro, or in a function with a name of its own; or \
         put `#[sycl_host]` after the macro's name, on the function that has them",
        call.start.position
    );
    let mut diagnostic = Diagnostic::about(&kernel.attributes, text);
    diagnostic.anchors.insert(0, call.start.clone());
    diagnostic
}

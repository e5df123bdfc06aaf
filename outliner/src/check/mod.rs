//! Holds each launch against the rules of device code.

mod code;
mod data;
mod recursion;
mod rule;
mod view;

use std::collections::HashSet;

use petgraph::graph::NodeIndex;
use unisycl_llvm::Function;

pub(crate) use self::rule::{Facility, Rule};
use self::view::View;
use crate::graph::CallGraph;
use crate::kernel::Launch;
use crate::units::Units;
use crate::{Diagnostic, Error, Kernel, SourcePoint};

pub(crate) struct Checked<'ctx> {
    /// The kernels that keep the rules, with their entries.
    pub(crate) kernels: Vec<(Kernel, Function<'ctx>)>,
    pub(crate) diagnostics: Vec<Diagnostic>,
}

/// One broken rule, in the parts that every message has.
struct Finding {
    /// Continues "kernel `name`".
    problem: String,
    reason: &'static str,
    notes: Vec<String>,
    help: String,
    /// The places on the way from the kernel to the trouble. None, if it is at the launch.
    trail: Vec<SourcePoint>,
}

pub(crate) fn check<'ctx>(
    units: &mut Units<'ctx>,
    graph: &CallGraph<'ctx>,
    launches: Vec<Launch<'ctx>>,
) -> Result<Checked<'ctx>, Error> {
    let view = View::new(graph);
    let (mut kernels, mut diagnostics) = (Vec::new(), Vec::new());
    // The instances of a generic kernel tend to break a rule at the same place.
    let mut reported = HashSet::new();
    for launch in launches {
        let root = view.kernel_of(graph.node(launch.entry));
        let Some((root, kernel)) =
            root.and_then(|root| Some((root, kernel_at(graph, root, &launch)?)))
        else {
            diagnostics.push(not_a_kernel(launch.sites(units)?));
            continue;
        };
        let mut findings = data::check_launch(&launch, &kernel);
        findings.extend(code::check_kernel(&view, root, &kernel.attributes.name));
        if findings.is_empty() {
            kernels.push((kernel, launch.entry));
            continue;
        }
        let sites = launch.sites(units)?;
        for finding in findings {
            let place = finding.trail.last().cloned();
            if reported.insert((kernel.key.token_hash, place, finding.problem.clone())) {
                diagnostics.push(finding.into_diagnostic(&kernel, &sites));
            }
        }
    }
    diagnostics.sort_by(|a, b| (a.anchors.first(), &a.text).cmp(&(b.anchors.first(), &b.text)));
    diagnostics.dedup();
    Ok(Checked {
        kernels,
        diagnostics,
    })
}

fn kernel_at(graph: &CallGraph<'_>, root: NodeIndex, launch: &Launch<'_>) -> Option<Kernel> {
    Some(Kernel {
        key: launch.key,
        signature: launch.signature.clone(),
        attributes: graph.calls[root].kernel.clone()?,
    })
}

/// The token that a kernel returns also comes out of a pointer to it, or a closure that calls it.
fn not_a_kernel(sites: Vec<SourcePoint>) -> Diagnostic {
    let note = |site: &SourcePoint| format!("note: it is launched at {}\n", site.position);
    Diagnostic {
        text: format!(
            "this launches a function pointer, or an unmarked closure that calls a kernel\n\
             the launch must name the kernel itself, so that its device code can be found\n\
             {}help: pass the `#[sycl_kernel]` function or closure directly",
            sites.iter().map(note).collect::<String>()
        ),
        anchors: sites,
    }
}

impl Finding {
    fn into_diagnostic(mut self, kernel: &Kernel, launch_sites: &[SourcePoint]) -> Diagnostic {
        if self.trail.is_empty() {
            let notes = launch_sites.iter().take(1);
            (self.notes).extend(notes.map(|it| format!("it is launched at {}", it.position)));
        }
        let notes: String = self
            .notes
            .iter()
            .map(|it| format!("note: {it}\n"))
            .collect();
        let text = format!(
            "{}\n{}\n{notes}help: {}",
            self.problem, self.reason, self.help
        );
        let mut diagnostic = Diagnostic::about(kernel, text);
        diagnostic.anchors.splice(..0, self.trail.into_iter().rev());
        diagnostic.anchors.extend_from_slice(launch_sites);
        diagnostic
    }
}

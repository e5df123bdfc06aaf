//! Holds each launch against the rules of device code.

mod chain;
mod code;
mod data;
mod recursion;
mod rule;
mod trait_object;
mod view;

use std::collections::HashSet;

use petgraph::graph::NodeIndex;
use unisycl_llvm::Function;

pub(crate) use self::rule::{Facility, Rule};
use self::view::View;
use crate::graph::CallGraph;
use crate::kernel::{KernelAttributes, Launch};
use crate::units::Units;
use crate::{Diagnostic, Error, Kernel, SourcePoint};

pub(crate) struct Checked<'ctx> {
    /// The kernels that keep the rules, with their entries.
    pub(crate) kernels: Vec<(Kernel, Function<'ctx>)>,
    /// The kernels that do not.
    pub(crate) refused: Vec<Kernel>,
    pub(crate) diagnostics: Vec<Diagnostic>,
}

/// One broken rule, in the parts that every message has.
struct Finding {
    /// Continues "kernel `name`".
    problem: String,
    /// What the user wrote that does it, if the problem does not say.
    culprit: Option<String>,
    reason: &'static str,
    notes: Vec<String>,
    help: String,
    /// The places on the way from the kernel to the trouble. None, if it is at the launch.
    trail: Vec<SourcePoint>,
    /// The capture or the parameter that holds the trouble, if that is at the launch.
    variable: Option<String>,
}

pub(crate) fn check<'ctx>(
    units: &mut Units<'ctx>,
    graph: &CallGraph<'ctx>,
    launches: Vec<Launch<'ctx>>,
) -> Result<Checked<'ctx>, Error> {
    let view = View::new(graph);
    let (mut kernels, mut refused) = (Vec::new(), Vec::new());
    let mut reports = Vec::new();
    for launch in launches {
        let hash = launch.key.token_hash;
        let mut reached = view.reached_from(graph.node(launch.entry));
        let root = reached.next();
        let Some((root, kernel)) =
            root.and_then(|root| Some((root, kernel_at(graph, root, &launch)?)))
        else {
            let target = reached.find_map(|node| graph.calls[node].kernel.as_ref());
            let diagnostic = not_a_kernel(target, launch.sites(units)?);
            reports.push(((hash, None, diagnostic.text.clone()), diagnostic));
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
            let identity = (hash, finding.trail.last().cloned(), finding.problem.clone());
            reports.push((identity, finding.into_diagnostic(&kernel, &sites)));
        }
        refused.push(kernel);
    }
    // The instances of a generic kernel tend to break a rule at the same place. They come in the
    // order of their `TypeId`s, which must not decide whose error is shown.
    reports.sort_by(|(_, a), (_, b)| a.cmp(b));
    let mut reported = HashSet::new();
    let diagnostics = (reports.into_iter())
        .filter_map(|(identity, diagnostic)| reported.insert(identity).then_some(diagnostic))
        .collect();
    Ok(Checked {
        kernels,
        refused,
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
/// Only in the second case is the `target` known.
fn not_a_kernel(target: Option<&KernelAttributes>, mut sites: Vec<SourcePoint>) -> Diagnostic {
    let problem = match target {
        Some(kernel) => format!("kernel `{}` is launched through a wrapper", kernel.name),
        None => "a kernel is launched through a pointer".to_owned(),
    };
    let note = |site: &SourcePoint| format!("note: it is launched at {}\n", site.position);
    let text = format!(
        "{problem}\n\
         a launch finds the device code by the type of the kernel itself\n\
         {}help: pass the `#[sycl_kernel]` function or closure directly",
        sites.iter().map(note).collect::<String>()
    );
    sites.extend(target.map(|kernel| kernel.position.clone().into()));
    Diagnostic {
        text,
        anchors: sites,
    }
}

impl Finding {
    fn of(rule: &Rule) -> Self {
        Self {
            problem: rule.problem(),
            culprit: None,
            reason: rule.reason(),
            notes: Vec::new(),
            help: rule.help().to_owned(),
            trail: Vec::new(),
            variable: None,
        }
    }

    fn into_diagnostic(mut self, kernel: &Kernel, launch_sites: &[SourcePoint]) -> Diagnostic {
        if let ([], [site, ..]) = (&self.trail[..], launch_sites) {
            self.notes
                .push(format!("it is launched at {}", site.position));
            let start = SourcePoint::from(kernel.attributes.position.clone());
            let mention = self.variable.and_then(|name| start.next_mention(&name));
            self.trail.extend(mention);
        }
        let culprit = (self.culprit).map_or(String::new(), |it| format!(", in {it}"));
        let notes: String = self
            .notes
            .iter()
            .map(|it| format!("note: {it}\n"))
            .collect();
        let (problem, reason, help) = (self.problem, self.reason, self.help);
        let text = format!("{problem}{culprit}\n{reason}\n{notes}help: {help}");
        let mut diagnostic = Diagnostic::about(kernel, text);
        diagnostic.anchors.splice(..0, self.trail.into_iter().rev());
        diagnostic.anchors.extend_from_slice(launch_sites);
        diagnostic
    }
}

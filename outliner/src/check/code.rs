//! Reports each place where a kernel's code breaks a rule, with the shortest chain of calls to it.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet};

use petgraph::graph::{EdgeIndex, NodeIndex};
use petgraph::visit::EdgeRef;
use unisycl_abi::intrinsic::Intrinsic;
use unisycl_llvm::Instruction;

use super::view::View;
use super::{Finding, Rule, data};
use crate::SourcePoint;
use crate::path::RustPath;

pub(super) fn check_kernel(view: &View<'_, '_>, root: NodeIndex, name: &str) -> Vec<Finding> {
    let reach = Reach::new(view, root, name);
    let mut offences = Vec::new();
    let mut findings = Vec::new();
    for &node in &reach.order {
        if view.is_visible(node) || node == root {
            offences.extend(reach.offences_of(node));
        }
        for &(at, line) in &view.graph.calls[node].printed {
            findings.extend(
                data::check_printed(line)
                    .into_iter()
                    .map(|finding| reach.locate(finding, node, at, "prints it")),
            );
        }
    }
    findings.extend(reach.recursions());

    // What may not be made may not be dropped either, and one error is enough for both.
    if offences.iter().any(|offence| !offence.is_incidental_drop()) {
        offences.retain(|offence| !offence.is_incidental_drop());
    }
    // A macro makes several calls at one place.
    let mut places = HashSet::new();
    offences.retain(|offence| point(offence.at).is_none_or(|place| places.insert(place)));
    findings.extend(offences.iter().map(|offence| reach.explain(offence)));
    findings
}

/// An instruction of a visible function that breaks a rule, itself or through hidden functions.
struct Offence<'ctx> {
    node: NodeIndex,
    at: Instruction<'ctx>,
    rule: Rule,
    callee: Option<RustPath>,
}

impl Offence<'_> {
    fn is_incidental_drop(&self) -> bool {
        let dropped = self.callee.as_ref().and_then(RustPath::dropped_type);
        dropped.is_some_and(|ty| match self.rule {
            Rule::DynCall => !ty.contains("dyn "),
            Rule::Recursion(_) | Rule::MissingBody(_) => false,
            _ => true,
        })
    }

    /// What the user wrote here.
    fn culprit(&self) -> Option<String> {
        let written = point(self.at).and_then(|place| place.written_name());
        let callee = inlined_callee(self.at).or_else(|| self.callee.clone());
        match (written, callee) {
            (Some(name), _) if name.ends_with('!') => Some(format!("`{name}`")),
            (_, Some(callee)) => Some(callee.describe()),
            (Some(name), None) if matches!(self.rule, Rule::DynCall | Rule::PointerCall) => {
                Some(format!("`{name}`"))
            }
            (_, None) => None,
        }
    }
}

/// The functions that a kernel reaches, nearest first.
struct Reach<'a, 'ctx> {
    view: &'a View<'a, 'ctx>,
    name: &'a str,
    order: Vec<NodeIndex>,
    reached_by: HashMap<NodeIndex, Option<EdgeIndex>>,
}

impl<'a, 'ctx> Reach<'a, 'ctx> {
    fn new(view: &'a View<'a, 'ctx>, root: NodeIndex, name: &'a str) -> Self {
        let mut reach = Self {
            view,
            name,
            order: vec![root],
            reached_by: HashMap::from([(root, None)]),
        };
        let mut next = 0;
        while let Some(&node) = reach.order.get(next) {
            for (call, callee) in reach.calls_of(node) {
                if view.graph.calls[callee].kernel.is_none()
                    && let Entry::Vacant(entry) = reach.reached_by.entry(callee)
                {
                    entry.insert(Some(call));
                    reach.order.push(callee);
                }
            }
            next += 1;
        }
        reach
    }

    /// In the order of the instructions.
    fn calls_of(&self, node: NodeIndex) -> Vec<(EdgeIndex, NodeIndex)> {
        let edges = self.view.graph.calls.edges(node);
        let mut calls: Vec<_> = edges.map(|call| (call.id(), call.target())).collect();
        calls.reverse();
        calls
    }

    fn offences_of(&self, node: NodeIndex) -> Vec<Offence<'ctx>> {
        let calls = &self.view.graph.calls;
        let own = calls[node].violations.iter().map(|violation| Offence {
            node,
            at: violation.at,
            rule: violation.rule.clone(),
            callee: violation.callee.clone(),
        });
        let through_calls = self
            .calls_of(node)
            .into_iter()
            .filter_map(|(call, callee)| {
                let rule = match &calls[callee].kernel {
                    Some(kernel) => Rule::CallsKernel(kernel.name.clone()),
                    None => self.view.hidden_rule(callee)?.clone(),
                };
                Some(Offence {
                    node,
                    at: calls[call],
                    rule,
                    callee: Some(calls[callee].path()),
                })
            });
        own.chain(through_calls).collect()
    }

    fn explain(&self, offence: &Offence<'ctx>) -> Finding {
        let rule = &offence.rule;
        let mut finding = finding(rule);
        let culprit = offence.culprit();
        if let Some(culprit) = culprit.as_ref().filter(|culprit| !rule.names(culprit)) {
            finding.problem += &format!(", in {culprit}");
        }
        let action = culprit.map_or("does so".to_owned(), |it| format!("calls {it}"));
        let mut finding = self.locate(finding, offence.node, offence.at, &action);
        finding.notes.extend(cycle_note(rule));
        finding
    }

    /// Each cycle with a visible function in it, once, with the calls that go round it.
    fn recursions(&self) -> impl Iterator<Item = Finding> {
        self.view.cycles.iter().filter_map(|cycle| {
            let is_start =
                |node: &&NodeIndex| cycle.contains(**node) && self.view.is_visible(**node);
            let &start = self.order.iter().find(is_start)?;
            let rule = cycle.rule(self.view.graph, start);
            let mut finding = finding(&rule);
            let mut calls = self.chain_to(start);
            calls.extend(cycle.calls_from(self.view.graph, start));
            self.add_steps(&mut finding, &calls);
            finding.notes.extend(cycle_note(&rule));
            Some(finding)
        })
    }

    /// Adds the chain of calls to `node`, and what it does `at` the end.
    fn locate(
        &self,
        mut finding: Finding,
        node: NodeIndex,
        at: Instruction<'_>,
        action: &str,
    ) -> Finding {
        self.add_steps(&mut finding, &self.chain_to(node));
        self.add_step(&mut finding, node, at, action);
        finding
    }

    fn chain_to(&self, node: NodeIndex) -> Vec<EdgeIndex> {
        let backwards = std::iter::successors(self.reached_by[&node], |&call| {
            self.reached_by[&self.ends(call).0]
        });
        let mut calls: Vec<_> = backwards.collect();
        calls.reverse();
        calls
    }

    fn add_steps(&self, finding: &mut Finding, calls: &[EdgeIndex]) {
        let graph = &self.view.graph.calls;
        for &call in calls {
            let (caller, callee) = self.ends(call);
            if self.view.is_visible(caller) && !self.runs_body(callee) {
                let callee = inlined_callee(graph[call]).unwrap_or_else(|| graph[callee].path());
                let action = format!("calls {}", callee.describe());
                self.add_step(finding, caller, graph[call], &action);
            }
        }
    }

    fn add_step(&self, finding: &mut Finding, node: NodeIndex, at: Instruction<'_>, action: &str) {
        if let Some(place) = point(at) {
            let note = format!("{} {action} at {}", self.describe(node), place.position);
            finding.notes.push(note);
            finding.trail.push(place);
        }
    }

    /// The macro wraps the user's block in a closure, which goes by the kernel's name.
    fn describe(&self, node: NodeIndex) -> String {
        let is_kernel = match self.reached_by.get(&node) {
            Some(Some(call)) => self.runs_body(self.ends(*call).0),
            Some(None) => true,
            None => false,
        };
        if is_kernel {
            return format!("`{}`", self.name);
        }
        self.view.graph.calls[node].path().describe()
    }

    fn runs_body(&self, node: NodeIndex) -> bool {
        let path = self.view.graph.calls[node].path();
        Intrinsic::from_name(path.name()) == Some(Intrinsic::KernelBody)
    }

    fn ends(&self, call: EdgeIndex) -> (NodeIndex, NodeIndex) {
        let edge = &self.view.graph.calls.raw_edges()[call.index()];
        (edge.source(), edge.target())
    }
}

fn finding(rule: &Rule) -> Finding {
    Finding {
        problem: rule.problem(),
        reason: rule.reason(),
        notes: Vec::new(),
        help: rule.help().to_owned(),
        trail: Vec::new(),
    }
}

fn cycle_note(rule: &Rule) -> Option<String> {
    let Rule::Recursion(functions) = rule else {
        return None;
    };
    let names: Vec<_> = (functions.iter().chain(functions.first()))
        .map(RustPath::describe)
        .collect();
    Some(format!("the cycle is {}", names.join(" -> ")))
}

fn point(instruction: Instruction<'_>) -> Option<SourcePoint> {
    instruction.location().map(SourcePoint::from)
}

/// In an optimised crate, the function that the source calls here may have been inlined.
fn inlined_callee(instruction: Instruction<'_>) -> Option<RustPath> {
    Some(RustPath::of(&instruction.location()?.inlined_callee?))
}

//! The call graph as users see it.
//!
//! A function is *visible* if its source lines are known and it belongs neither to the standard
//! library nor to us. A rule that is broken inside hidden functions is blamed on the last visible
//! call, so that an error names `Vec::push` and not the allocator behind it.

use std::collections::VecDeque;

use petgraph::Direction::Incoming;
use petgraph::graph::NodeIndex;

use super::Rule;
use super::recursion::{self, Cycle};
use crate::graph::{CallGraph, Node};

const HIDDEN_CRATES: [&str; 9] = [
    "alloc",
    "compiler_builtins",
    "core",
    "hashbrown",
    "std",
    "std_detect",
    "unisycl",
    "unisycl_abi",
    "unisycl_device_lib",
];

pub(super) struct View<'a, 'ctx> {
    pub(super) graph: &'a CallGraph<'ctx>,
    visible: Vec<bool>,
    /// For a hidden function, the nearest rule that it breaks through hidden functions alone.
    hidden_rules: Vec<Option<Rule>>,
    pub(super) cycles: Vec<Cycle>,
}

impl<'a, 'ctx> View<'a, 'ctx> {
    pub(super) fn new(graph: &'a CallGraph<'ctx>) -> Self {
        let mut view = Self {
            graph,
            visible: graph.calls.node_weights().map(is_visible).collect(),
            hidden_rules: vec![None; graph.calls.node_count()],
            cycles: recursion::find_cycles(graph),
        };
        view.spread_hidden_rules();
        view
    }

    pub(super) fn is_visible(&self, node: NodeIndex) -> bool {
        self.visible[node.index()]
    }

    pub(super) fn hidden_rule(&self, node: NodeIndex) -> Option<&Rule> {
        self.hidden_rules[node.index()].as_ref()
    }

    /// The first visible function or kernel that an entry calls.
    pub(super) fn kernel_of(&self, entry: NodeIndex) -> Option<NodeIndex> {
        let calls = &self.graph.calls;
        let mut search = petgraph::visit::Bfs::new(calls, entry);
        std::iter::from_fn(|| search.next(calls))
            .find(|&node| self.is_visible(node) || calls[node].kernel.is_some())
    }

    fn spread_hidden_rules(&mut self) {
        let calls = &self.graph.calls;
        let own = calls.node_indices().filter_map(|node| {
            let violation = calls[node].violations.first()?;
            Some((node, violation.rule.clone()))
        });
        let recursive = (self.cycles.iter())
            .filter(|cycle| !cycle.members.iter().any(|&node| self.is_visible(node)))
            .map(|cycle| (cycle.members[0], cycle.rule(self.graph, cycle.members[0])));
        // Recursion goes first: a type that owns itself also frees memory, which is beside the point.
        let mut queue: VecDeque<_> = recursive.chain(own).collect();
        while let Some((node, rule)) = queue.pop_front() {
            if self.is_visible(node) || self.hidden_rule(node).is_some() {
                continue;
            }
            let callers = calls.neighbors_directed(node, Incoming);
            queue.extend(callers.map(|caller| (caller, rule.clone())));
            self.hidden_rules[node.index()] = Some(rule);
        }
    }
}

fn is_visible(node: &Node<'_>) -> bool {
    let owner = node.function.subprogram().and_then(|it| it.crate_name());
    owner.is_some_and(|owner| !HIDDEN_CRATES.contains(&owner.as_str()))
}

//! Keeps the user's source lines when the debug info goes.
//!
//! An instruction is tagged with a number, and a table beside the module has the positions. So a kernel
//! that only moves in its file has the same module, and stays in the cache. Code of the standard library
//! and of ours gets no tags, and so shows as the user's line that called it.

use std::collections::HashMap;

use unisycl_abi::image::Position;
use unisycl_llvm::{Function, Global, Instruction};

use crate::SourcePoint;
use crate::graph::CallGraph;

/// The position of each instruction of each of the user's functions.
pub(crate) struct SourceLines<'ctx>(HashMap<Function<'ctx>, Vec<Option<Position>>>);

impl<'ctx> SourceLines<'ctx> {
    pub(crate) fn read(graph: &CallGraph<'ctx>) -> Self {
        let position = |it: Instruction<'_>| Some(SourcePoint::from(it.location()?).position);
        let visible = graph.calls.node_weights().filter(|node| node.is_visible());
        let positions =
            |function: Function<'_>| function.instructions().into_iter().map(position).collect();
        Self(
            visible
                .map(|node| (node.function, positions(node.function)))
                .collect(),
        )
    }

    /// Tags the copies, and returns the table. Tag `n` is the `n`-th entry, and the first is `kernel`.
    pub(crate) fn tag(
        &self,
        copies: &[(Global<'ctx>, Global<'ctx>)],
        kernel: &Position,
    ) -> Vec<Position> {
        let (mut table, mut tags) = (vec![kernel.clone()], HashMap::new());
        let functions = copies.iter().filter_map(|(original, copy)| {
            Some((self.0.get(&original.as_function()?)?, copy.as_function()?))
        });
        for (positions, copy) in functions {
            for (position, instruction) in positions.iter().zip(copy.instructions()) {
                let Some(position) = position else { continue };
                instruction.set_line_tag(*tags.entry(position).or_insert_with(|| {
                    table.push(position.clone());
                    table.len() as u32
                }));
            }
        }
        table
    }
}

//! Chooses how many lanes a kernel gets, and which of its regions are rewritten.

use unisycl_llvm::Function;

use super::{Obstacle, prepare, vectorize};
use crate::barriers::Regions;
use crate::buffers::Buffer;
use crate::faults;
use crate::item::Item;

/// Compiling vector code takes LLVM several times as long, so a larger kernel stays scalar.
pub(crate) const MAX_INSTRUCTIONS: usize = 4000;

/// Sixteen `f32`s fill one register of AVX-512. In AVX2 they fill two, whose work overlaps.
const WIDE: u32 = 16;
const NARROW: u32 = 8;

/// A larger kernel would keep its wide values on the stack.
const MAX_WIDE_INSTRUCTIONS: usize = 800;

/// What became of a kernel's regions.
pub(crate) struct Vectorized {
    /// One for each region.
    pub(crate) forms: Vec<Form>,
    /// What kept the first scalar region so.
    pub(crate) obstacle: Option<Obstacle>,
}

/// How a region runs.
#[derive(Clone, Copy)]
pub(crate) struct Form {
    /// The lanes of its [vector function](vector_name), or 1 if it has none.
    pub(crate) lanes: u32,
    /// Whether its groups share nothing, it has no loop, and a row of items walks through memory in order.
    /// It is then run in long rows, which the processor prefetches best by itself.
    pub(crate) streams: bool,
}

impl Form {
    pub(crate) const SCALAR: Self = Self {
        lanes: 1,
        streams: false,
    };
}

/// The name of the function that takes a region's parameters for the first lane, and then a mask.
pub(crate) fn vector_name(region: Function<'_>) -> String {
    format!("{}.vector", region.name())
}

/// Adds the vector form of each region that can have one.
pub(crate) fn vectorize_regions<'ctx>(
    item: &Item<'ctx>,
    regions: &Regions<'ctx>,
    flattened: Result<(), Obstacle>,
    buffers: &[Buffer],
) -> Vectorized {
    let size: usize = regions
        .functions
        .iter()
        .map(|it| it.instructions().len())
        .sum();
    let row = item.shape[0].filter(|_| item.has_groups());
    let is_short = row.is_some_and(|len| len <= NARROW.into());
    let lanes = if size > MAX_WIDE_INSTRUCTIONS || is_short {
        NARROW
    } else {
        WIDE
    };
    let is_unshared = regions.len() == 1
        && regions.frame.size == 0
        && !item.signature.buffers().any(|it| it.passing.is_local());
    let setting = Setting {
        lanes,
        is_full: item.fills(lanes),
        is_unshared,
        buffers,
    };

    let mut vectorized = Vectorized {
        forms: Vec::new(),
        obstacle: None,
    };
    for &region in &regions.functions {
        let result = flattened.and_then(|()| {
            if row == Some(1) {
                return Err(Obstacle::NarrowGroups);
            }
            prepare::prepare(region);
            if faults::can_tear(region, &item.signature) {
                faults::return_from_panics(region);
                prepare::prepare(region);
            }
            vectorize(region, setting)
        });
        vectorized.forms.push(result.unwrap_or(Form::SCALAR));
        vectorized.obstacle = vectorized.obstacle.or(result.err());
    }
    vectorized
}

/// What the regions of a kernel have in common.
#[derive(Clone, Copy)]
pub(super) struct Setting<'a> {
    pub(super) lanes: u32,
    /// Whether every lane has an item, so that the mask parameter is unused.
    pub(super) is_full: bool,
    /// Whether a group has neither barriers nor memory of its own.
    pub(super) is_unshared: bool,
    pub(super) buffers: &'a [Buffer],
}

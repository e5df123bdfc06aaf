//! The work that need not wait for the second pass.
//!
//! Most codegen units come out of a rebuild as they went in. So the functions that the last build reached
//! are loaded from its units ahead of time. A unit is kept only if the pass writes the very same bytes, and
//! preparing a function reads nothing outside it, so the result is what it would have been.

use std::fs;

use unisycl_llvm::{Context, without_local_names};

use crate::graph::Preparer;
use crate::units::{Dependencies, Unit};
use crate::{CrateIr, Error};

/// What [`outline`](crate::outline) starts from.
pub struct HeadStart<'ctx> {
    pub(crate) context: &'ctx Context,
    pub(crate) dependencies: Dependencies,
    pub(crate) earlier_units: Vec<Unit<'ctx>>,
    pub(crate) preparer: Preparer<'ctx>,
}

impl<'ctx> HeadStart<'ctx> {
    /// Reads nothing that the second pass writes.
    pub fn take(context: &'ctx Context, ir: &CrateIr) -> Result<Self, Error> {
        let dependencies = Dependencies::of(ir)?;
        let mut preparer = Preparer::default();
        let load = |(file, symbols): (_, Vec<String>)| {
            let unit = Unit::load(context, fs::read(file).ok()?).ok()?;
            let functions = symbols.iter().filter_map(|it| unit.find_function(it));
            functions.for_each(|function| preparer.prepare(function));
            Some(unit)
        };
        let trail = ir.earlier.trail();
        let earlier_units =
            without_local_names(context, || trail.into_iter().filter_map(load).collect());
        Ok(Self {
            context,
            dependencies,
            earlier_units,
            preparer,
        })
    }
}

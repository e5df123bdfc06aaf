//! The bitcode modules in which a body may be found, loaded only as the call graph reaches them.
//!
//! A symbol is looked for among the crate's own codegen units, and then in its dependencies, one at
//! a time and the likeliest first. A unit's symbol table is read without LLVM; its module is loaded
//! when a symbol resolves to it; and a body is parsed when the walk comes to it.

mod dependency;
mod procedural;
mod rlib;

use std::collections::HashMap;
use std::path::PathBuf;

use unisycl_llvm::{Context, Global, Module, ModuleExt, SymbolState, load_lazily, read_symbols};

use self::dependency::{Code, Dependency};
pub(crate) use self::procedural::ProceduralMacros;
use crate::path::RustPath;
use crate::{CrateIr, Error};

/// An index into [`Units`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct UnitId(usize);

pub(crate) struct Units<'ctx> {
    context: &'ctx Context,
    ir: CrateIr,
    units: Vec<Unit<'ctx>>,
    /// How many of the first units are the crate's own.
    own: usize,
    /// The units that have a module, in the order of loading.
    loaded: Vec<UnitId>,
    definitions: HashMap<String, UnitId>,
    /// The dependencies that have not been searched.
    unsearched: Vec<Dependency>,
}

/// The libraries in which a crate's kernels may find bodies.
pub struct Dependencies(Vec<Dependency>);

impl Dependencies {
    /// Lists them. This reads none of the crate's own IR, so it need not wait for the second pass.
    pub fn of(ir: &CrateIr) -> Result<Self, Error> {
        dependency::list(ir).map(Self)
    }
}

struct Unit<'ctx> {
    bitcode: Vec<u8>,
    module: Option<Module<'ctx>>,
}

impl<'ctx> Units<'ctx> {
    pub(crate) fn open(
        context: &'ctx Context,
        ir: &CrateIr,
        dependencies: Dependencies,
    ) -> Result<Self, Error> {
        let mut units = Self {
            context,
            ir: ir.clone(),
            units: Vec::new(),
            own: 0,
            loaded: Vec::new(),
            definitions: HashMap::new(),
            unsearched: dependencies.0,
        };
        for (path, bitcode) in ir.saved.read()? {
            units.add_unoptimized(path, bitcode)?;
        }
        units.own = units.units.len();
        Ok(units)
    }

    pub(crate) fn context(&self) -> &'ctx Context {
        self.context
    }

    pub(crate) fn ir(&self) -> &CrateIr {
        &self.ir
    }

    pub(crate) fn crate_name(&self) -> &str {
        &self.ir.crate_name
    }

    /// The crate's own units that declare or define a symbol for which `wanted` holds.
    pub(crate) fn own_units_with(&self, wanted: impl Fn(&str) -> bool) -> Vec<UnitId> {
        let mentions = |unit: &Unit<'_>| {
            (read_symbols(&unit.bitcode).iter().flatten()).any(|symbol| wanted(symbol.name))
        };
        (0..self.own)
            .filter(|&index| mentions(&self.units[index]))
            .map(UnitId)
            .collect()
    }

    pub(crate) fn module(&mut self, id: UnitId) -> Result<&Module<'ctx>, Error> {
        let unit = &mut self.units[id.0];
        if let Some(ref module) = unit.module {
            return Ok(module);
        }
        let module = load_lazily(self.context, &unit.bitcode)?;
        for alias in module.aliases() {
            alias.replace_uses(alias.unaliased().value());
        }
        self.loaded.push(id);
        Ok(unit.module.insert(module))
    }

    /// The definition of a global, which may be an alias, if any unit has it.
    pub(crate) fn resolve(&mut self, global: Global<'ctx>) -> Result<Option<Global<'ctx>>, Error> {
        if !global.is_declaration() {
            return Ok(Some(global));
        }
        let symbol = global.name();
        loop {
            if let Some(&unit) = self.definitions.get(&symbol) {
                return Ok(self.module(unit)?.find(&symbol));
            }
            let Some(dependency) = self.next_dependency(&symbol) else {
                return Ok(None);
            };
            match dependency.code()? {
                Code::Saved(units) => {
                    for (path, bitcode) in units {
                        self.add_unoptimized(path, bitcode)?;
                    }
                }
                Code::Embedded(members) => {
                    for member in members {
                        self.add(member.exports, member.bitcode);
                    }
                }
            }
        }
    }

    /// The modules that were loaded, in an order that is the same in every build.
    pub(crate) fn into_modules(mut self) -> Vec<Module<'ctx>> {
        (self.loaded.iter())
            .filter_map(|id| self.units[id.0].module.take())
            .collect()
    }

    fn next_dependency(&mut self, symbol: &str) -> Option<Dependency> {
        let unsearched = &mut self.unsearched;
        let path = RustPath::of(symbol);
        let likeliest = (0..unsearched.len()).min_by_key(|&index| {
            (path.position_of_crate(unsearched[index].name())).unwrap_or(usize::MAX)
        });
        likeliest.map(|index| unsearched.remove(index))
    }

    /// Adds a unit that a second pass wrote. Its local functions count too: the real build of a
    /// library may have exported what the pass did not, and no optimiser has changed their signatures.
    fn add_unoptimized(&mut self, path: PathBuf, bitcode: Vec<u8>) -> Result<(), Error> {
        let defined = (read_symbols(&bitcode).ok_or(Error::Malformed(path))?.iter())
            .filter(|symbol| match symbol.state {
                SymbolState::Declared => false,
                SymbolState::Local => RustPath::is_mangled(symbol.name),
                SymbolState::Exported => true,
            })
            .map(|symbol| symbol.name.to_owned())
            .collect();
        self.add(defined, bitcode);
        Ok(())
    }

    fn add(&mut self, defined: Vec<String>, bitcode: Vec<u8>) {
        let id = UnitId(self.units.len());
        for symbol in defined {
            self.definitions.entry(symbol).or_insert(id);
        }
        self.units.push(Unit {
            bitcode,
            module: None,
        });
    }
}

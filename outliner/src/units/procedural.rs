//! Which of a crate's dependencies can run a procedural macro in it.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use object::{Object, ObjectSection};

use super::dependency::{Dependency, files, hash_suffixes};
use super::search::contains;
use crate::CrateIr;
use crate::error::{Error, at};

/// The metadata of the crate's direct dependencies, which spells the names of their macros.
pub(crate) struct ProceduralMacros {
    /// Of those that are procedural macros, or depend on some that unisycl does not.
    with: Vec<Vec<u8>>,
    without: Vec<Vec<u8>>,
}

impl ProceduralMacros {
    /// `None` if the crate can use none but those that unisycl uses, which repeat themselves.
    pub(crate) fn of(ir: &CrateIr) -> Result<Option<Self>, Error> {
        let libraries = (ir.externs.iter()).filter_map(|file| Dependency::of(file, false));
        let (ours, others): (Vec<_>, Vec<_>) = libraries.partition(|it| it.name() == "unisycl");
        let ours: Vec<_> = (ours.iter().map(Dependency::metadata)).collect::<Result<_, _>>()?;
        let ours: HashSet<_> = ours.iter().flat_map(|it| hash_suffixes(it)).collect();
        let is_foreign = |file: &&PathBuf| suffix(file).is_some_and(|it| !ours.contains(it));

        let mut built = Vec::new();
        for folder in &ir.search_folders {
            built.extend(files(folder)?);
        }
        let foreign: HashSet<_> = (built.iter().filter(is_foreign))
            .filter_map(|file| suffix(file))
            .collect();
        let direct = ir.externs.iter().filter(is_foreign);
        let mut macros = Self {
            with: direct.map(|it| metadata(it)).collect::<Result<_, _>>()?,
            without: Vec::new(),
        };
        for library in others {
            let metadata = library.metadata()?;
            let has_some = hash_suffixes(&metadata).any(|it| foreign.contains(it));
            match has_some {
                true => macros.with.push(metadata),
                false => macros.without.push(metadata),
            }
        }
        Ok((!macros.with.is_empty()).then_some(macros))
    }

    /// Whether a macro of this name can only come from a library that has no procedural macros.
    pub(crate) fn rules_out(&self, name: &str) -> bool {
        // rustc writes a string between its length and a byte that UTF-8 never has.
        let spelled = [&[name.len() as u8], name.as_bytes(), &[0xC1]].concat();
        let has_it = |metadata: &Vec<u8>| contains(metadata, &spelled);
        self.without.iter().any(has_it) && !self.with.iter().any(has_it)
    }
}

/// The `-HASH` of a shared library, which is empty if it has none.
fn suffix(file: &Path) -> Option<&[u8]> {
    let stem = file.file_name()?.to_str()?.strip_suffix(".so")?;
    Some(&stem.as_bytes()[stem.find('-').unwrap_or(stem.len())..])
}

fn metadata(file: &Path) -> Result<Vec<u8>, Error> {
    let bytes = fs::read(file).map_err(at(file))?;
    let library = object::File::parse(&*bytes).ok();
    let section = library.and_then(|it| Some(it.section_by_name(".rustc")?.data().ok()?.to_vec()));
    section.ok_or_else(|| Error::Malformed(file.to_owned()))
}

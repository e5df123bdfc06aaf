//! What a second pass leaves on disk, for the outliner, the crate's dependants and its next build.

use std::hash::{DefaultHasher, Hasher};
use std::path::{Path, PathBuf};
use std::{fs, io};

use serde::{Deserialize, Serialize};

use crate::error::{Error, at};

pub(super) fn work_folder(output_folder: &Path, stem: &str) -> PathBuf {
    output_folder.join(format!("{stem}.unisycl"))
}

/// The folder of bitcode files that a second pass leaves, one for each codegen unit.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct SavedIr(pub(super) PathBuf);

/// One of those files.
pub(crate) type SavedUnit = (PathBuf, Vec<u8>);

/// The files in which kernels reached functions, with the symbols of those.
pub(crate) type Trail = Vec<(PathBuf, Vec<String>)>;

impl SavedIr {
    pub(super) const FOLDER: &str = "ir";
    const TRAIL: &str = "trail";

    /// The IR saved for the library whose files are `lib{stem}.*` in `folder`, if it has any.
    pub(crate) fn of_library(folder: &Path, stem: &str) -> Option<Self> {
        let folder = work_folder(folder, stem).join(Self::FOLDER);
        folder.exists().then_some(Self(folder))
    }

    /// The files, in an order that is the same in every build.
    pub(crate) fn read(&self) -> Result<Vec<SavedUnit>, Error> {
        let mut units = Vec::new();
        for entry in fs::read_dir(&self.0).map_err(at(&self.0))? {
            let path = entry.map_err(at(&self.0))?.path();
            if path.extension().is_some_and(|extension| extension == "bc") {
                let bitcode = fs::read(&path).map_err(at(&path))?;
                units.push((path, bitcode));
            }
        }
        units.sort();
        Ok(units)
    }

    /// The Rust files that the pass read.
    pub(crate) fn source_files(&self) -> Result<Vec<PathBuf>, Error> {
        let mut files = Vec::new();
        for entry in fs::read_dir(&self.0).map_err(at(&self.0))? {
            let path = entry.map_err(at(&self.0))?.path();
            if path.extension().is_some_and(|extension| extension == "d") {
                // It is a makefile, in which each input has a rule that needs nothing.
                let rules = fs::read_to_string(&path).map_err(at(&path))?;
                let inputs = rules.lines().filter_map(|rule| rule.strip_suffix(':'));
                let inputs = inputs.filter(|input| input.ends_with(".rs"));
                files.extend(inputs.map(|input| input.replace("\\ ", " ").into()));
            }
        }
        Ok(files)
    }

    /// What [`save_trail`](Self::save_trail) was given, even if the folder has moved since.
    pub(crate) fn trail(&self) -> Trail {
        let bytes = fs::read(self.0.join(Self::TRAIL)).unwrap_or_default();
        let trail: Trail = postcard::from_bytes(&bytes).unwrap_or_default();
        let moved = |(file, symbols): (PathBuf, _)| Some((self.0.join(file.file_name()?), symbols));
        trail.into_iter().filter_map(moved).collect()
    }

    pub(crate) fn save_trail(&self, trail: Trail) -> Result<(), Error> {
        let file = self.0.join(Self::TRAIL);
        let bytes = postcard::to_stdvec(&trail).map_err(io::Error::other);
        bytes.and_then(|it| fs::write(&file, it)).map_err(at(&file))
    }

    /// An identifier that depends on the IR. The folder outlives the library that it was made for
    /// when the library stops using the attributes, or comes out of a build cache. The library's
    /// metadata holds the names of its items, so it shows whether the two still belong together.
    pub(crate) fn stamp(units: &[SavedUnit]) -> String {
        let mut hasher = DefaultHasher::new();
        for (_, bitcode) in units {
            hasher.write(bitcode);
        }
        format!("__UNISYCL_IR_{:016X}", hasher.finish())
    }
}

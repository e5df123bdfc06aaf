//! The libraries that a crate really uses, and the code that each has to offer.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use std::{fs, io, thread};

use super::rlib::{self, Member};
use super::search::{contains, occurrences};
use crate::CrateIr;
use crate::error::{Error, at};
use crate::rustc::{SavedIr, SavedUnit};

/// How long cargo may take to finish a library whose metadata it has already written.
const BUILD_TIMEOUT: Duration = Duration::from_secs(600);

/// The library whose files are `lib{stem}.rlib` and perhaps `lib{stem}.rmeta`.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Dependency {
    stem: String,
    folder: PathBuf,
    standing: Standing,
}

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Standing {
    /// It is installed or finished.
    Built,
    /// Cargo starts a library's dependants once it has the metadata, so the rlib may be unwritten,
    /// or left from an earlier build.
    MaybeBuilding,
}

pub(super) enum Code {
    /// What its own second pass left.
    Saved(Vec<SavedUnit>),
    /// The bitcode in its rlib. There is none unless it was built with some.
    Embedded(Vec<Member>),
}

/// Cargo keeps stale libraries, with the same symbols, beside the live ones. A library is live if
/// it is a direct dependency, or if the metadata of one holds its `-HASH` file suffix. A library
/// that is also a `cdylib` has no suffix, and is known by its name.
pub(super) fn list(ir: &CrateIr) -> Result<Vec<Dependency>, Error> {
    // A compilation that links is given rlibs, and starts only when all of them are written.
    let is_pipelined = (ir.externs.iter()).any(|file| file.extension() == Some("rmeta".as_ref()));
    let library = |file: &Path| Dependency::of(file, is_pipelined);

    let mut live: Vec<_> = ir.externs.iter().filter_map(|it| library(it)).collect();
    let mut others = Vec::new();
    for folder in &ir.search_folders {
        others.extend(files(folder)?.iter().filter_map(|it| library(it)));
    }
    others.sort();
    others.dedup();
    others.retain(|other| !live.contains(other));
    let metadata: Vec<_> = (live.iter().map(Dependency::metadata)).collect::<Result<_, _>>()?;
    let suffixes: HashSet<_> = metadata.iter().flat_map(|it| hash_suffixes(it)).collect();
    live.extend(others.extract_if(.., |other| suffixes.contains(other.suffix().as_bytes())));
    others.retain(|other| {
        other.suffix().is_empty()
            && live.iter().all(|it| it.name() != other.name())
            && (metadata.iter()).any(|it| contains(it, other.name().as_bytes()))
    });
    live.extend(others);

    // An unoptimised crate borrows generic instances from any of these, even from std's dependencies.
    let standard = (files(&ir.sysroot_folder)?.into_iter())
        .filter(|file| file.extension() == Some("rlib".as_ref()))
        .filter_map(|file| Dependency::of(&file, false));
    live.extend(standard);
    live.sort();
    Ok(live)
}

/// Everything in `metadata` that looks like the suffix that cargo gives a library.
pub(super) fn hash_suffixes(metadata: &[u8]) -> impl Iterator<Item = &[u8]> {
    occurrences(metadata, b"-")
        .filter_map(|start| metadata.get(start..start + 17))
        .filter(|suffix| suffix[1..].iter().all(u8::is_ascii_hexdigit))
}

pub(super) fn files(folder: &Path) -> Result<Vec<PathBuf>, Error> {
    match fs::read_dir(folder) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Vec::new()),
        entries => entries.and_then(|it| it.map(|entry| Ok(entry?.path())).collect()),
    }
    .map_err(at(folder))
}

impl Dependency {
    pub(super) fn of(file: &Path, is_pipelined: bool) -> Option<Self> {
        let name = file.file_name()?.to_str()?.strip_prefix("lib")?;
        let stem = (name.strip_suffix(".rlib")).or_else(|| name.strip_suffix(".rmeta"))?;
        Some(Self {
            stem: stem.to_owned(),
            folder: file.parent()?.to_owned(),
            standing: match is_pipelined {
                true => Standing::MaybeBuilding,
                false => Standing::Built,
            },
        })
    }

    pub(super) fn name(&self) -> &str {
        self.stem.split('-').next().unwrap_or_default()
    }

    fn suffix(&self) -> &str {
        &self.stem[self.name().len()..]
    }

    pub(super) fn code(&self) -> Result<Code, Error> {
        if let Some(saved) = SavedIr::of_library(&self.folder, &self.stem) {
            let units = saved.read()?;
            if contains(&self.metadata()?, SavedIr::stamp(&units).as_bytes()) {
                return Ok(Code::Saved(units));
            }
        }
        let members = rlib::bitcode_members(&self.finished_rlib()?);
        Ok(Code::Embedded(
            members.ok_or_else(|| Error::Malformed(self.file("rlib")))?,
        ))
    }

    /// Bytes that contain the library's current metadata.
    pub(super) fn metadata(&self) -> Result<Vec<u8>, Error> {
        let file = Some(self.file("rmeta")).filter(|file| file.exists());
        let file = file.unwrap_or_else(|| self.file("rlib"));
        fs::read(&file).map_err(at(&file))
    }

    /// An rlib holds a copy of the metadata that it was built with, and appears all at once.
    fn finished_rlib(&self) -> Result<Vec<u8>, Error> {
        let file = self.file("rlib");
        if self.standing == Standing::Built {
            return fs::read(&file).map_err(at(&file));
        }
        let (metadata, start) = (self.metadata()?, Instant::now());
        loop {
            // Asking first leaves no gap in which the builder could write the file and end.
            let may_come = start.elapsed() < BUILD_TIMEOUT && self.has_builder();
            match fs::read(&file) {
                Ok(rlib) if rlib == metadata || rlib::has_metadata(&rlib, &metadata) => {
                    return Ok(rlib);
                }
                Err(error) if error.kind() != io::ErrorKind::NotFound => {
                    return Err(at(&file)(error));
                }
                _ if may_come => thread::sleep(Duration::from_millis(50)),
                _ => return Err(Error::LibraryNotBuilt(file)),
            }
        }
    }

    /// Whether a process may be compiling the library. When one fails after writing its metadata,
    /// cargo waits for the dependants that it has started, so they must not wait for long.
    fn has_builder(&self) -> bool {
        let Ok(processes) = fs::read_dir("/proc") else {
            return true;
        };
        let option = format!("extra-filename={}", self.suffix());
        let is_builder = |line: Vec<u8>| {
            let has = |text: &str| contains(&line, text.as_bytes());
            // The option may be in a file of arguments.
            has(&option) || has("rustc\0@")
        };
        (processes.flatten())
            .filter_map(|process| fs::read(process.path().join("cmdline")).ok())
            .any(is_builder)
    }

    fn file(&self, extension: &str) -> PathBuf {
        self.folder.join(format!("lib{}.{extension}", self.stem))
    }
}

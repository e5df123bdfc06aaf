//! Keeps the compiled kernels of a crate's last build, for the next one.
//!
//! An entry is found by the whole text of its device module, so no two can be confused. Each build
//! replaces the file, all at once, with the entries that it used.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{fs, io};

use unisycl_abi::descriptor::{KernelKey, TypeKey};
use unisycl_abi::image::{Kernel, Position};
use unisycl_outliner::DeviceModule;

const FILE: &str = "kernels";

type Entries = BTreeMap<String, Kernel>;

pub(super) struct Cache {
    file: PathBuf,
    compiler: String,
    last: Entries,
    used: Entries,
}

impl Cache {
    /// `compiler` must differ whenever the same module could compile differently.
    pub(super) fn open(folder: &Path, compiler: String) -> Self {
        let file = folder.join(FILE);
        let read = || {
            let bytes = fs::read(&file).ok()?;
            let (author, entries) = postcard::take_from_bytes::<&str>(&bytes).ok()?;
            (author == compiler).then(|| postcard::from_bytes(entries).ok())?
        };
        Self {
            last: read().unwrap_or_default(),
            used: Entries::new(),
            file,
            compiler,
        }
    }

    /// The kernel that `compile` makes of `device`.
    pub(super) fn get_or_compile<E>(
        &mut self,
        device: &DeviceModule<'_>,
        compile: impl FnOnce(&DeviceModule<'_>) -> Result<Kernel, E>,
    ) -> Result<Kernel, E> {
        let input = input(device);
        let known = (self.last.remove(&input)).or_else(|| self.used.get(&input).cloned());
        let compiled = known.map_or_else(|| compile(device), Ok)?;
        self.used.insert(input, compiled.clone());
        Ok(Kernel {
            key: device.kernel.key,
            position: device.kernel.attributes.position.clone(),
            fault_sites: device.fault_sites.clone(),
            ..compiled
        })
    }

    pub(super) fn save(self) -> io::Result<()> {
        let bytes = postcard::to_stdvec(&(self.compiler, self.used)).map_err(io::Error::other)?;
        let draft = self.file.with_extension("new");
        fs::write(&draft, bytes)?;
        fs::rename(draft, self.file)
    }
}

/// All that a back end reads. It leaves out what changes when a kernel only moves in its file.
fn input(device: &DeviceModule<'_>) -> String {
    let mut kernel = device.kernel.clone();
    kernel.key = KernelKey {
        launch_type: TypeKey([0; 16]),
        token_hash: 0,
    };
    kernel.attributes.position = Position {
        file: String::new(),
        line: 0,
        column: 0,
    };
    let (sites, code) = (device.fault_sites.len(), device.module.to_string());
    format!("{kernel:?}\n{sites}\n{code}")
}

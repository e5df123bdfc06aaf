//! Space in a program for an image that is written after the program is linked.

use std::error::Error;
use std::fs::{self, File};
use std::io;
use std::os::unix::fs::FileExt;
use std::path::Path;

use object::read::ReadCache;
use object::read::elf::ElfFile64;
use object::{Endianness, Object, ObjectSection};
use unisycl_abi::frame::SECTION;
use unisycl_abi::image::Image;

/// In the second pass's folder, the length of the last image. There is none while a kernel has an error,
/// so that the builds that mend it wait, and need not start over.
const LAST_LENGTH: &str = "length";

#[derive(Clone)]
pub(super) struct Room {
    /// An image that marks the place, and says what went wrong if it is left there. Zeros follow it.
    pub(super) placeholder: Vec<u8>,
    pub(super) capacity: usize,
}

impl Room {
    /// Space for the last build's image, and for what an edit is likely to add.
    pub(super) fn after_last_build(folder: &Path, crate_name: String) -> Option<Self> {
        let last = fs::read(folder.join(LAST_LENGTH)).ok()?;
        let last = usize::from_le_bytes(last.try_into().ok()?);
        let reason = "this file was copied before rustc had finished it; build it with \
            `UNISYCL_WAIT_FOR_KERNELS=1`";
        let reason = reason.to_owned();
        Some(Self {
            placeholder: Image::Unavailable { crate_name, reason }.encode(),
            // It seldom changes, so rustc can keep the last build's object file.
            capacity: (last + last / 2 + (32 << 10)).next_power_of_two(),
        })
    }

    /// Tells the next build what this one's image was, if it had one.
    pub(super) fn remember(folder: &Path, image: Option<&[u8]>) -> io::Result<()> {
        let length = image.map(|it| it.len().to_le_bytes());
        fs::write(folder.join(LAST_LENGTH), length.as_slice().as_flattened())
    }

    /// Replaces each copy of the placeholder in the program.
    pub(super) fn fill(&self, program: &Path, image: &[u8]) -> Result<(), Box<dyn Error>> {
        if image.len() > self.capacity {
            return Err("the image has outgrown its room".into());
        }
        let file = File::options().read(true).write(true).open(program)?;
        let cache = ReadCache::new(&file);
        let elf = ElfFile64::<Endianness, _>::parse(&cache).map_err(|it| it.to_string())?;
        let section = elf.section_by_name(SECTION).and_then(|it| it.file_range());
        let (start, length) = section.ok_or("the program has no images")?;
        let mut section = vec![0; length.try_into()?];
        file.read_exact_at(&mut section, start)?;

        let mut contents = image.to_vec();
        contents.resize(image.len().max(self.placeholder.len()), 0);
        let mut next = Some(find(&section, &self.placeholder).ok_or("the room is gone")?);
        while let Some(offset) = next {
            let end = offset + self.capacity;
            let rest = section.get(end..).ok_or("the room has shrunk")?;
            file.write_all_at(&contents, start + offset as u64)?;
            next = find(rest, &self.placeholder).map(|it| end + it);
        }
        Ok(())
    }
}

/// The macros are seldom optimised, and the C library is.
fn find(bytes: &[u8], part: &[u8]) -> Option<usize> {
    let (start, wanted) = (bytes.as_ptr().cast(), part.as_ptr().cast());
    // SAFETY: it reads only the two slices.
    let found = unsafe { libc::memmem(start, bytes.len(), wanted, part.len()) };
    (!found.is_null()).then(|| found.addr() - start.addr())
}

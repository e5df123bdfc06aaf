//! Reads the archives in which rustc keeps libraries.

use std::collections::HashMap;

use object::read::archive::ArchiveFile;
use object::{Object, ObjectSection};

/// One codegen unit of a library.
pub(super) struct Member {
    pub(super) exports: Vec<String>,
    pub(super) bitcode: Vec<u8>,
}

/// The members that have bitcode, or `None` if this is no archive.
pub(super) fn bitcode_members(rlib: &[u8]) -> Option<Vec<Member>> {
    let archive = ArchiveFile::parse(rlib).ok()?;
    let mut members = Vec::new();
    let mut indices = HashMap::new();
    for symbol in archive.symbols().ok()?.into_iter().flatten() {
        let symbol = symbol.ok()?;
        let index = indices.entry(symbol.offset().0).or_insert_with(|| {
            let data = archive.member(symbol.offset()).ok()?.data(rlib).ok()?;
            members.push(Member {
                exports: Vec::new(),
                bitcode: bitcode(data)?.to_vec(),
            });
            Some(members.len() - 1)
        });
        if let Some(index) = *index {
            let name = String::from_utf8_lossy(symbol.name());
            members[index].exports.push(name.into_owned());
        }
    }
    Some(members)
}

/// Whether the library was built together with this `.rmeta` file.
pub(super) fn has_metadata(rlib: &[u8], metadata: &[u8]) -> bool {
    let members = ArchiveFile::parse(rlib)
        .into_iter()
        .flat_map(|it| it.members());
    (members.flatten())
        .filter(|member| member.name() == b"lib.rmeta")
        .any(|member| member.data(rlib).ok().and_then(|it| section(it, ".rmeta")) == Some(metadata))
}

/// Under LTO a member is bitcode; under `-Cembed-bitcode` it is an object with a section of it.
fn bitcode(member: &[u8]) -> Option<&[u8]> {
    if member.starts_with(b"BC") {
        return Some(member);
    }
    section(member, ".llvmbc").filter(|bitcode| !bitcode.is_empty())
}

fn section<'a>(object: &'a [u8], name: &str) -> Option<&'a [u8]> {
    let object = object::File::parse(object).ok()?;
    object.section_by_name(name)?.data().ok()
}

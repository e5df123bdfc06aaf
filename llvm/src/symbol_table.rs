//! Lists a bitcode file's symbols without parsing its module.
//!
//! A bitcode file is a row of blocks that each state their length, and linkers find a symbol table
//! and a string table among them. Reading those costs microseconds where loading the module costs
//! milliseconds, which matters for a crate with hundreds of codegen units.

use crate::version::symtab;

/// A function or variable that a module mentions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Symbol<'a> {
    /// Its name in the module.
    pub name: &'a str,
    /// What the module has of it.
    pub state: SymbolState,
}

/// What a module has of a symbol.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SymbolState {
    /// Only a declaration.
    Declared,
    /// A definition with internal or private linkage.
    Local,
    /// A definition that other modules may use.
    Exported,
}

const STRTAB_BLOCK: u32 = 23;
const SYMTAB_BLOCK: u32 = 25;

/// The symbols of a bitcode file, or `None` if it is malformed or has no symbol table.
pub fn read_symbols(bitcode: &[u8]) -> Option<Vec<Symbol<'_>>> {
    let (table, strings) = (blob(bitcode, SYMTAB_BLOCK)?, blob(bitcode, STRTAB_BLOCK)?);
    let first = word(table, symtab::HEADER_SYMBOLS)? as usize / 4;
    let count = word(table, symtab::HEADER_SYMBOLS + 1)? as usize;
    let symbol = |index| {
        let at = first + index * symtab::SYMBOL_WORDS;
        let (start, len) = (word(table, at)? as usize, word(table, at + 1)? as usize);
        let state = match word(table, at + symtab::SYMBOL_FLAGS)? {
            flags if flags & symtab::FLAG_UNDEFINED != 0 => SymbolState::Declared,
            flags if flags & symtab::FLAG_GLOBAL != 0 => SymbolState::Exported,
            _ => SymbolState::Local,
        };
        let name = str::from_utf8(strings.get(start..start + len)?).ok()?;
        Some(Symbol { name, state })
    };
    (0..count).map(symbol).collect()
}

/// The contents of the top-level block `id`, which holds one blob.
fn blob(bitcode: &[u8], id: u32) -> Option<&[u8]> {
    let mut rest = bitcode.strip_prefix(b"BC\xc0\xde")?;
    loop {
        // A block opens with a word that has its id in bits 2 to 9, and then its length in words.
        let (body, next) = rest
            .get(8..)?
            .split_at_checked(word(rest, 1)? as usize * 4)?;
        if word(rest, 0)? >> 2 & 0xff == id {
            return body.get(blob_offset(body)?..);
        }
        rest = next;
    }
}

/// Skips the abbreviation, the record's code and the blob's length, which is in chunks of 6 bits
/// with a continuation bit. The blob starts at the next word.
fn blob_offset(body: &[u8]) -> Option<usize> {
    const BITS_BEFORE_LENGTH: usize = 24;
    let bits = u64::from(word(body, 0)?) | u64::from(word(body, 1)?) << 32;
    let last_chunk = (BITS_BEFORE_LENGTH..58)
        .step_by(6)
        .find(|chunk| bits >> (chunk + 5) & 1 == 0)?;
    Some((last_chunk + 6).div_ceil(32) * 4)
}

fn word(bytes: &[u8], index: usize) -> Option<u32> {
    Some(u32::from_le_bytes(*bytes.get(index * 4..)?.first_chunk()?))
}

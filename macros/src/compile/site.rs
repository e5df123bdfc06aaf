//! Matches the places that the outliner names with the tokens that the attributes hold.
//!
//! On stable Rust a macro can underline only a token of its own input. So the first expansion must
//! know which later ones can take an error, and the second pass tells it.

use std::collections::{BTreeMap, BTreeSet};
use std::error::Error;
use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use proc_macro2::{Span, TokenStream, TokenTree};
use serde::{Deserialize, Serialize};
use unisycl_abi::image::Position;
use unisycl_outliner::{Diagnostic, SourcePoint};

use super::marked::Identity;
use crate::tokens;

/// A function with one of our attributes.
#[derive(Serialize, Deserialize)]
pub(super) struct Site {
    pub(super) identity: Identity,
    /// The lines, by file, on which it has tokens.
    lines: BTreeMap<PathBuf, BTreeSet<u32>>,
}

impl Site {
    pub(super) fn of(identity: Identity, function: TokenStream) -> Self {
        let mut lines = BTreeMap::<_, BTreeSet<_>>::new();
        for position in tokens::leaves(function).iter().map(start) {
            lines
                .entry(position.file)
                .or_default()
                .insert(position.line);
        }
        Self {
            identity,
            lines: lines
                .into_iter()
                .map(|(file, lines)| (file.into(), lines))
                .collect(),
        }
    }

    pub(super) fn contains(&self, point: &SourcePoint) -> bool {
        (self.lines.iter())
            .any(|(file, lines)| lines.contains(&point.position.line) && point.is_in(file))
    }

    pub(super) fn append_to(&self, file: &Path) -> Result<(), Box<dyn Error>> {
        let record = postcard::to_stdvec(self)?;
        Ok(File::options()
            .append(true)
            .open(file)?
            .write_all(&record)?)
    }

    pub(super) fn read_all(file: &Path) -> Result<Vec<Self>, Box<dyn Error>> {
        let bytes = fs::read(file)?;
        let (mut sites, mut rest) = (Vec::new(), &bytes[..]);
        while !rest.is_empty() {
            let (site, next) = postcard::take_from_bytes(rest)?;
            sites.push(site);
            rest = next;
        }
        Ok(sites)
    }
}

/// An error for each diagnostic, on the token at its best anchor, in the order of those tokens.
pub(super) fn underline(function: TokenStream, diagnostics: Vec<Diagnostic>) -> TokenStream {
    if diagnostics.is_empty() {
        return TokenStream::new();
    }
    let leaves = tokens::leaves(function);
    let positions: Vec<_> = leaves.iter().map(start).collect();
    let nearest = |anchor: &SourcePoint| {
        (0..leaves.len())
            .filter(|&index| positions[index].line == anchor.position.line)
            .filter(|&index| anchor.is_in(positions[index].file.as_ref()))
            .min_by_key(|&index| positions[index].column.abs_diff(anchor.position.column))
    };
    let mut errors: Vec<_> = (diagnostics.into_iter())
        .map(|it| (it.anchors.iter().find_map(nearest), it.text))
        .collect();
    errors.sort_by_key(|(index, _)| *index);
    let error = |(index, text): (Option<usize>, String)| match index {
        Some(index) => syn::Error::new_spanned(phrase(&leaves[index..]), text),
        None => syn::Error::new(Span::call_site(), text),
    };
    (errors.into_iter().map(error))
        .flat_map(syn::Error::into_compile_error)
        .collect()
}

/// The first token, or all of the path or the closure's head that it starts.
fn phrase(leaves: &[TokenTree]) -> TokenStream {
    let is = |index: usize, wanted: char| matches!(leaves.get(index), Some(TokenTree::Punct(it)) if it.as_char() == wanted);
    let is_name = |index: usize| matches!(leaves.get(index), Some(TokenTree::Ident(_)));
    let mut last = 0;
    while is(last + 1, ':') && is(last + 2, ':') && is_name(last + 3) {
        last += 3;
    }
    if is_name(0) && is(last + 1, '!') && !is(last + 2, '=') {
        last += 1;
    } else if is(0, '|') {
        last = (1..leaves.len()).find(|&index| is(index, '|')).unwrap_or(0);
    }
    leaves[..=last].iter().cloned().collect()
}

fn start(leaf: &TokenTree) -> Position {
    tokens::position(leaf.span())
}

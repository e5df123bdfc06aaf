//! Where tokens are, and what identifies them.

use std::hash::{DefaultHasher, Hash, Hasher};

use proc_macro2::{Delimiter, Group, Span, TokenStream, TokenTree};
use unisycl_abi::image::Position;

/// Where a span starts.
pub(crate) fn position(span: Span) -> Position {
    let span = span.unwrap();
    Position {
        file: span.file(),
        line: span.line() as u32,
        column: span.column() as u32,
    }
}

/// A hash of what the tokens say and of where `at` is. Both passes of rustc get the same one.
pub(crate) fn hash(tokens: &TokenStream, at: Span) -> u64 {
    let mut hasher = DefaultHasher::new();
    (tokens.to_string(), position(at)).hash(&mut hasher);
    hasher.finish()
}

/// Every token in order, with an empty group in the place of each delimiter.
pub(crate) fn leaves(tokens: TokenStream) -> Vec<TokenTree> {
    let delimiter = |span| {
        let mut empty = Group::new(Delimiter::Parenthesis, TokenStream::new());
        empty.set_span(span);
        vec![empty.into()]
    };
    let of_tree = |tree| match tree {
        TokenTree::Group(group) => [
            delimiter(group.span_open()),
            leaves(group.stream()),
            delimiter(group.span_close()),
        ]
        .concat(),
        leaf => vec![leaf],
    };
    tokens.into_iter().flat_map(of_tree).collect()
}

/// Whether a path names one of our attributes, however it was imported.
pub(crate) fn names(path: &syn::Path, attribute: &str) -> bool {
    path.segments.last().is_some_and(|it| it.ident == attribute)
}

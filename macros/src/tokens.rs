//! Where tokens are, and what identifies them.

use std::hash::{DefaultHasher, Hash, Hasher};

use proc_macro2::{Span, TokenStream, TokenTree};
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

/// The span of every token and delimiter, in order.
pub(crate) fn spans(tokens: TokenStream) -> Vec<Span> {
    let of_tree = |tree| match tree {
        TokenTree::Group(group) => [
            vec![group.span_open()],
            spans(group.stream()),
            vec![group.span_close()],
        ]
        .concat(),
        leaf => vec![leaf.span()],
    };
    tokens.into_iter().flat_map(of_tree).collect()
}

/// Whether a path names one of our attributes, however it was imported.
pub(crate) fn names(path: &syn::Path, attribute: &str) -> bool {
    path.segments.last().is_some_and(|it| it.ident == attribute)
}

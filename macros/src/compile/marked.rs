//! A function that has one of our attributes, and the labels of the kernels in it.
//!
//! A label is part of a kernel's type and of its key. It must tell apart any two kernels that rustc's
//! own numbering could swap between the passes. A hash of the source would do, but then every edit would
//! change the type, and rustc would compile again all the generic code that mentions it. So a label is made
//! from names and a count, and the passes check that they gave each label to the same source.

use std::collections::BTreeMap;
use std::env;
use std::sync::Mutex;

use proc_macro2::{Ident, Span, TokenStream};
use quote::quote;
use syn::Attribute;
use syn::ext::IdentExt;

use super::site::Site;
use crate::tokens::{self, hash};

pub(crate) struct Marked {
    name: String,
    tokens: TokenStream,
    identity: Identity,
}

/// What must be the same in both passes.
#[derive(Clone, Copy, PartialEq, serde::Serialize, serde::Deserialize)]
pub(super) struct Identity {
    /// A hash of the tokens and their position.
    source: u64,
    /// No function with another source has it.
    label: u64,
}

impl Marked {
    /// `tokens` is all that the attribute was given.
    pub(crate) fn new(name: &Ident, tokens: TokenStream) -> Self {
        /// The different sources that have come under each name so far.
        static NAMESAKES: Mutex<BTreeMap<u64, Vec<u64>>> = Mutex::new(BTreeMap::new());

        let name = name.unraw().to_string();
        let source = tokens::hash_at(&tokens, Span::call_site());
        let full_name = hash((env::var_os("CARGO_PKG_NAME"), &name));
        let mut namesakes = NAMESAKES.lock().expect("no expansion panics");
        let sources = namesakes.entry(full_name).or_default();
        // Equal sources share a label, which is how the outliner knows that they could be swapped.
        if !sources.contains(&source) {
            sources.push(source);
        }
        let label = hash((full_name, sources.iter().position(|&it| it == source)));
        Self {
            name,
            tokens,
            identity: Identity { source, label },
        }
    }

    pub(crate) fn name(&self) -> &str {
        &self.name
    }

    /// The label of the kernel that has this name within the function.
    pub(crate) fn label(&self, kernel: &str) -> u64 {
        hash((self.identity.label, kernel))
    }

    /// The item for the start of the function's body. Its other `attributes` have yet to expand.
    pub(crate) fn embed(self, attributes: &[Attribute]) -> TokenStream {
        let contents = match env::var_os(super::GUARD) {
            Some(sites) => match Site::of(self.identity, self.tokens).append_to(sites.as_ref()) {
                Ok(()) => TokenStream::new(),
                Err(error) => super::embed::error(&error.to_string()),
            },
            None => super::contents(self.identity, self.tokens, attributes),
        };
        quote!(const __UNISYCL: () = { #contents };)
    }
}

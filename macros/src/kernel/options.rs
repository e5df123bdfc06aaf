//! The options in `#[sycl_kernel(..)]`.

use proc_macro2::{Ident, Span, TokenStream};
use syn::parse::Parser;
use syn::punctuated::Punctuated;
use syn::{Meta, Token};
use unisycl_abi::descriptor::FloatMode;

use crate::errors::Errors;

const OPTIONS: &str = "the options are `fp_contract` and `fast_math`";

#[derive(Default)]
pub(super) struct Options {
    float_mode: FloatMode,
}

impl Options {
    pub(super) fn parse(tokens: TokenStream, errors: &mut Errors) -> Self {
        let mut options = Self::default();
        match Punctuated::<Meta, Token![,]>::parse_terminated.parse2(tokens) {
            Ok(list) => list.iter().for_each(|option| options.add(option, errors)),
            Err(error) => errors.push(syn::Error::new(
                error.span(),
                format!("expected an option\nhelp: {OPTIONS}"),
            )),
        }
        options
    }

    /// The name of the [`FloatMode`] variant.
    pub(super) fn float_mode(&self) -> Ident {
        Ident::new(&format!("{:?}", self.float_mode), Span::call_site())
    }

    fn add(&mut self, option: &Meta, errors: &mut Errors) {
        let name = option
            .path()
            .get_ident()
            .map(Ident::to_string)
            .unwrap_or_default();
        let mode = match name.as_str() {
            "fp_contract" => FloatMode::Contract,
            "fast_math" => FloatMode::Fast,
            _ => {
                return errors.report(
                    option.path(),
                    "`#[sycl_kernel]` has no such option",
                    OPTIONS,
                );
            }
        };
        if !matches!(option, Meta::Path(_)) {
            errors.report(
                option,
                &format!("`{name}` takes no value"),
                &format!("write just `{name}`"),
            );
        } else if self.float_mode == mode {
            errors.report(
                option,
                &format!("`{name}` is given twice"),
                "remove this one",
            );
        } else if self.float_mode != FloatMode::Strict {
            errors.report(
                option,
                "`fp_contract` and `fast_math` conflict",
                "keep one: `fast_math` allows all that `fp_contract` does, and approximations too",
            );
        }
        self.float_mode = mode;
    }
}

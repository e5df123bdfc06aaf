//! `#[sycl_host]`: expands the kernel closures in a function, and holds the crate's image.

mod closures;
mod references;

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};
use syn::ItemFn;
use syn::ext::IdentExt;

use self::closures::Rewriter;
use self::references::References;
use crate::errors::Errors;
use crate::{compile, tokens};

pub(crate) fn expand(options: TokenStream, item: TokenStream) -> TokenStream {
    let mut errors = Errors::default();
    if !options.is_empty() {
        errors.report(options, "`#[sycl_host]` has no options", "remove this");
    }
    let Ok(mut function) = syn::parse2::<ItemFn>(item.clone()) else {
        errors.push(syn::Error::new(
            Span::call_site(),
            "`#[sycl_host]` goes on a function with a body\n\
             help: put it on each function that has a `#[sycl_kernel]` closure",
        ));
        let item = Rewriter::new(String::new(), References::default()).rewrite(item);
        return quote!(#errors #item);
    };

    let name = function.sig.ident.unraw().to_string();
    if function
        .attrs
        .iter()
        .any(|it| tokens::names(it.path(), "sycl_kernel"))
    {
        let problem = format!("`{name}` has both `#[sycl_kernel]` and `#[sycl_host]`");
        errors.push(syn::Error::new(
            Span::call_site(),
            problem + "\nhelp: remove this one",
        ));
        return quote!(#errors #item);
    }
    for repeat in function
        .attrs
        .extract_if(.., |it| tokens::names(it.path(), "sycl_host"))
    {
        errors.report(
            repeat,
            &format!("`{name}` has `#[sycl_host]` twice"),
            "remove this one",
        );
    }

    let statements = function
        .block
        .stmts
        .iter()
        .map(ToTokens::to_token_stream)
        .collect();
    let statements = Rewriter::new(name, References::of(&function)).rewrite(statements);
    let image = compile::embed(item, &function.attrs);
    let body = syn::Expr::Verbatim(quote!(#image #statements));
    function.block.stmts = vec![syn::Stmt::Expr(body, None)];
    quote!(#errors #function)
}

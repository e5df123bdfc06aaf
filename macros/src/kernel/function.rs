//! Kernels that are functions.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::{FnArg, ItemFn, Signature};

use super::{
    Kernel, Options, Parameter, refuse, refuse_async, refuse_more_attributes, refuse_result,
};
use crate::compile;
use crate::errors::Errors;

pub(crate) fn expand_function(options: TokenStream, item: TokenStream) -> TokenStream {
    let mut errors = Errors::default();
    let Ok(mut function) = syn::parse2::<ItemFn>(item.clone()) else {
        errors.push(syn::Error::new(
            Span::call_site(),
            "`#[sycl_kernel]` goes on a function with a body, or on a closure\n\
             help: remove it; types and helper functions need no attribute to be used in a kernel",
        ));
        return quote!(#errors #item);
    };

    let name = function.sig.ident.unraw().to_string();
    let source = quote!(#options #item);
    let options = Options::parse(options, &mut errors);
    refuse_more_attributes(&mut errors, &mut function.attrs, &name);
    let parameters = check_signature(&function.sig, &name, &mut errors);
    let span = function.sig.ident.span();
    let kernel = Kernel::new(name, span, &source, options, parameters, &mut errors);

    let run = match errors.count() {
        0 => kernel.run(&function.block),
        _ => kernel.run(quote!({})),
    };
    let image = compile::embed(item, &function.attrs);
    let (parameters, token) = (kernel.parameters(&quote!(impl Sized)), kernel.token_type());
    let Signature {
        fn_token,
        ident,
        generics,
        ..
    } = &function.sig;
    let where_clause = &generics.where_clause;
    function.sig =
        syn::parse_quote!(#fn_token #ident #generics(#parameters) -> #token #where_clause);
    function.block = syn::parse_quote!({ #image #run });
    function
        .attrs
        .push(syn::parse_quote!(#[allow(clippy::type_complexity)]));
    errors
        .into_token_stream()
        .into_iter()
        .chain(function.into_token_stream())
        .collect()
}

fn check_signature(signature: &Signature, name: &str, errors: &mut Errors) -> Vec<Parameter> {
    let help = "remove `const`; a kernel may still call `const fn`s";
    refuse(errors, signature.constness, name, "be `const`", help);
    refuse_async(errors, signature.asyncness, name);
    let unsafety = match signature.safety {
        syn::Safety::Unsafe(token) => Some(token),
        _ => None,
    };
    let help = "a launch is safe, so put an `unsafe` block in the body";
    refuse(errors, unsafety, name, "be `unsafe`", help);
    let help = "remove it; a kernel can only be launched";
    refuse(errors, signature.abi.as_ref(), name, "be `extern`", help);

    let mut parameters = Vec::new();
    for input in &signature.inputs {
        match input {
            FnArg::Receiver(receiver) => {
                let help = "take a `Self` parameter after the item, and pass it as `Value(..)`";
                refuse(errors, Some(receiver), name, "take `self`", help);
            }
            FnArg::Typed(typed) => {
                let (what, help) = ("have attributes on its parameters", "put it on the kernel");
                refuse(errors, typed.attrs.first(), name, what, help);
                parameters.push(Parameter {
                    pattern: (*typed.pat).clone(),
                    ty: Some((*typed.ty).clone()),
                });
            }
        }
    }
    refuse_result(errors, &signature.output, name);
    parameters
}

//! Kernels that are closures. `#[sycl_host]` finds them, since rustc would not expand them.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};
use syn::{Attribute, ExprClosure, Meta, Pat};

use super::{
    Kernel, Options, Parameter, refuse, refuse_async, refuse_more_attributes, refuse_result,
};
use crate::errors::Errors;

/// `attribute` is the `#[sycl_kernel]`, which is no longer among the closure's own.
pub(crate) fn expand_closure(
    attribute: &Attribute,
    mut closure: ExprClosure,
    name: String,
    errors: &mut Errors,
) -> TokenStream {
    let errors_before = errors.count();
    let options = match &attribute.meta {
        Meta::Path(_) => TokenStream::new(),
        Meta::List(list) => list.tokens.clone(),
        meta @ Meta::NameValue(_) => meta.to_token_stream(),
    };
    let source = quote!(#options #closure);
    let options = Options::parse(options, errors);
    refuse_more_attributes(errors, &mut closure.attrs, &name);
    refuse(
        errors,
        closure.lifetimes.as_ref(),
        &name,
        "bind lifetimes",
        "remove this",
    );
    refuse(
        errors,
        closure.constness,
        &name,
        "be `const`",
        "remove `const`",
    );
    refuse_async(errors, closure.asyncness, &name);
    refuse_result(errors, &closure.output, &name);

    let parameters = closure.inputs.iter().map(parameter).collect();
    let span = closure.inputs_begin.span;
    let kernel = Kernel::new(name, span, &source, options, parameters, errors);
    let run = if errors.count() == errors_before {
        kernel.run(&closure.body)
    } else {
        kernel.run(quote!({}))
    };

    let ExprClosure { attrs, capture, .. } = &closure;
    let (path, parameters) = (attribute.path(), kernel.parameters(&quote!(_)));
    let body = quote!({
        // This is the one use of the user's import, and checks that there is one.
        #[allow(unused_imports)]
        use #path as _;
        #run
    });
    // rustc's errors about captures point at the head, and offer to add `move` only to user code.
    let end = closure.inputs_end;
    quote_spanned!(span=> #(#attrs)* #capture |#parameters #end #body)
}

fn parameter(input: &Pat) -> Parameter {
    match input {
        Pat::Type(typed) => Parameter {
            pattern: (*typed.pat).clone(),
            ty: Some((*typed.ty).clone()),
        },
        pattern => Parameter {
            pattern: pattern.clone(),
            ty: None,
        },
    }
}

//! Finds the `#[sycl_kernel]` closures in a function.
//!
//! It searches tokens and not syntax, so it also sees into the arguments of any macro.

use proc_macro2::{Delimiter, Group, Ident, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::parse::discouraged::Speculative;
use syn::parse::{ParseStream, Parser};
use syn::punctuated::Punctuated;
use syn::{Attribute, Expr, ExprClosure, Item, Token};

use crate::errors::Errors;
use crate::kernel::expand_closure;
use crate::tokens;

pub(super) struct Rewriter<'a> {
    function: String,
    closures: usize,
    errors: &'a mut Errors,
}

impl<'a> Rewriter<'a> {
    pub(super) fn new(function: String, errors: &'a mut Errors) -> Self {
        Self {
            function,
            closures: 0,
            errors,
        }
    }

    pub(super) fn rewrite(&mut self, tokens: TokenStream) -> TokenStream {
        let rewrite_all = |input: ParseStream<'_>| {
            let (mut output, mut is_launch) = (TokenStream::new(), false);
            while !input.is_empty() {
                if let Some(replacement) = self.marked(input) {
                    output.extend(replacement);
                    continue;
                }
                let tree = input.parse()?;
                let follows_launch = is_launch;
                is_launch = matches!(&tree, TokenTree::Ident(name) if name == "parallel_for");
                output.extend([match tree {
                    TokenTree::Group(group) => self.rewrite_group(group, follows_launch).into(),
                    leaf => leaf,
                }]);
            }
            Ok(output)
        };
        rewrite_all
            .parse2(tokens)
            .expect("any token is a token tree")
    }

    fn rewrite_group(&mut self, group: Group, is_launch: bool) -> Group {
        let before = (self.closures, self.errors.count());
        let marked = is_launch.then(|| self.mark_forgotten(&group)).flatten();
        let stream = self.rewrite(marked.unwrap_or_else(|| group.stream()));
        // A group that is built anew loses the separate spans of its delimiters.
        if (self.closures, self.errors.count()) == before {
            return group;
        }
        let mut rewritten = Group::new(group.delimiter(), stream);
        rewritten.set_span(group.span());
        rewritten
    }

    /// Consumes and replaces what comes next, if that is an expression with `#[sycl_kernel]` on it.
    fn marked(&mut self, input: ParseStream<'_>) -> Option<TokenStream> {
        // `peek` would look inside the invisible group around a macro's fragment.
        let (next, _) = input.cursor().token_tree()?;
        if !matches!(next, TokenTree::Punct(punct) if punct.as_char() == '#') {
            return None;
        }
        let ahead = input.fork();
        let mut attributes = ahead.call(Attribute::parse_outer).ok()?;
        let index = attributes
            .iter()
            .position(|it| tokens::names(it.path(), "sycl_kernel"))?;
        if ahead.fork().parse::<Item>().is_ok() {
            return None;
        }
        let attribute = attributes.remove(index);
        input.advance_to(&ahead);

        let Ok(mut closure) = ahead.parse::<ExprClosure>() else {
            self.errors.report(
                attribute,
                "`#[sycl_kernel]` goes on a closure or a function",
                "put it just before the closure's `move` or `|`",
            );
            return Some(quote!(#(#attributes)*));
        };
        input.advance_to(&ahead);
        closure.attrs = attributes;
        let name = format!("{}::{{closure#{}}}", self.function, self.closures);
        self.closures += 1;
        Some(expand_closure(&attribute, closure, name, self.errors))
    }

    /// Reports an unmarked closure in the arguments of a launch, and returns them with it marked.
    /// rustc would complain of the number of its parameters, which are not yet folded.
    fn mark_forgotten(&mut self, arguments: &Group) -> Option<TokenStream> {
        if arguments.delimiter() != Delimiter::Parenthesis {
            return None;
        }
        let list = Punctuated::<Expr, Token![,]>::parse_terminated.parse2(arguments.stream());
        let list: Vec<_> = list.ok()?.into_iter().collect();
        let [range, Expr::Tuple(tuple), Expr::Closure(closure)] = &list[..] else {
            return None;
        };
        let is_marked = closure
            .attrs
            .iter()
            .any(|it| tokens::names(it.path(), "sycl_kernel"));
        if is_marked || closure.inputs.len() != tuple.elems.len() + 1 {
            return None;
        }
        let head = [closure.inputs_begin, closure.inputs_end].map(ToTokens::into_token_stream);
        self.errors.report(
            TokenStream::from_iter(head),
            "this closure is launched, but is not a kernel",
            "put `#[sycl_kernel]` before it",
        );
        let attribute = Ident::new("sycl_kernel", closure.inputs_begin.span);
        Some(quote!(#range, #tuple, #[::unisycl::#attribute] #closure))
    }
}

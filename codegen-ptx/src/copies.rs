//! Copies and fills memory in words. LLVM does a long or variable one byte by byte.

use std::collections::BTreeMap;

use unisycl_llvm::{Builder, Call, Context, Function, Module, ModuleExt, Type};

use crate::{Error, link_ir};

/// Below this many bytes, LLVM writes out loads and stores of the best width itself.
const SHORT: u64 = 128;
const MAX_WORD_BYTES: u64 = 16;

/// Replaces each such `memcpy` and `memset` with a loop over words of its alignment. It runs after the
/// optimiser, which understands the intrinsics better than loops.
pub(crate) fn widen_copies<'ctx>(
    context: &'ctx Context,
    module: &Module<'ctx>,
) -> Result<(), Error> {
    let mut helpers = BTreeMap::new();
    for call in module.definitions().into_iter().flat_map(Function::calls) {
        let Some(transfer) = Transfer::of(call) else {
            continue;
        };
        let (builder, pointer) = (Builder::before(*call), Type::pointer(context));
        let source = if transfer.is_fill {
            Type::int(context, 8)
        } else {
            pointer
        };
        let types = [pointer, source, Type::int(context, 64)];
        let arguments: Vec<_> = (call.operands().zip(types))
            .map(|(it, ty)| builder.cast(it, ty))
            .collect();
        builder.call(
            module.declare(&transfer.name(), call.ty().function(&types)),
            &arguments,
        );
        call.erase();
        helpers
            .entry(transfer.name())
            .or_insert_with(|| transfer.helper());
    }
    if !helpers.is_empty() {
        link_ir(context, module, &helpers.into_values().collect::<String>())?;
        module.simplify(c"always-inline,function(sccp,instsimplify,simplifycfg),globaldce");
    }
    Ok(())
}

struct Transfer {
    is_fill: bool,
    word_bytes: u64,
}

impl Transfer {
    fn of(call: Call<'_>) -> Option<Self> {
        let name = call.callee().name();
        let is_fill = name.starts_with("llvm.memset.");
        if !is_fill && !name.starts_with("llvm.memcpy.") {
            return None;
        }
        let is_short = call.operand(2).as_integer().is_some_and(|len| len < SHORT);
        let is_volatile = call.operand(3).as_integer() != Some(0);
        let source_alignment = if is_fill {
            MAX_WORD_BYTES
        } else {
            call.alignment_of(1)
        };
        let word_bytes = call
            .alignment_of(0)
            .min(source_alignment)
            .min(MAX_WORD_BYTES);
        (word_bytes > 1 && !is_short && !is_volatile).then_some(Self {
            is_fill,
            word_bytes,
        })
    }

    fn name(&self) -> String {
        format!(
            "unisycl.{}.{}",
            if self.is_fill { "fill" } else { "copy" },
            self.word_bytes
        )
    }

    fn helper(&self) -> String {
        let (name, size) = (self.name(), self.word_bytes);
        let ty = format!("i{}", size * 8);
        let (source, get_word, get_byte) = if self.is_fill {
            let ones = (u128::MAX / 255) >> (128 - size * 8);
            (
                "i8",
                format!("%wide = zext i8 %from to {ty}\n%word = mul {ty} %wide, {ones}"),
                "%byte = add i8 %from, 0",
            )
        } else {
            (
                "ptr",
                format!(
                    "%word.from = getelementptr i8, ptr %from, i64 %at
                     %word = load {ty}, ptr %word.from, align {size}"
                ),
                "%byte.from = getelementptr i8, ptr %from, i64 %rest
                 %byte = load i8, ptr %byte.from",
            )
        };
        format!(
            "define linkonce_odr void @{name}(ptr %to, {source} %from, i64 %len) alwaysinline {{
             start:
               %whole = and i64 %len, -{size}
               %has_words = icmp ne i64 %whole, 0
               br i1 %has_words, label %words, label %between
             words:
               %at = phi i64 [0, %start], [%at.next, %words]
               {get_word}
               %word.to = getelementptr i8, ptr %to, i64 %at
               store {ty} %word, ptr %word.to, align {size}
               %at.next = add nuw i64 %at, {size}
               %more_words = icmp ult i64 %at.next, %whole
               br i1 %more_words, label %words, label %between
             between:
               %has_bytes = icmp ne i64 %whole, %len
               br i1 %has_bytes, label %bytes, label %done
             bytes:
               %rest = phi i64 [%whole, %between], [%rest.next, %bytes]
               {get_byte}
               %byte.to = getelementptr i8, ptr %to, i64 %rest
               store i8 %byte, ptr %byte.to
               %rest.next = add nuw i64 %rest, 1
               %more_bytes = icmp ult i64 %rest.next, %len
               br i1 %more_bytes, label %bytes, label %done
             done:
               ret void
             }}\n"
        )
    }
}

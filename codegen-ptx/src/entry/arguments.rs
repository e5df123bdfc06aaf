//! The part of an entry that takes the launch's buffers, local memory and values.

use std::fmt::Write;

use unisycl_abi::descriptor::{Argument, Passing, Signature};
use unisycl_abi::launch::{ALLOCATION_ALIGN, MAX_PARAMETER_ALIGN};

use super::{Entry, emit};
use crate::names;

impl Entry {
    /// Fills `%buffers`.
    pub(super) fn pass_buffers(&mut self, signature: &Signature) {
        let is_slice = |it: &&Argument| it.passing == Passing::LocalSlice;
        if let Some(align) = signature
            .buffers()
            .filter(is_slice)
            .map(|it| it.start_align)
            .max()
        {
            let name = names::DYNAMIC_LOCAL;
            emit!(
                self.globals,
                "@{name} = external addrspace(3) global [0 x i8], align {align}"
            );
        }
        for (index, buffer) in signature.buffers().enumerate() {
            let start = self.find_buffer(index, buffer);
            emit!(
                self.body,
                "%generic.{index} = addrspacecast {start} to ptr
                 %exists.{index} = icmp ne ptr %generic.{index}, null
                 call void @llvm.assume(i1 %exists.{index})
                 %start.{index}.at = getelementptr {{ ptr, i64 }}, ptr %buffers, i64 {index}, i32 0
                 store ptr %generic.{index}, ptr %start.{index}.at
                 %len.{index}.at = getelementptr {{ ptr, i64 }}, ptr %buffers, i64 {index}, i32 1
                 store i64 %len.{index}, ptr %len.{index}.at"
            );
        }
    }

    /// Adds a buffer's parameters, and returns the type and the name of its address.
    fn find_buffer(&mut self, index: usize, buffer: &Argument) -> String {
        let (size, align) = (buffer.size, buffer.start_align);
        // The borrows at the launch are what make these `noalias`, and with `readonly` that lets loads use
        // the read-only cache. What other items write is not: LLVM would move it across a barrier.
        let (ty, start) = match buffer.passing {
            Passing::Local => {
                // ptxas refuses an array of no bytes.
                let size = size.max(1);
                emit!(
                    self.globals,
                    "@local.{index} = internal addrspace(3) global [{size} x i8] undef, align {align}"
                );
                ("i64".to_owned(), format!("ptr addrspace(3) @local.{index}"))
            }
            Passing::LocalSlice => {
                let (name, mask) = (names::DYNAMIC_LOCAL, !(ALLOCATION_ALIGN as u32 - 1));
                // The mask changes nothing, but shows the alignment.
                emit!(
                    self.body,
                    "%offset.{index} = and i64 %start.{index}, {mask}
                     %local.{index} = getelementptr inbounds i8, ptr addrspace(3) @{name}, i64 %offset.{index}"
                );
                ("i64".to_owned(), format!("ptr addrspace(3) %local.{index}"))
            }
            passing => {
                let promises = match passing {
                    Passing::Read => "noalias readonly",
                    Passing::Shared => "",
                    _ => "noalias",
                };
                let ty = format!("ptr addrspace(1) {promises} align {align}");
                (ty, format!("ptr addrspace(1) %start.{index}"))
            }
        };
        // No buffer has more than `isize::MAX` bytes.
        let range = (i64::MAX as u64)
            .checked_div(size)
            .map(|most| format!("range(i64 0, {})", most + 1));
        let range = range.unwrap_or_default();
        emit!(
            self.parameters,
            ", {ty} %start.{index}, i64 noundef {range} %len.{index}"
        );
        start
    }

    /// Returns an aligned pointer to the block of values.
    pub(super) fn pass_values(&mut self, signature: &Signature) -> String {
        let (size, align) = (signature.values_size, signature.values_align);
        if size == 0 {
            return format!("inttoptr (i64 {align} to ptr)");
        }
        let parameter_align = align.min(MAX_PARAMETER_ALIGN);
        emit!(
            self.parameters,
            ", ptr noalias readonly byval([{size} x i8]) align {parameter_align} %values"
        );
        if align == parameter_align {
            return "%values".to_owned();
        }
        emit!(
            self.body,
            "%aligned = alloca [{size} x i8], align {align}
             call void @llvm.memcpy.p0.p0.i64(ptr %aligned, ptr %values, i64 {size}, i1 false)"
        );
        "%aligned".to_owned()
    }
}

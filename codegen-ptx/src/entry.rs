//! Defines the PTX entry, whose parameters [`unisycl_abi::launch`] lays down.

use std::fmt::Write;
use std::mem::offset_of;

use unisycl_abi::descriptor::{Passing, Signature};
use unisycl_abi::launch::{Header, MAX_BLOCK_SIZE, MAX_PARAMETER_ALIGN};
use unisycl_llvm::Attributes;
use unisycl_outliner::DeviceModule;

use crate::{Error, link_ir, names};

/// Adds a kernel that finds its thread's item and runs it, and returns the kernel's name.
pub(crate) fn define_entry(device: &DeviceModule<'_>) -> Result<String, Error> {
    let name = names::entry_name(&device.kernel.attributes.name);
    device.entry().add_attribute("alwaysinline");
    let ir = entry_ir(&name, &device.entry().name(), &device.kernel.signature);
    link_ir(device.context, &device.module, &ir)?;
    Ok(name)
}

/// The text of an entry, in the parts that its sections add to.
#[derive(Default)]
struct Entry {
    parameters: String,
    body: String,
}

/// Adds a line of IR. Writing to a `String` cannot fail.
macro_rules! emit {
    ($text:expr, $($format:tt)*) => {
        _ = writeln!($text, $($format)*)
    };
}

fn entry_ir(name: &str, run_item: &str, signature: &Signature) -> String {
    let mut entry = Entry::default();
    entry.find_item(signature.dimensions);
    entry.pass_buffers(signature);
    let values = entry.pass_values(signature);
    let Entry { parameters, body } = entry;
    let (header_size, buffers) = (size_of::<Header>(), signature.buffers().count());
    let (fault, print) = (
        offset_of!(Header, fault_record),
        offset_of!(Header, print_buffer),
    );
    format!(
        r#"
declare void @"{run_item}"(ptr, ptr, ptr, ptr)

define ptx_kernel void @{name}(ptr byval([{header_size} x i8]) align 8 %header {parameters})
    "nvvm.maxntid"="{MAX_BLOCK_SIZE}" {{
  %item = alloca {{ [3 x i64], [3 x i64] }}
  %buffers = alloca [{buffers} x {{ ptr, i64 }}]
  %context = alloca {{ ptr addrspace(1), ptr addrspace(1), [3 x i64] }}
  {body}
  %fault.at = getelementptr i8, ptr %header, i64 {fault}
  %fault = load ptr addrspace(1), ptr %fault.at
  store ptr addrspace(1) %fault, ptr %context
  %print.at = getelementptr i8, ptr %header, i64 {print}
  %print = load ptr addrspace(1), ptr %print.at
  %context.print = getelementptr i8, ptr %context, i64 8
  store ptr addrspace(1) %print, ptr %context.print
  %context.id = getelementptr i8, ptr %context, i64 16
  %id = load [3 x i64], ptr %item
  store [3 x i64] %id, ptr %context.id
  br i1 %inside, label %run, label %done
run:
  call void @"{run_item}"(ptr %item, ptr %buffers, ptr {values}, ptr %context)
  br label %done
done:
  ret void
}}"#
    )
}

impl Entry {
    /// Fills `%item`, and sets `%inside` to whether the item is in the range.
    fn find_item(&mut self, dimensions: usize) {
        let body = &mut self.body;
        emit!(
            body,
            "store [6 x i64] [i64 0, i64 0, i64 0, i64 1, i64 1, i64 1], ptr %item"
        );
        let mut inside = "true".to_owned();
        for (index, axis) in ["x", "y", "z"].into_iter().enumerate().take(dimensions) {
            for register in ["ctaid", "ntid", "tid"] {
                emit!(
                    body,
                    "%{register}.{axis}.32 = call i32 @llvm.nvvm.read.ptx.sreg.{register}.{axis}()"
                );
                emit!(
                    body,
                    "%{register}.{axis} = zext i32 %{register}.{axis}.32 to i64"
                );
            }
            for (field, offset) in [
                ("range", offset_of!(Header, range)),
                ("origin", offset_of!(Header, origin)),
            ] {
                let offset = offset + 8 * index;
                emit!(
                    body,
                    "%{field}.{axis}.at = getelementptr i8, ptr %header, i64 {offset}"
                );
                emit!(body, "%{field}.{axis} = load i64, ptr %{field}.{axis}.at");
            }
            emit!(
                body,
                "%block.{axis} = mul nuw i64 %ctaid.{axis}, %ntid.{axis}
                 %thread.{axis} = add nuw i64 %block.{axis}, %tid.{axis}
                 %id.{axis} = add i64 %origin.{axis}, %thread.{axis}
                 %item.id.{axis} = getelementptr [3 x i64], ptr %item, i64 0, i64 {index}
                 store i64 %id.{axis}, ptr %item.id.{axis}
                 %item.range.{axis} = getelementptr [3 x i64], ptr %item, i64 1, i64 {index}
                 store i64 %range.{axis}, ptr %item.range.{axis}
                 %below.{axis} = icmp ult i64 %id.{axis}, %range.{axis}
                 %inside.{axis} = and i1 {inside}, %below.{axis}"
            );
            inside = format!("%inside.{axis}");
        }
        emit!(body, "%inside = and i1 {inside}, true");
    }

    /// Fills `%buffers`. The borrows at the launch are what make these parameters `noalias`, and
    /// with `readonly` that lets loads use the read-only cache.
    fn pass_buffers(&mut self, signature: &Signature) {
        for (index, buffer) in signature.buffers().enumerate() {
            let access = if buffer.passing == Passing::Read {
                "readonly"
            } else {
                ""
            };
            let align = buffer.align;
            emit!(
                self.parameters,
                ", ptr addrspace(1) noalias {access} align {align} %start.{index}, i64 %len.{index}"
            );
            emit!(
                self.body,
                "%generic.{index} = addrspacecast ptr addrspace(1) %start.{index} to ptr
                 %start.{index}.at = getelementptr {{ ptr, i64 }}, ptr %buffers, i64 {index}, i32 0
                 store ptr %generic.{index}, ptr %start.{index}.at
                 %len.{index}.at = getelementptr {{ ptr, i64 }}, ptr %buffers, i64 {index}, i32 1
                 store i64 %len.{index}, ptr %len.{index}.at"
            );
        }
    }

    /// Returns an aligned pointer to the block of values.
    fn pass_values(&mut self, signature: &Signature) -> String {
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

//! Defines the PTX entry, whose parameters [`unisycl_abi::launch`] lays down.

use std::fmt::Write;
use std::mem::offset_of;

use unisycl_abi::descriptor::{Argument, Passing, Schedule, Signature};
use unisycl_abi::launch::{
    ALLOCATION_ALIGN, Header, MAX_BLOCK_SIZE, MAX_GLOBAL_LEN, MAX_GROUP_SIZE, MAX_PARAMETER_ALIGN,
    RawItem,
};
use unisycl_llvm::{Attributes, Function, ModuleExt};
use unisycl_outliner::{DeviceModule, Kernel};

use crate::mapping::ITEM_OF_THREAD;
use crate::{Error, link_ir, names};

/// Adds a kernel that finds its thread's item and runs it, and returns the kernel's name.
pub(crate) fn define_entry(device: &DeviceModule<'_>) -> Result<String, Error> {
    let name = names::entry_name(&device.kernel.attributes.name);
    device.entry().add_attribute("alwaysinline");
    let ir = entry_ir(&name, &device.entry().name(), &device.kernel);
    link_ir(device.context, &device.module, &ir)?;
    let entry = device
        .module
        .find_function(&name)
        .and_then(Function::first_instruction);
    entry.expect("it has just been defined").set_line_tag(1);
    Ok(name)
}

/// The text of an entry, in the parts that its sections add to.
#[derive(Default)]
struct Entry {
    globals: String,
    parameters: String,
    body: String,
}

/// Adds a line of IR. Writing to a `String` cannot fail.
macro_rules! emit {
    ($text:expr, $($format:tt)*) => {
        _ = writeln!($text, $($format)*)
    };
}

const AXES: [&str; 3] = ["x", "y", "z"];

fn entry_ir(name: &str, run_item: &str, kernel: &Kernel) -> String {
    let signature = &kernel.signature;
    let required = kernel.attributes.group_shape.map(|shape| shape.axes);
    let is_line =
        (signature.schedule, signature.dimensions, required) == (Schedule::Items, 1, None);
    let block_shape = required.or(is_line.then_some([MAX_BLOCK_SIZE.into(), 1, 1]));
    let mut entry = Entry::default();
    entry.find_thread(signature.dimensions, block_shape);
    let inside = match signature.schedule {
        Schedule::Items => entry.find_item(is_line),
        Schedule::Groups => entry.find_group_item(),
    };
    entry.pass_buffers(signature);
    let values = entry.pass_values(signature);
    let bounds = match (block_shape, signature.schedule) {
        (Some([x, y, z]), _) => format!(r#""nvvm.reqntid"="{x},{y},{z}""#),
        (None, Schedule::Items) => format!(r#""nvvm.maxntid"="{MAX_BLOCK_SIZE}""#),
        (None, Schedule::Groups) => format!(r#""nvvm.maxntid"="{MAX_GROUP_SIZE}""#),
    };

    let Entry {
        globals,
        parameters,
        body,
    } = entry;
    let (header_size, item_size) = (size_of::<Header>(), size_of::<RawItem>());
    let buffers = signature.buffers().count();
    let (fault, print) = (
        offset_of!(Header, fault_record),
        offset_of!(Header, print_buffer),
    );
    format!(
        r#"
{globals}
declare void @"{run_item}"(ptr, ptr, ptr, ptr)

define ptx_kernel void @{name}(ptr noalias readonly byval([{header_size} x i8]) align 8 %header {parameters}) {bounds} {{
  %item = alloca [{item_size} x i8], align 8
  %buffers = alloca [{buffers} x {{ ptr, i64 }}]
  %context = alloca {{ ptr addrspace(1), ptr addrspace(1), ptr }}
  {body}
  %fault.at = getelementptr i8, ptr %header, i64 {fault}
  %fault = load ptr addrspace(1), ptr %fault.at
  store ptr addrspace(1) %fault, ptr %context
  %print.at = getelementptr i8, ptr %header, i64 {print}
  %print = load ptr addrspace(1), ptr %print.at
  %context.print = getelementptr i8, ptr %context, i64 8
  store ptr addrspace(1) %print, ptr %context.print
  %context.item = getelementptr i8, ptr %context, i64 16
  store ptr %item, ptr %context.item
  br i1 {inside}, label %run, label %done
run:
  call void @"{run_item}"(ptr %item, ptr %buffers, ptr {values}, ptr %context)
  br label %done
done:
  ret void
}}"#
    )
}

impl Entry {
    /// For each axis, defines the special registers as 32-bit values, and `%range` and `%origin`. They are
    /// constants along an axis that the range lacks.
    fn find_thread(&mut self, dimensions: usize, block_shape: Option<[u64; 3]>) {
        for (index, axis) in AXES.into_iter().enumerate() {
            let exists = index < dimensions;
            let len = block_shape
                .map(|shape| shape[index])
                .or((!exists).then_some(1));
            let constants = [
                ("tid", (len == Some(1)).then_some(0)),
                ("ntid", len),
                ("ctaid", (!exists).then_some(0)),
                ("nctaid", (!exists).then_some(1)),
            ];
            for (register, constant) in constants {
                let value = match constant {
                    Some(constant) => format!("add i32 {constant}, 0"),
                    None => {
                        let range = match (register, len) {
                            ("tid", Some(len)) => format!("range(i32 0, {len})"),
                            _ => String::new(),
                        };
                        format!("call {range} i32 @llvm.nvvm.read.ptx.sreg.{register}.{axis}()")
                    }
                };
                emit!(self.body, "%{register}.{axis} = {value}");
            }
            let fields = [
                ("range", offset_of!(Header, range), 1),
                ("origin", offset_of!(Header, origin), 0),
            ];
            for (field, offset, absent) in fields {
                let offset = offset + 8 * index;
                if exists {
                    emit!(
                        self.body,
                        "%{field}.{axis}.at = getelementptr i8, ptr %header, i64 {offset}
                         %{field}.{axis} = load i64, ptr %{field}.{axis}.at"
                    );
                } else {
                    emit!(self.body, "%{field}.{axis} = add i64 {absent}, 0");
                }
            }
        }
        self.set_axes(offset_of!(RawItem, range), "range");
    }

    /// Sets the item's id, and returns whether it is in the range.
    fn find_item(&mut self, is_line: bool) -> String {
        emit!(
            self.globals,
            "declare i64 @{ITEM_OF_THREAD}(i64) memory(none) nounwind willreturn speculatable"
        );
        let mut inside = "true".to_owned();
        for axis in AXES {
            for register in ["ctaid", "ntid", "tid"] {
                emit!(
                    self.body,
                    "%{register}.wide.{axis} = zext i32 %{register}.{axis} to i64"
                );
            }
            // A grid starts at a whole block, whose size is a power of two on a line.
            let join = if is_line { "or disjoint" } else { "add" };
            let id = match axis {
                "x" if is_line => format!("call i64 @{ITEM_OF_THREAD}(i64 %index.x)"),
                _ => format!("add i64 %index.{axis}, 0"),
            };
            emit!(
                self.body,
                "%block.{axis} = mul nuw i64 %ctaid.wide.{axis}, %ntid.wide.{axis}
                 %first.{axis} = add i64 %origin.{axis}, %block.{axis}
                 %index.{axis} = {join} i64 %first.{axis}, %tid.wide.{axis}
                 %id.{axis} = {id}
                 %below.{axis} = icmp ult i64 %id.{axis}, %range.{axis}
                 %inside.{axis} = and i1 {inside}, %below.{axis}"
            );
            inside = format!("%inside.{axis}");
        }
        self.set_axes(offset_of!(RawItem, id), "id");
        inside
    }

    /// The same for an item of a work-group, whose id the runtime's limit keeps within 31 bits.
    fn find_group_item(&mut self) -> String {
        const _: () = assert!(MAX_GLOBAL_LEN == i32::MAX as usize);
        for axis in AXES {
            emit!(
                self.body,
                "%block.{axis} = mul nuw nsw i32 %ctaid.{axis}, %ntid.{axis}
                 %thread.{axis} = add nuw nsw i32 %block.{axis}, %tid.{axis}"
            );
        }
        let fields = [
            ("thread", offset_of!(RawItem, id)),
            ("tid", offset_of!(RawItem, local_id)),
            ("ctaid", offset_of!(RawItem, group)),
            ("ntid", offset_of!(RawItem, groups.shape)),
            ("nctaid", offset_of!(RawItem, groups.count)),
        ];
        for (value, offset) in fields {
            for axis in AXES {
                emit!(
                    self.body,
                    "%{value}.wide.{axis} = zext nneg i32 %{value}.{axis} to i64"
                );
            }
            self.set_axes(offset, &format!("{value}.wide"));
        }
        "true".to_owned()
    }

    /// Stores `%{value}.x`, `.y` and `.z` in the item's field at `offset`.
    fn set_axes(&mut self, offset: usize, value: &str) {
        for (offset, axis) in (offset..).step_by(8).zip(AXES) {
            emit!(
                self.body,
                "%item.{offset} = getelementptr i8, ptr %item, i64 {offset}
                 store i64 %{value}.{axis}, ptr %item.{offset}"
            );
        }
    }

    /// Fills `%buffers`.
    fn pass_buffers(&mut self, signature: &Signature) {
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

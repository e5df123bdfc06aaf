//! The part of an entry that finds its thread's item.

use std::fmt::Write;
use std::mem::offset_of;

use unisycl_abi::launch::{Header, MAX_GLOBAL_LEN, RawItem};

use super::{Entry, emit};
use crate::mapping::ITEM_OF_THREAD;

const AXES: [&str; 3] = ["x", "y", "z"];

impl Entry {
    /// For each axis, defines the special registers as 32-bit values, and `%range` and `%origin`. They are
    /// constants along an axis that the range lacks.
    pub(super) fn find_thread(&mut self, dimensions: usize, block_shape: Option<[u64; 3]>) {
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
    pub(super) fn find_item(&mut self, is_line: bool) -> String {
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
    pub(super) fn find_group_item(&mut self) -> String {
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
}

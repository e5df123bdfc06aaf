//! The pieces of IR that the loops are made of.

use std::mem::offset_of;

use unisycl_abi::launch::RawBuffer;
use unisycl_abi::native::Task;

use crate::emit;
use crate::item::Item;

/// A larger block of values is read where it is.
const MAX_COPIED_VALUES: u64 = 256;

pub(super) struct Callee {
    pub(super) name: String,
    pub(super) lanes: u32,
}

pub(super) struct Writer<'a, 'ctx> {
    pub(super) item: &'a Item<'ctx>,
    pub(super) declarations: String,
    pub(super) body: String,
}

impl Writer<'_, '_> {
    fn load(&mut self, name: &str, ty: &str, from: &str, offset: usize) {
        emit!(
            self.body,
            "%{name}.at = getelementptr i8, ptr %{from}, i64 {offset}
             %{name} = load {ty}, ptr %{name}.at"
        );
    }

    pub(super) fn load_task(&mut self, saved_size: u64) {
        emit!(
            self.body,
            "%saved = alloca [{saved_size} x i8], align 8
             %saving = alloca [{saved_size} x i8], align 8"
        );
        let axes = [
            ("first", offset_of!(Task, first)),
            ("range", offset_of!(Task, range)),
            ("shape", offset_of!(Task, groups.shape)),
            ("count", offset_of!(Task, groups.count)),
        ];
        for (name, offset) in axes {
            for axis in 0..3 {
                self.load(&format!("{name}.{axis}"), "i64", "task", offset + 8 * axis);
            }
        }
        self.load("end", "i64", "task", offset_of!(Task, end));
        self.load("frame", "ptr", "task", offset_of!(Task, frame));
        self.load_values();
        self.load("buffers", "ptr", "task", offset_of!(Task, buffers));
        for index in 0..self.item.signature.buffers().count() {
            let start = index * size_of::<RawBuffer>();
            let len = start + offset_of!(RawBuffer, len);
            self.load(&format!("start.{index}"), "ptr", "buffers", start);
            self.load(&format!("len.{index}"), "i64", "buffers", len);
        }
    }

    /// Nothing can write a copy, so the optimiser reads a value once for all the items.
    fn load_values(&mut self) {
        let signature = &self.item.signature;
        let (size, align) = (signature.values_size, signature.values_align);
        if size > MAX_COPIED_VALUES || align > MAX_COPIED_VALUES {
            return self.load("values", "ptr", "task", offset_of!(Task, values));
        }
        self.load("given", "ptr", "task", offset_of!(Task, values));
        emit!(
            self.body,
            "%values = alloca [{size} x i8], align {align}
             call void @llvm.memcpy.p0.p0.i64(ptr %values, ptr %given, i64 {size}, i1 false)"
        );
    }

    /// Defines `%x.mask`, with a bit for each lane that has one of the `left` items.
    pub(super) fn mask(&mut self, x: &str, left: &str, lanes: u32) {
        emit!(
            self.body,
            "%{x}.active = call i64 @llvm.umin.i64(i64 {left}, i64 {lanes})
             %{x}.above = shl i64 -1, %{x}.active
             %{x}.bits = xor i64 %{x}.above, -1
             %{x}.mask = trunc i64 %{x}.bits to i{lanes}"
        );
    }

    /// Calls a region for the item at `index`, and for the others in `%x.mask`.
    pub(super) fn call(&mut self, region: &Callee, x: &str, index: [&str; 3]) {
        let Callee { name, lanes } = region;
        let group = if self.item.has_groups() {
            "%group"
        } else {
            "0"
        };
        let (mut types, mut arguments) = (Vec::new(), Vec::new());
        for (ty, name) in self.item.parameters() {
            let ty = ty
                .split(' ')
                .next()
                .expect("it starts with a type")
                .to_owned();
            let argument = match name.split_once('.') {
                Some(("%index", axis)) => {
                    index[usize::from(axis == "1") + 2 * usize::from(axis == "2")].to_owned()
                }
                Some(("%group", "0")) => group.to_owned(),
                Some(("%group", axis)) => format!("%first.{axis}"),
                _ => name,
            };
            arguments.push(format!("{ty} {argument}"));
            types.push(ty);
        }
        if *lanes > 1 {
            types.push(format!("i{lanes}"));
            arguments.push(format!("i{lanes} %{x}.mask"));
        }
        emit!(
            self.declarations,
            "declare void @{name}({})",
            types.join(", ")
        );
        emit!(self.body, "call void @{name}({})", arguments.join(", "));
    }

    /// A loop in which `%name` goes from `first` to below `end`, which is greater.
    pub(super) fn count(
        &mut self,
        name: &str,
        first: &str,
        end: &str,
        step: u32,
        body: impl FnOnce(&mut Self),
    ) {
        emit!(
            self.body,
            "br label %{name}.before
             {name}.before:
             br label %{name}.loop
             {name}.loop:
             %{name} = phi i64 [{first}, %{name}.before], [%{name}.next, %{name}.latch]
             %{name}.left = sub nuw i64 {end}, %{name}"
        );
        body(self);
        emit!(
            self.body,
            "br label %{name}.latch
             {name}.latch:
             %{name}.next = add nuw i64 %{name}, {step}
             %{name}.more = icmp ugt i64 %{name}.left, {step}
             br i1 %{name}.more, label %{name}.loop, label %{name}.after
             {name}.after:"
        );
    }
}

//! Defines the function that runs a task: the loops over groups, over regions and over items.

use std::mem::offset_of;

use unisycl_abi::launch::RawBuffer;
use unisycl_abi::native::Task;
use unisycl_llvm::{Attributes, Context, Linkage, Module, ModuleExt};

use crate::barriers::Regions;
use crate::item::Item;
use crate::vectorize::vector_name;
use crate::{Error, emit, link_ir};

/// `void (ptr task)`
pub(crate) const RUN: &str = "unisycl.cpu.run";

/// Adds [`RUN`], which runs each region for as many items at once as `lanes` says.
pub(crate) fn define_loops<'ctx>(
    context: &'ctx Context,
    module: &Module<'ctx>,
    item: &Item<'ctx>,
    regions: &Regions<'ctx>,
    lanes: &[u32],
) -> Result<(), Error> {
    let mut writer = Writer {
        item,
        declarations: String::new(),
        body: String::new(),
    };
    let callees: Vec<_> = (regions.functions.iter().zip(lanes))
        .map(|(region, &lanes)| Callee {
            name: if lanes > 1 {
                vector_name(*region)
            } else {
                region.name()
            },
            lanes,
        })
        .collect();
    writer.load_task(regions.saved_size);
    if item.has_groups() {
        writer.each_group(&callees, regions.saved_size);
    } else {
        writer.each_item(0, &callees[0]);
    }
    let Writer {
        declarations, body, ..
    } = writer;
    let ir = format!("{declarations} define void @{RUN}(ptr %task) {{ {body} ret void }}");
    link_ir(context, module, &ir)?;

    for function in module
        .definitions()
        .into_iter()
        .filter(|it| it.name() != RUN)
    {
        function.set_linkage(Linkage::Internal);
        if callees.iter().any(|it| it.name == function.name()) {
            function.add_attribute("alwaysinline");
        }
    }
    Ok(())
}

struct Callee {
    name: String,
    lanes: u32,
}

struct Writer<'a, 'ctx> {
    item: &'a Item<'ctx>,
    declarations: String,
    body: String,
}

impl Writer<'_, '_> {
    fn load(&mut self, name: &str, ty: &str, from: &str, offset: usize) {
        emit!(
            self.body,
            "%{name}.at = getelementptr i8, ptr %{from}, i64 {offset}
             %{name} = load {ty}, ptr %{name}.at"
        );
    }

    fn load_task(&mut self, saved_size: u64) {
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
        self.load("values", "ptr", "task", offset_of!(Task, values));
        self.load("buffers", "ptr", "task", offset_of!(Task, buffers));
        for index in 0..self.item.signature.buffers().count() {
            let start = index * size_of::<RawBuffer>();
            let len = start + offset_of!(RawBuffer, len);
            self.load(&format!("start.{index}"), "ptr", "buffers", start);
            self.load(&format!("len.{index}"), "i64", "buffers", len);
        }
    }

    fn each_group(&mut self, regions: &[Callee], saved_size: u64) {
        let cases: String = (1..regions.len())
            .map(|number| format!("i32 {number}, label %region.{number} "))
            .collect();
        let site = offset_of!(Task, fault.site);
        self.count("group", "%first.0", "%end", 1, |writer| {
            emit!(writer.body, "br label %region.0");
            for (number, region) in regions.iter().enumerate() {
                emit!(writer.body, "region.{number}: store i32 0, ptr %saving");
                writer.each_item(number, region);
                // The later items of this region must not see what the earlier ones save.
                emit!(
                    writer.body,
                    "call void @llvm.memcpy.p0.p0.i64(ptr %saved, ptr %saving, i64 {saved_size}, i1 false)
                     %site.{number}.at = getelementptr i8, ptr %task, i64 {site}
                     %site.{number} = load i32, ptr %site.{number}.at
                     %is_well.{number} = icmp eq i32 %site.{number}, 0
                     br i1 %is_well.{number}, label %barrier.{number}, label %panicked
                     barrier.{number}:
                     %next.{number} = load i32, ptr %saved
                     switch i32 %next.{number}, label %ended [{cases}]"
                );
            }
            emit!(writer.body, "panicked: ret void ended:");
        });
    }

    /// Runs a region for the items of the group, or for those of the task if there are no groups.
    fn each_item(&mut self, number: usize, region: &Callee) {
        let shape = self.item.shape;
        let len = |axis: usize| shape[axis].map_or(format!("%shape.{axis}"), |it| it.to_string());
        let [x, y, z] = [0, 1, 2].map(|axis| format!("index.{axis}.{number}"));
        if !self.item.has_groups() {
            let index = [format!("%{x}"), "%first.1".into(), "%first.2".into()];
            return self.row(&x, "%first.0", "%end", region, &index);
        }
        let index = [&x, &y, &z].map(|it| format!("%{it}"));
        self.count(&z, "0", &len(2), 1, |writer| {
            writer.count(&y, "0", &len(1), 1, |writer| {
                writer.row(&x, "0", &len(0), region, &index)
            });
        });
    }

    fn row(&mut self, x: &str, first: &str, end: &str, region: &Callee, index: &[String; 3]) {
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
                    index[usize::from(axis == "1") + 2 * usize::from(axis == "2")].clone()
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
        self.count(x, first, end, *lanes, |writer| {
            if *lanes > 1 {
                emit!(
                    writer.body,
                    "%{x}.active = call i64 @llvm.umin.i64(i64 %{x}.left, i64 {lanes})
                     %{x}.above = shl i64 -1, %{x}.active
                     %{x}.bits = xor i64 %{x}.above, -1
                     %{x}.mask = trunc i64 %{x}.bits to i{lanes}"
                );
            }
            emit!(writer.body, "call void @{name}({})", arguments.join(", "));
        });
    }

    /// A loop in which `%name` goes from `first` to below `end`, which is greater.
    fn count(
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

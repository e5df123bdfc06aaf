//! Defines the function that runs a task: the loops over groups, over regions and over items.

mod writer;

use std::mem::offset_of;

use unisycl_abi::native::Task;
use unisycl_llvm::{Attributes, Context, Linkage, Module, ModuleExt};

use self::writer::{Callee, Writer};
use crate::barriers::Regions;
use crate::item::Item;
use crate::vectorize::{Form, vector_name};
use crate::{Error, emit, link_ir};

/// `void (ptr task)`
pub(crate) const RUN: &str = "unisycl.cpu.run";

/// The groups whose rows run as one. A few such rows still fit the cache, for a stencil to read again.
const STRIP: u32 = 128;

/// Adds [`RUN`], which runs each region in its form.
pub(crate) fn define_loops<'ctx>(
    context: &'ctx Context,
    module: &Module<'ctx>,
    item: &Item<'ctx>,
    regions: &Regions<'ctx>,
    forms: &[Form],
) -> Result<(), Error> {
    let mut writer = Writer {
        item,
        declarations: String::new(),
        body: String::new(),
    };
    let callees: Vec<_> = (regions.functions.iter().zip(forms))
        .map(|(region, &Form { lanes, .. })| Callee {
            name: if lanes > 1 {
                vector_name(*region)
            } else {
                region.name()
            },
            lanes,
        })
        .collect();
    writer.load_task(regions.saved_size);
    match forms {
        _ if !item.has_groups() => writer.each_item_of_task(&callees[0]),
        [only] if only.streams => writer.each_strip(&callees[0]),
        _ => writer.each_group(&callees, regions.saved_size),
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

impl Writer<'_, '_> {
    /// Runs a kernel without groups. Its full vectors go first, so that no inner loop computes a mask.
    fn each_item_of_task(&mut self, region: &Callee) {
        let (index, lanes) = (["%x", "%first.1", "%first.2"], region.lanes);
        if lanes == 1 {
            return self.count("x", "%first.0", "%end", 1, |it| it.call(region, "x", index));
        }
        emit!(
            self.body,
            "br label %parts
             parts:
             br label %part
             part:
             %part.first = phi i64 [%first.0, %parts], [%part.end, %x.after]
             %part.left = sub nuw i64 %end, %part.first
             %part.full = and i64 %part.left, -{lanes}
             %part.is_tail = icmp eq i64 %part.full, 0
             %part.len = select i1 %part.is_tail, i64 %part.left, i64 %part.full
             %part.end = add nuw i64 %part.first, %part.len"
        );
        self.mask("x", "%part.left", lanes);
        self.count("x", "%part.first", "%part.end", lanes, |writer| {
            writer.call(region, "x", index);
        });
        emit!(
            self.body,
            "%part.more = icmp ne i64 %part.end, %end
             br i1 %part.more, label %part, label %done
             done:"
        );
    }

    /// Runs the same row of neighbouring groups before the next row of any. A group's rows are short and
    /// far apart, which the processor's prefetcher cannot follow.
    fn each_strip(&mut self, region: &Callee) {
        self.count("strip", "%first.0", "%end", STRIP, |writer| {
            emit!(
                writer.body,
                "%strip.len = call i64 @llvm.umin.i64(i64 %strip.left, i64 {STRIP})
                 %strip.end = add nuw i64 %strip, %strip.len"
            );
            writer.each_row(0, |writer| writer.row_of_strip(region));
        });
    }

    fn row_of_strip(&mut self, region: &Callee) {
        if !self.item.fills(region.lanes) {
            return self.count("group", "%strip", "%strip.end", 1, |it| it.row(0, region));
        }
        // One loop does, and the optimiser sees that its counter is the global id.
        let len = self.group_len(0);
        emit!(
            self.body,
            "%id.first = mul nuw i64 %strip, {len}
             %id.end = mul nuw i64 %strip.end, {len}"
        );
        self.mask("x", "-1", region.lanes);
        self.count("id", "%id.first", "%id.end", region.lanes, |writer| {
            emit!(
                writer.body,
                "%group = udiv i64 %id, {len}
                 %x = urem i64 %id, {len}"
            );
            writer.call(region, "x", ["%x", "%y.0", "%z.0"]);
        });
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
                writer.each_row(number, |it| it.row(number, region));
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

    fn group_len(&self, axis: usize) -> String {
        self.item.shape[axis].map_or(format!("%shape.{axis}"), |it| it.to_string())
    }

    /// The loops over the two slower axes of a group, for the region with this number.
    fn each_row(&mut self, number: usize, body: impl FnOnce(&mut Self)) {
        let (height, depth) = (self.group_len(1), self.group_len(2));
        self.count(&format!("z.{number}"), "0", &depth, 1, |writer| {
            writer.count(&format!("y.{number}"), "0", &height, 1, body);
        });
    }

    fn row(&mut self, number: usize, region: &Callee) {
        let x = format!("x.{number}");
        let index = ["x", "y", "z"].map(|axis| format!("%{axis}.{number}"));
        self.count(&x, "0", &self.group_len(0), region.lanes, |writer| {
            if region.lanes > 1 {
                writer.mask(&x, &format!("%{x}.left"), region.lanes);
            }
            writer.call(region, &x, index.each_ref().map(String::as_str));
        });
    }
}

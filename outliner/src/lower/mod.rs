//! Turns an extracted kernel into a module that any back end can take.

mod context;
mod floats;
mod host;
mod library;
mod message;
mod panics;
mod shared;

use serde::{Deserialize, Serialize};
use unisycl_abi::image::{FaultSite, Position};
use unisycl_abi::launch::MAX_COLLECTIVE_BYTES;
use unisycl_llvm::{Context, Function, Module, ModuleExt, load, without_local_names};

pub(crate) use self::library::library_provides;
pub(crate) use self::panics::{PanicKind, replace_with_panic};
pub(crate) use self::shared::replace_shared_access;
use crate::extract::ENTRY;
use crate::{Error, Extracted, Kernel};

/// The functions that a [`DeviceModule`] leaves for the back end to define.
///
/// A `context` is the pointer that the back end passed to the entry. A fault is that of the item that
/// the entry's `RawItem` names at the time.
pub mod device_intrinsic {
    pub(crate) const PREFIX: &str = "unisycl.";

    /// `void (i32 site, i64, i64, i64, i64, ptr context)`: records a panic and ends the item.
    pub const FAULT: &str = "unisycl.fault";
    /// `ptr (ptr context)`: the launch's print buffer.
    pub const PRINT_BUFFER: &str = "unisycl.print_buffer";
    /// `i1 ()`: whether this back end makes PTX.
    pub const IS_PTX: &str = "unisycl.is_ptx";
    /// `void (ptr constant, ptr slots, ptr location)`: see [`unisycl_abi::intrinsic::Intrinsic::InlinePtx`].
    pub const INLINE_PTX: &str = "unisycl.inline_ptx";
    /// `void ()`: waits for the work-group's items that have not ended, and orders their memory.
    pub const BARRIER: &str = "unisycl.barrier";
    /// `void ()`: the same for the sub-group.
    pub const SUB_GROUP_BARRIER: &str = "unisycl.sub_group_barrier";
    /// `i32 ()`: the size of a full sub-group, a power of two of at most 32. A sub-group is that many
    /// items with consecutive local linear ids.
    pub const SUB_GROUP_SIZE: &str = "unisycl.sub_group_size";
    /// `i32 (i32 value, i32 lane)`: that lane's `value`, or any defined value if there is no such lane.
    pub const SHUFFLE: &str = "unisycl.shuffle";
    /// `i32 (i1)`: a bit for each lane that passes true.
    pub const BALLOT: &str = "unisycl.ballot";
    /// `ptr (i64)`: local memory, the same for every call, with room for one element of
    /// [`scratch_element_size`](super::DeviceModule::scratch_element_size) for each sub-group. It is
    /// aligned for any Rust type of that size.
    pub const SCRATCH: &str = "unisycl.scratch";
    /// `i16 (float)`
    pub const F32_TO_F16: &str = "unisycl.f32_to_f16";
    /// `float (i16)`
    pub const F16_TO_F32: &str = "unisycl.f16_to_f32";
    /// `i16 (float)`
    pub const F32_TO_BF16: &str = "unisycl.f32_to_bf16";
}

/// One kernel's code, free of the host: it has no unwinding, no indirect calls, no recursion and no
/// mutable globals, and it calls only LLVM's portable intrinsics, [`device_intrinsic`]s and what
/// [`link_library`](Self::link_library) provides.
pub struct DeviceModule<'ctx> {
    /// The kernel.
    pub kernel: Kernel,
    /// The panics that it can report.
    pub fault_sites: Vec<FaultSite>,
    /// What the [tags](unisycl_llvm::Instruction::line_tag) on its instructions stand for, from tag 1,
    /// which is the kernel itself.
    pub lines: Vec<Position>,
    /// The context of the module.
    pub context: &'ctx Context,
    /// The code.
    pub module: Module<'ctx>,
}

/// The parts of a [`DeviceModule`] that lowering makes, outside any context.
#[derive(Clone, Serialize, Deserialize)]
pub struct Lowered {
    /// The panics that the kernel can report.
    pub fault_sites: Vec<FaultSite>,
    /// Whether it can print.
    pub prints: bool,
    /// See [`DeviceModule::scratch_element_size`].
    pub scratch_element_size: u64,
    /// The code. It stays the same when the kernel only moves in its file.
    #[serde(with = "serde_bytes")]
    pub bitcode: Vec<u8>,
}

impl Lowered {
    /// Lowers what every back end would lower alike.
    pub fn new(extracted: &Extracted) -> Result<Self, Error> {
        let (context, attributes) = (&Context::create(), &extracted.kernel.attributes);
        without_local_names(context, || {
            let module = load(context, &extracted.bitcode)?;
            host::remove_host_attributes(&module);
            let fault_sites = panics::lower_panics(context, &module, &attributes.position);
            host::number_function_addresses(context, &module);
            context::pass_context(context, &module);
            floats::relax_floats(&module, attributes.float_mode);
            Ok(Self {
                fault_sites,
                prints: module.find(device_intrinsic::PRINT_BUFFER).is_some(),
                scratch_element_size: scratch_element_size(&module),
                bitcode: module.bitcode(),
            })
        })
    }
}

impl<'ctx> DeviceModule<'ctx> {
    /// Loads what lowering made of `extracted`.
    pub fn load(
        context: &'ctx Context,
        extracted: &Extracted,
        lowered: &Lowered,
    ) -> Result<Self, Error> {
        Ok(Self {
            kernel: extracted.kernel.clone(),
            fault_sites: lowered.fault_sites.clone(),
            lines: extracted.lines.clone(),
            context,
            module: load(context, &lowered.bitcode)?,
        })
    }

    /// The function `void (ptr item, ptr buffers, ptr values, ptr context)` that runs one item. The
    /// first three are those of [`unisycl_abi::descriptor::Entry`].
    pub fn entry(&self) -> Function<'ctx> {
        (self.module.find_function(ENTRY)).expect("the entry is exported")
    }

    /// The size of the largest value that a group algorithm carries, or 0 if there is none.
    pub fn scratch_element_size(&self) -> u64 {
        scratch_element_size(&self.module)
    }

    /// Replaces the operations that the device library provides with its code. A back end first
    /// replaces those that it has better code for.
    pub fn link_library(&self) -> Result<(), Error> {
        library::link_library(self.context, &self.module)
    }

    /// A copy, for compiling the kernel for another target.
    pub fn duplicate(&self) -> Self {
        Self {
            kernel: self.kernel.clone(),
            fault_sites: self.fault_sites.clone(),
            lines: self.lines.clone(),
            context: self.context,
            module: self.module.duplicate(),
        }
    }
}

fn scratch_element_size(module: &Module<'_>) -> u64 {
    let scratch = module.find_function(device_intrinsic::SCRATCH);
    (scratch.into_iter().flat_map(Function::callers))
        .map(|call| {
            call.operand(0)
                .as_integer()
                .unwrap_or(MAX_COLLECTIVE_BYTES as u64)
        })
        .max()
        .unwrap_or(0)
}

//! Defines the intrinsics that a device module leaves to its back end.

use std::mem::offset_of;

use unisycl_abi::launch::{FaultRecord, RawBuffer, RawItem};
use unisycl_llvm::{Context, Module};

use crate::{Error, link_ir};

// The layouts that `intrinsics.ll` and the entry spell out.
const _: () = assert!(
    offset_of!(FaultRecord, id) == 8
        && offset_of!(FaultRecord, values) == 32
        && size_of::<FaultRecord>() == 64
        && offset_of!(RawItem, range) == 24
        && offset_of!(RawBuffer, len) == 8
);

/// Links in those of `intrinsics.ll` that the module calls.
pub(crate) fn define_intrinsics<'ctx>(
    context: &'ctx Context,
    module: &Module<'ctx>,
) -> Result<(), Error> {
    link_ir(context, module, include_str!("intrinsics.ll"))
}

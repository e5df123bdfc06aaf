//! Compiles unisycl device modules to PTX. This crate is not public API.

mod approximate;
mod atomics;
mod collectives;
mod copies;
mod entry;
mod guard;
mod inline_ptx;
mod intrinsics;
mod limits;
mod memory;
mod names;
mod parameters;
mod progress;
mod races;
mod signs;
mod statics;
mod target;

use unisycl_abi::image::Ptx;
use unisycl_llvm::{Context, Module, ModuleExt, parse_ir};
use unisycl_outliner::DeviceModule;

use self::target::Target;

/// Why a kernel has no PTX. Each message continues "kernel `name`".
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The kernel's parameters do not fit.
    #[error(
        "takes {bytes} bytes of captures and arguments\n\
         a GPU takes at most {limit} bytes with a launch\n\
         help: put the large values in a `Buffer`"
    )]
    ParametersTooLarge {
        /// What the kernel takes.
        bytes: u64,
        /// What the device allows.
        limit: u64,
    },
    /// The kernel's local variables do not fit.
    #[error(
        "needs {bytes} bytes of stack\n\
         a GPU thread has at most {limit} bytes\n\
         help: put the large arrays in a `Buffer`, or make them `static` if they are constant"
    )]
    StackTooLarge {
        /// What the kernel needs.
        bytes: u64,
        /// What the device allows.
        limit: u64,
    },
    /// The compiler is at fault.
    #[error(
        "could not be compiled to PTX\n{0}\n\
         help: this is a bug in unisycl; please report it with the kernel's source"
    )]
    Internal(String),
}

impl Error {
    fn internal(cause: impl ToString) -> Self {
        Self::Internal(cause.to_string().trim_end().to_owned())
    }
}

/// Compiles a kernel for the oldest architecture, and for a newer one if that has better
/// instructions for it.
pub fn compile(device: &DeviceModule<'_>) -> Result<Vec<Ptx>, Error> {
    limits::check_parameters(&device.kernel.signature)?;
    (Target::all_for(device).into_iter())
        .map(|sm| compile_for(device.duplicate(), &Target::new(sm)?))
        .collect()
}

/// The limits that a kernel exceeds. It may be one that breaks other rules, and so cannot be compiled.
pub fn exceeded_limits(device: &DeviceModule<'_>) -> Vec<Error> {
    let check_stack = || {
        optimize(device, &Target::new(Target::all_for(device)[0])?)?;
        limits::check_stack(&device.module)
    };
    let results = [
        limits::check_parameters(&device.kernel.signature),
        check_stack(),
    ];
    (results.into_iter().filter_map(Result::err))
        .filter(|error| !matches!(error, Error::Internal(_)))
        .collect()
}

/// Returns the name of the entry.
fn optimize(device: &DeviceModule<'_>, target: &Target) -> Result<String, Error> {
    let (context, module) = (device.context, &device.module);
    target.adopt(module);
    approximate::approximate_functions(device);
    device.link_library().map_err(Error::internal)?;
    inline_ptx::lower_inline_ptx(context, module)?;
    atomics::lower_atomics(context, module)?;
    intrinsics::define_intrinsics(device)?;
    let entry = entry::define_entry(device)?;
    target.optimize(module, &entry)?;
    Ok(entry)
}

fn compile_for(device: DeviceModule<'_>, target: &Target) -> Result<Ptx, Error> {
    let (context, module) = (device.context, &device.module);
    let entry = optimize(&device, target)?;
    limits::check_stack(module)?;
    copies::widen_copies(context, module)?;
    collectives::guard_collectives(context, module, &entry)?;
    target.merge_accesses(module)?;
    races::pin_racy_loads(module);
    progress::keep_idle_loops(context, module);
    signs::use_integer_signs(context, module);
    parameters::hide_parameter_loads(module, &entry);
    names::name_globals(module, &entry)?;
    let forward_declarations = statics::break_cycles(module);
    let text = statics::mend_offsets(&forward_declarations.resolve(target.emit(module)?));
    Ok(Ptx {
        sm: target.sm,
        entry,
        text,
    })
}

/// Adds definitions that are written as IR.
fn link_ir<'ctx>(context: &'ctx Context, module: &Module<'ctx>, ir: &str) -> Result<(), Error> {
    let definitions = parse_ir(context, ir).map_err(Error::internal)?;
    module.absorb(definitions).map_err(Error::internal)
}

//! Takes `1.0 / x` off the divider in AVX-512, with the same bits.
//!
//! Intel's divider needs 11 cycles for a vector, and square roots queue for it too. Two of Newton's steps
//! refine the processor's 14-bit estimate on the multipliers instead. The first leaves less than one ULP of
//! error, and from there the second rounds correctly (Markstein, 1990), unless the significand is all ones
//! or the result is not normal. A vector with such a lane is divided after all.
//!
//! On AMD's Zen 5 the divider is the faster way, so the runtime chooses between both forms.

use unisycl_llvm::{Builder, Context, Instruction, Linkage, Module, ModuleExt, Opcode, Type};

use crate::{Error, link_ir};

const NAME: &str = "unisycl.cpu.reciprocal";

const DEFINITION: &str = "
define <16 x float> @unisycl.cpu.reciprocal(<16 x float> %given) alwaysinline {
  ; A lane outside the mask may be poison, and there is a branch below.
  %x = freeze <16 x float> %given
  %minus = fneg <16 x float> %x
  %r0 = call <16 x float> @llvm.x86.avx512.rcp14.ps.512(<16 x float> %x, <16 x float> poison, i16 -1)
  %e0 = call <16 x float> @llvm.fma(<16 x float> %minus, <16 x float> %r0, <16 x float> splat (float 1.0))
  %r1 = call <16 x float> @llvm.fma(<16 x float> %r0, <16 x float> %e0, <16 x float> %r0)
  %e1 = call <16 x float> @llvm.fma(<16 x float> %minus, <16 x float> %r1, <16 x float> splat (float 1.0))
  %r2 = call <16 x float> @llvm.fma(<16 x float> %r1, <16 x float> %e1, <16 x float> %r1)

  %bits = bitcast <16 x float> %x to <16 x i32>
  %inverted = xor <16 x i32> %bits, splat (i32 -1)
  %zeros = and <16 x i32> %inverted, splat (i32 u0x7fffff)
  %is_all_ones = icmp eq <16 x i32> %zeros, zeroinitializer
  ; NaN, zero, infinite or subnormal
  %is_abnormal = call <16 x i1> @llvm.x86.avx512.fpclass.ps.512(<16 x float> %r0, i32 u0xbf)
  %is_hard = or <16 x i1> %is_all_ones, %is_abnormal
  %hard = bitcast <16 x i1> %is_hard to i16
  %is_easy = icmp eq i16 %hard, 0
  br i1 %is_easy, label %refined, label %divided, !prof !{!\"branch_weights\", i32 1000, i32 1}
refined:
  ret <16 x float> %r2
divided:
  %quotient = fdiv <16 x float> splat (float 1.0), %x
  ret <16 x float> %quotient
}";

/// A copy of the module that spares the divider, if it has any reciprocals.
pub(crate) fn with_refined_estimates<'ctx>(
    context: &'ctx Context,
    module: &Module<'ctx>,
    lanes: u32,
) -> Result<Option<Module<'ctx>>, Error> {
    let one = Type::f32(context).vector(lanes).real(1.0);
    let reciprocals = |module: &Module<'ctx>| -> Vec<Instruction<'ctx>> {
        (module.definitions().into_iter())
            .flat_map(|it| it.instructions())
            .filter(|it| it.opcode() == Opcode::LLVMFDiv && it.operand(0) == one)
            .collect()
    };
    if lanes < 16 || reciprocals(module).is_empty() {
        return Ok(None);
    }
    let module = module.duplicate();
    // The routine has one of its own.
    let divisions = reciprocals(&module);
    link_ir(context, &module, DEFINITION)?;
    let routine = module.find_function(NAME).expect("it was just linked");
    routine.set_linkage(Linkage::Internal);
    for division in divisions {
        let builder = Builder::before(division);
        let refine = |first| {
            let part = builder.pick_lanes(division.operand(1), first..first + 16);
            builder.call(routine, &[part]).value()
        };
        division.replace(match lanes {
            16 => refine(0),
            32 => builder.concatenate(refine(0), refine(16)),
            _ => unreachable!("no plan has {lanes} lanes"),
        });
    }
    module.simplify(c"always-inline");
    Ok(Some(module))
}

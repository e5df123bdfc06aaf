//! Calls, control flow and module-level variables, written as LLVM writes them.

use crate::isolation::isolated;
use crate::support::*;
use crate::template::{kernel, module, results};

#[test]
fn calls_pass_aggregates_and_recurse() {
    enter(0);
    // Gives n! and the sum of 1 to n, keeping n in local memory across the call.
    let function = "
        .func (.param .align 8 .b8 result[8]) both(.param .b32 n);
        .func (.param .align 8 .b8 result[8]) both(.param .b32 n) {
            .local .align 4 .b8 depot[4];
            .reg .pred %p; .reg .b32 %r<4>; .reg .b64 %rd;
            mov.b64 %rd, n;
            ld.local.b32 %r0, [%rd];
            st.local.b32 [depot], %r0;
            setp.eq.b32 %p, %r0, 0;
            @%p bra $L__done;
            add.s32 %r1, %r0, -1;
            {
                .param .b32 param0; .param .align 8 .b8 retval0[8];
                st.param.b32 [param0], %r1;
                call.uni (retval0), both, (param0);
                ld.param.v2.b32 {%r2, %r3}, [retval0];
            }
            ld.local.b32 %r0, [depot];
            mul.lo.s32 %r2, %r2, %r0;
            add.s32 %r3, %r3, %r0;
            st.param.v2.b32 [result], {%r2, %r3};
            ret;
        $L__done:
            st.param.v2.b32 [result], {1, 0};
        }";
    let body = "{
        .param .b32 param0; .param .align 8 .b8 retval0[8];
        st.param.b32 [param0], %t;
        call (retval0), both, (param0);
        ld.param.v2.b32 {%r1, %r2}, [retval0];
        mad.lo.s32 %r, %r1, 100, %r2;
    }";
    assert_eq!(
        results(function, body, 6),
        [100, 101, 203, 606, 2410, 12015]
    );
}

#[test]
fn a_function_is_called_through_a_table() {
    enter(0);
    let declarations = "
        .func (.param .b32 r) seven() { st.param.b32 [r], 7; ret; }
        .func (.param .b32 r) nine() { st.param.b32 [r], 9; ret; }
        .global .align 8 .u64 table[2] = {nine, seven};";
    let body = "
        mov.b64 %d, table; mad.wide.u32 %d, %t, 8, %d; ld.global.b64 %d, [%d];
        {
            .param .b32 retval0;
            prototype_0 : .callprototype (.param .b32 _) _ ();
            call (retval0), %d, (), prototype_0;
            ld.param.b32 %r, [retval0];
        }";
    assert_eq!(results(declarations, body, 2), [9, 7]);
}

#[test]
fn an_alias_names_the_same_function() {
    enter(0);
    let declarations = "
        .func (.param .b32 r) other();
        .func (.param .b32 r) seven() { st.param.b32 [r], 7; }
        .alias other, seven;";
    let body = "{ .param .b32 r; call (r), other, (); ld.param.b32 %r, [r]; }";
    assert_eq!(results(declarations, body, 1), [7]);
}

#[test]
fn exit_in_a_callee_ends_the_thread() {
    enter(0);
    let body = "mov.b32 %r, 1; setp.eq.b32 %p, %t, 1; @%p call stop, ();";
    assert_eq!(
        results(".func stop() .noreturn { exit; }", body, 3),
        [1, 0xCDCD_CDCD, 1]
    );
}

#[test]
fn a_jump_table_picks_its_target() {
    enter(0);
    let body = "
        mov.b32 %r, 0;
        $L_brx_0: .branchtargets $L_c, $L_a, $L_b;
        brx.idx %t, $L_brx_0;
        $L_a: add.s32 %r, %r, 100;
        $L_b: add.s32 %r, %r, 10;
        $L_c: add.s32 %r, %r, 1;";
    assert_eq!(results("", body, 3), [1, 111, 11]);
}

#[test]
fn initializers_hold_addresses() {
    enter(0);
    let byte_masks = (0..8).map(|byte| format!("{:#X}(generic(numbers)+4)", 0xFFu64 << (8 * byte)));
    let declarations = format!(
        ".extern .global .align 4 .b32 later[2];
         .const .align 4 .b32 numbers[3] = {{10, 20}};
         .global .align 8 .u64 pointers[2] = {{generic(later)+4, generic(numbers)+8}};
         .global .align 8 .u8 packed[9] = {{{}, 1}};
         .visible .global .align 4 .b32 later[2] = {{1, 3}};",
        Vec::from_iter(byte_masks).join(", ")
    );
    let body = "
        ld.global.b64 %d, [pointers]; ld.b32 %r1, [%d];
        ld.global.b64 %d, [pointers+8]; ld.b32 %r2, [%d];
        ld.global.b64 %d, [packed]; ld.b32 %r3, [%d];
        ld.const.b32 %r, [numbers];
        mad.lo.s32 %r, %r, 100, %r1; add.s32 %r, %r, %r2; add.s32 %r, %r, %r3;";
    assert_eq!(results(&declarations, body, 1), [1023]);
}

#[test]
fn the_host_reaches_a_variable_by_name() {
    enter(0);
    let ptx = module(
        ".visible .const .b32 scale[2];",
        "ld.const.b32 %r, [scale+4]; st.b32 [%out], %r;",
    );
    let (module, mut size) = (load(&ptx).unwrap(), 0);
    let address = get!(cuModuleGetGlobal_v2(&mut size, module, c"scale".as_ptr()));
    assert_eq!(
        (cu!(cuMemsetD32_v2(address, 77, 2)), size),
        (CUDA_SUCCESS, 8)
    );

    let out = Buffer::<u32>::fresh(1);
    Kernel(get!(cuModuleGetFunction(module, c"test".as_ptr()))).run(
        [1, 1],
        [1, 1],
        &arguments![out.address],
    );
    assert_eq!(out.read(), [77]);
}

#[test]
fn every_thread_of_a_grid_knows_its_place() {
    enter(0);
    let body = "
        mov.u32 %r, %ctaid.z;
        mov.u32 %r1, %nctaid.y; mov.u32 %r2, %ctaid.y; mad.lo.u32 %r, %r, %r1, %r2;
        mov.u32 %r1, %nctaid.x; mov.u32 %r2, %ctaid.x; mad.lo.u32 %r, %r, %r1, %r2;
        mov.u32 %r1, %warpid; mov.u32 %r2, %laneid; mad.lo.u32 %r3, %r1, 32, %r2;
        mad.lo.u32 %r3, %r, 60, %r3;
        mov.u32 %r1, %ntid.z; mov.u32 %r2, %tid.z; mad.lo.u32 %r, %r, %r1, %r2;
        mov.u32 %r1, %ntid.y; mov.u32 %r2, %tid.y; mad.lo.u32 %r, %r, %r1, %r2;
        mov.u32 %r1, %ntid.x; mad.lo.u32 %r, %r, %r1, %t;
        mad.wide.u32 %out, %r, 4, %out; st.b32 [%out], %r3;";
    let out = Buffer::<u32>::fresh(24 * 60);
    let status = kernel("", body).launch([2, 3, 4], [5, 4, 3], 0, &arguments![out.address]);
    assert_eq!(
        (status, out.read()),
        (CUDA_SUCCESS, Vec::from_iter(0..24 * 60))
    );
}

#[test]
fn a_kernel_can_opt_in_to_more_shared_memory() {
    use sys::CUdevice_attribute::CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN as OPTIN;
    use sys::CUfunction_attribute::CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES as DYNAMIC;

    let reports = ["can have 49148 bytes", "has room for 232444 bytes"];
    isolated(&[], &reports, || {
        enter(0);
        let body = "
            .shared .b32 s; st.shared.b32 [s], 0;
            st.shared.b32 [dynamic+232440], 7; ld.shared.b32 %r, [dynamic+232440];
            st.b32 [%out], %r;";
        let kernel = kernel(".extern .shared .align 16 .b8 dynamic[];", body);
        let (out, most) = (
            Buffer::<u32>::fresh(1),
            get!(cuDeviceGetAttribute(OPTIN, 0)) - 4,
        );
        let launch = || kernel.launch([1; 3], [1; 3], most as u32, &arguments![out.address]);
        let allow = |size| cu!(cuFuncSetAttribute(kernel.0, DYNAMIC, size));
        assert_eq!([launch(), allow(most + 1)], [CUDA_ERROR_INVALID_VALUE; 2]);
        assert_eq!([allow(most), launch()], [CUDA_SUCCESS; 2]);
        assert_eq!(get!(cuFuncGetAttribute(DYNAMIC, kernel.0)), most);
        assert_eq!(out.read(), [7]);
    });
}

#[test]
fn each_block_gets_fresh_dynamic_shared_memory() {
    enter(0);
    let body = "
        mov.u32 %r, %ctaid.x; mad.wide.u32 %out, %r, 8, %out;
        ld.shared.b32 %r1, [dynamic+8]; mov.u32 %r2, %dynamic_smem_size;
        st.v2.b32 [%out], {%r1, %r2}; st.shared.b32 [dynamic+8], 0;";
    let out = Buffer::<u32>::fresh(4);
    let kernel = kernel(".extern .shared .align 4 .b8 dynamic[];", body);
    assert_eq!(
        kernel.launch([2, 1, 1], [1; 3], 12, &arguments![out.address]),
        CUDA_SUCCESS
    );
    assert_eq!(out.read(), [0xCDCD_CDCD, 12, 0xCDCD_CDCD, 12]);
}

#[test]
fn instructions_are_counted_whether_or_not_their_guard_holds() {
    enter(0);
    let kernel = kernel(
        "",
        "mov.b32 %r, 0; again: add.s32 %r, %r, 1; setp.lt.s32 %p, %r, 10; @%p bra again;",
    );
    kernel.run([2, 1], [3, 1], &arguments![0u64]);
    assert_eq!(kernel.instructions(), 6 * (4 + 3 * 10));
}

//! The order of blocks and threads under a seed.

use crate::isolation::isolated;
use crate::support::*;
use crate::template::{kernel, results};

const SEEDED: &[(&str, &str)] = &[("UNISYCL_SIM_SEED", "7")];

#[test]
fn a_seed_reorders_blocks_and_threads_the_same_way_each_time() {
    isolated(SEEDED, &[], || {
        enter(0);
        let body = "
            atom.add.u32 %r, [%out], 1; mad.wide.u32 %out, %r, 4, %out;
            mov.u32 %r1, %ctaid.x; mad.lo.u32 %r, %r1, 70, %t; st.b32 [%out+4], %r;";
        let arrivals = || {
            let out = Buffer::of(&[0u32; 1 + 12 * 70]);
            kernel("", body).run([12, 1], [70, 1], &arguments![out.address]);
            out.read().split_off(1)
        };
        let mut order = arrivals();
        assert_eq!(order, arrivals());
        assert!(!order.is_sorted_by_key(|id| id / 70), "blocks");
        assert!(
            !order
                .chunks(70)
                .all(|block| block.is_sorted_by_key(|id| id % 70 / 32)),
            "warps"
        );
        assert!(
            !order[..70].iter().filter(|&id| id % 70 < 32).is_sorted(),
            "lanes"
        );
        order.sort_unstable();
        assert_eq!(order, Vec::from_iter(0..12 * 70));
    });
}

/// The sum after 256 threads have each added 1, without an atomic.
fn careless_sum() -> u32 {
    enter(0);
    let body = "
        .shared .b32 s; st.shared.b32 [s], 0; bar.sync 0;
        ld.shared.b32 %r, [s]; add.u32 %r, %r, 1; st.shared.b32 [s], %r;
        bar.sync 0; ld.shared.b32 %r, [s];";
    results("", body, 256)[0]
}

#[test]
fn a_seed_exposes_a_lost_update() {
    isolated(SEEDED, &[], || assert!(careless_sum() < 256));
}

#[test]
fn without_a_seed_threads_run_from_barrier_to_barrier() {
    assert_eq!(careless_sum(), 256);
}

#[test]
fn a_lock_makes_progress_and_orders_its_holders() {
    isolated(&[SEEDED[0], ("UNISYCL_SIM_CHECKS", "fail")], &[], || {
        enter(0);
        let body = "
            spin: atom.acquire.gpu.cas.b32 %r, [%out], 0, 1; setp.ne.b32 %p, %r, 0; @%p bra spin;
            ld.b32 %r, [%out+4]; add.u32 %r, %r, 1; st.b32 [%out+4], %r;
            st.release.gpu.b32 [%out], 0;";
        let out = Buffer::of(&[0u32; 2]);
        kernel("", body).run([3, 1], [40, 1], &arguments![out.address]);
        assert_eq!(out.read(), [0, 120]);
    });
}

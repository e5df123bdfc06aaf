//! Threads that wait for each other.

use crate::support::enter;
use crate::template::results;

#[track_caller]
fn check(body: &str, threads: u32, expected: impl Fn(u32) -> u32) {
    enter(0);
    assert_eq!(
        results("", body, threads),
        Vec::from_iter((0..threads).map(expected))
    );
}

#[test]
fn a_barrier_joins_threads_at_different_instructions() {
    let body = "
        .shared .b32 s;
        setp.eq.b32 %p, %t, 69; @%p bra last;
        barrier.sync 0; bra done;
        last: st.shared.b32 [s], 5; barrier.sync 0;
        done: ld.shared.b32 %r, [s];";
    check(body, 70, |_| 5);
}

#[test]
fn a_thread_that_exits_holds_up_no_barrier() {
    let body =
        "setp.ge.u32 %p, %t, 3; @%p exit; setp.eq.b32 %q, %t, 0; barrier.red.popc.u32 %r, 0, !%q;";
    check(body, 70, |t| if t < 3 { 2 } else { 0xCDCD_CDCD });
}

#[test]
fn a_counted_barrier_joins_only_its_warps() {
    let body = "
        shr.u32 %r1, %t, 6; setp.eq.b32 %p, %t, 100;
        bar.red.or.pred %q, %r1, 64, %p; selp.b32 %r, 1, 0, %q;";
    check(body, 128, |t| t / 64);
}

#[test]
fn a_spinning_thread_lets_others_run() {
    let body = "
        .shared .b32 turn;
        st.shared.b32 [turn], 39; bar.sync 0;
        spin: ld.volatile.shared.b32 %r, [turn]; setp.ne.b32 %p, %r, %t; @%p bra spin;
        red.shared.add.s32 [turn], -1;";
    check(body, 40, |t| t);
}

#[test]
fn shuffles_read_their_segment() {
    check("shfl.sync.down.b32 %r, %t, 3, 31, -1;", 64, |t| {
        if t % 32 < 29 { t + 3 } else { t }
    });
    check("shfl.sync.up.b32 %r, %t, 2, 0x1800, -1;", 32, |t| {
        if t % 8 >= 2 { t - 2 } else { t }
    });
    check("shfl.sync.bfly.b32 %r, %t, 5, 31, -1;", 32, |t| t ^ 5);
    check("shfl.sync.idx.b32 %r, %t, 19, 0x101F, -1;", 32, |t| {
        t / 16 * 16 + 3
    });
    check(
        "shfl.sync.up.b32 %r|%p, %t, 1, 0, -1; selp.b32 %r, 1, 0, %p;",
        32,
        |t| (t > 0).into(),
    );
}

#[test]
fn a_shuffle_from_a_missing_lane_gives_poison() {
    check("shfl.sync.down.b32 %r, %t, 1, 31, -1;", 3, |t| {
        if t < 2 { t + 1 } else { 0xCDCD_CDCD }
    });
}

#[test]
fn a_shuffle_joins_lanes_at_different_instructions_and_waits_for_none_that_exit() {
    let body = "
        setp.eq.b32 %p, %t, 3; @%p exit;
        and.b32 %r1, %t, 1; setp.eq.b32 %p, %r1, 0; @%p bra even;
        shfl.sync.bfly.b32 %r, %t, 1, 31, -1; bra done;
        even: shfl.sync.bfly.b32 %r, %t, 1, 31, -1;
        done:";
    check(body, 6, |t| if t / 2 == 1 { 0xCDCD_CDCD } else { t ^ 1 });
}

#[test]
fn votes_count_the_lanes_that_exist() {
    check(
        "setp.lt.u32 %p, %t, 34; vote.sync.ballot.b32 %r, !%p, -1;",
        36,
        |t| if t < 32 { 0 } else { 12 },
    );
    for (mode, by_warp) in [("all", [1, 0, 0]), ("any", [1, 1, 0]), ("uni", [1, 0, 1])] {
        let body = format!(
            "setp.lt.u32 %p, %t, 34; vote.sync.{mode}.pred %p, %p, -1; selp.b32 %r, 1, 0, %p;"
        );
        check(&body, 70, |t| by_warp[t as usize / 32]);
    }
}

#[test]
fn groups_with_different_masks_do_not_mix() {
    let body = "
        setp.lt.u32 %p, %t, 4; selp.b32 %r1, 0x0F, 0xF0, %p;
        bar.warp.sync %r1; redux.sync.add.u32 %r, %t, %r1;";
    check(body, 8, |t| if t < 4 { 6 } else { 22 });
}

#[test]
fn reductions_and_matches_compare_values() {
    check(
        "sub.s32 %r, %t, 2; redux.sync.min.s32 %r, %r, -1;",
        5,
        |_| -2i32 as u32,
    );
    check(
        "sub.s32 %r, %t, 2; redux.sync.max.u32 %r, %r, -1;",
        5,
        |_| u32::MAX,
    );
    check(
        "and.b32 %r, %t, 1; match.any.sync.b32 %r, %r, 15;",
        4,
        |t| 0b101 << (t % 2),
    );
    check("match.all.sync.b32 %r, %t, 15;", 4, |_| 0);
}

#[test]
fn the_active_mask_follows_a_branch() {
    let body = "setp.lt.u32 %p, %t, 3; @%p activemask.b32 %r; @!%p activemask.b32 %r;";
    check(body, 5, |t| if t < 3 { 0b00111 } else { 0b11000 });
    check("mov.u32 %r, %lanemask_le;", 32, |t| u32::MAX >> (31 - t));
}

//! Device names, and `UNISYCL_DEVICE`.

use unisycl_runtime::{Device, Error};

use crate::support::kernel::launch;
use crate::support::kernels::Stamp;
use crate::support::{assert_mentions, child, device, download, load_simulator, queue, zeros};

#[track_caller]
fn assert_selects(variables: &[(&str, &str)], prefix: &str) {
    child::run(variables, || {
        load_simulator();
        let name = Device::select().unwrap().name();
        assert!(name.starts_with(prefix), "{name}");
    });
}

#[test]
fn names_are_in_any_case() {
    for (name, prefix) in [
        ("host", "host ("),
        ("CPU", "cpu ("),
        ("Cuda", "cuda:0 ("),
        ("CUDA:0", "cuda:0 ("),
    ] {
        assert!(device(name).name().starts_with(prefix), "{name}");
    }
}

#[test]
fn a_bad_name_lists_the_good_ones() {
    for name in [
        "", "Gpu", " host", "host:0", "cuda:", "cuda:-1", "cuda:+0", "cuda:x",
    ] {
        let error = Device::named(name).unwrap_err();
        assert!(matches!(error, Error::UnknownDevice { .. }));
        assert_mentions(
            error,
            &[&format!("`{name}`"), "`cuda`, `cuda:N`, `cpu` or `host`"],
        );
    }
}

#[test]
fn unset_takes_a_gpu() {
    assert_selects(&[], "cuda:0");
}

#[test]
fn empty_is_unset() {
    assert_selects(&[("UNISYCL_DEVICE", "")], "cuda:0");
}

#[test]
fn the_variable_overrides_a_gpu() {
    assert_selects(&[("UNISYCL_DEVICE", "Host")], "host");
}

#[test]
fn the_variable_picks_among_gpus() {
    assert_selects(
        &[("UNISYCL_DEVICE", "cuda:1"), ("UNISYCL_SIM_DEVICES", "2")],
        "cuda:1",
    );
}

#[test]
fn a_named_device_is_never_swapped() {
    child::run(
        &[("UNISYCL_DEVICE", "cuda:1"), ("UNISYCL_SIM_DEVICES", "1")],
        || {
            load_simulator();
            let error = Device::select().unwrap_err();
            assert!(matches!(
                error,
                Error::NoGpu {
                    index: 1,
                    count: 1,
                    ..
                }
            ));
        },
    );
}

#[test]
fn one_thread_alternates_between_gpus() {
    child::run(&[("UNISYCL_SIM_DEVICES", "2")], || {
        let queues = ["cuda:0", "cuda:1"].map(|name| queue(&device(name)));
        let buffers = queues.each_ref().map(|queue| zeros(queue, 2));
        for _ in 0..2 {
            for (queue, buffer) in queues.iter().zip(&buffers) {
                launch::<Stamp<1>>(queue, [2, 1, 1], &[buffer], ()).unwrap();
            }
        }
        for (queue, buffer) in queues.iter().zip(&buffers) {
            assert_eq!(download(queue, buffer).unwrap(), [2, 4]);
        }
        let error = download(&queues[0], &buffers[1]).unwrap_err();
        assert!(matches!(error, Error::WrongDevice { .. }));
    });
}

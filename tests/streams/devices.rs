//! Listing devices, and asking about them.

use unisycl::prelude::*;
use unisycl::{Error, Platform, Result};
use unisycl_test_support::on_every_device;

on_every_device!(
    a_device_is_listed_and_found_by_name,
    a_device_knows_its_limits
);

fn a_device_is_listed_and_found_by_name(queue: &Queue) -> Result<()> {
    let (device, platform) = (queue.device(), queue.device().platform());
    assert_eq!(Device::all().iter().filter(|it| *it == device).count(), 1);
    assert!(Platform::all().contains(&platform));
    assert!(platform.devices()?.contains(device));
    assert_eq!(Platform::named(&platform.name().to_uppercase())?, platform);
    assert_eq!(Device::named(&device.name().to_uppercase())?, *device);
    assert_eq!(queue.zeroed::<u8>(1)?.device(), device);

    let unknown = Platform::named("cuda:0");
    assert!(matches!(unknown, Err(Error::UnknownPlatform { .. })));
    let unknown = Device::named(&format!("{} (abacus)", platform.name()));
    assert!(matches!(unknown, Err(Error::UnknownDevice { .. })));
    Ok(())
}

#[sycl_host]
fn a_device_knows_its_limits(queue: &Queue) -> Result<()> {
    let properties = queue.device().properties();
    assert!(properties.memory_size > 1 << 20 && properties.compute_units > 0);
    let is_gpu = queue.device().platform().name() == "cuda";
    assert_eq!(properties.compute_capability >= Some((7, 5)), is_gpu);

    let launch = |size| {
        queue.parallel_for(
            NdRange::new(size, size),
            (),
            #[sycl_kernel]
            |_| {},
        )
    };
    launch(properties.max_work_group_size)?.wait()?;
    let refused = launch(properties.max_work_group_size + 1);
    assert!(matches!(refused, Err(Error::InvalidLaunch { .. })));
    Ok(())
}

const _: () = {
    const fn is_shareable<T: Send + Sync>() {}
    is_shareable::<(
        Device,
        Platform,
        Queue,
        Buffer<u8>,
        Pinned<u8>,
        Event,
        Error,
    )>();
    is_shareable::<(
        unisycl::EventFuture,
        unisycl::interop::Program,
        unisycl::interop::Kernel,
    )>();
};

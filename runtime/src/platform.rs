//! The families of devices, and what a device says of itself. The types here are public API.

use unisycl_abi::launch::{MAX_GROUP_COUNT, MAX_GROUP_SHAPE, MAX_GROUP_SIZE, WARP_SIZE};

use crate::cuda::Gpu;
use crate::device::Device;
use crate::error::{Error, Result};

/// The names of the platforms, in the order of preference.
pub const PLATFORMS: [&str; 3] = ["cuda", "cpu", "host"];

/// The entry of [`PLATFORMS`] that is `name`, in any letter case.
pub fn find_platform(name: &str) -> Result<&'static str> {
    let found = PLATFORMS.iter().find(|it| it.eq_ignore_ascii_case(name));
    (found.copied()).ok_or_else(|| Error::UnknownPlatform { name: name.into() })
}

/// The usable devices of one of [`PLATFORMS`], or else why there is none.
pub fn devices_of(platform: &str) -> Result<Vec<Device>> {
    match platform {
        "cuda" => Ok(Gpu::all()?.into_iter().map(Device::of_gpu).collect()),
        _ => Ok(vec![Device::named(platform)?]),
    }
}

/// How many GPUs the driver has, usable or not.
pub fn gpu_count() -> Result<usize> {
    Gpu::count()
}

/// The usable devices of every platform, each once.
pub fn all_devices() -> Vec<Device> {
    let mut all = Vec::new();
    for device in PLATFORMS.into_iter().flat_map(devices_of).flatten() {
        if !all.contains(&device) {
            all.push(device);
        }
    }
    all
}

/// The properties and limits of a device.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct DeviceProperties {
    /// The device's number within its platform. For a GPU it is the driver's ordinal.
    pub index: usize,
    /// The bytes of memory that it has, in use or not.
    pub memory_size: u64,
    /// How many work-groups it runs side by side, at least: multiprocessors, or threads.
    pub compute_units: usize,
    /// For a GPU, the major and minor number of its architecture.
    pub compute_capability: Option<(u32, u32)>,
    /// The number of items in a full sub-group.
    pub sub_group_size: usize,
    /// The most items in a work-group.
    pub max_work_group_size: usize,
    /// The most items along each axis of a work-group of three dimensions. One of fewer dimensions has
    /// the last of these limits.
    pub max_work_group_shape: [usize; 3],
    /// The same for the numbers of work-groups along the axes of a launch.
    pub max_group_range: [usize; 3],
    /// The most bytes of local memory that a work-group can have.
    pub local_memory_size: usize,
}

impl DeviceProperties {
    /// Those of the first device of a platform that is not `cuda`.
    pub(crate) fn new(memory_size: u64, compute_units: usize, local_memory_size: usize) -> Self {
        let slowest_first = |[x, y, z]: [usize; 3]| [z, y, x];
        Self {
            index: 0,
            memory_size,
            compute_units,
            compute_capability: None,
            sub_group_size: WARP_SIZE,
            max_work_group_size: MAX_GROUP_SIZE,
            max_work_group_shape: slowest_first(MAX_GROUP_SHAPE),
            max_group_range: slowest_first(MAX_GROUP_COUNT),
            local_memory_size,
        }
    }
}

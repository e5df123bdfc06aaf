//! Finding a launch's kernel among the registered images.

use unisycl_abi::image::{Image, Kernel};
use unisycl_runtime::{Device, Error, register_image};

use crate::support::kernel::{Item, TestKernel, launch, register_copy};
use crate::support::{assert_mentions, child, queue};

on_host_and_cuda!(
    a_miss_says_where_the_attribute_goes,
    another_label_is_another_kernel,
    an_unavailable_image_gives_its_reason,
    an_unreadable_image_is_reported_on_a_miss,
    another_signature_is_refused,
    an_image_may_arrive_after_a_miss,
    a_key_may_be_in_several_images,
);

/// Defines a kernel that does nothing, and whose image is made by the closure.
macro_rules! kernel_with_image {
    ($name:ident, |$kernel:pat_param| $image:expr) => {
        struct $name;

        impl TestKernel for $name {
            type Values = ();

            fn run(_: Item<'_>, (): &()) {}

            fn image($kernel: Kernel) -> Image {
                $image
            }
        }
    };
}

kernel_with_image!(Missing, |_| Image::Compiled(Vec::new()));

kernel_with_image!(OtherTokens, |mut kernel| {
    kernel.key.label += 1;
    Image::Compiled(vec![kernel])
});

kernel_with_image!(OtherLayout, |mut kernel| {
    kernel.signature.values_align = 2;
    Image::Compiled(vec![kernel])
});

kernel_with_image!(Unavailable, |_| Image::Unavailable {
    crate_name: "notes".into(),
    reason: "its source came on standard input".into(),
});

fn a_miss_says_where_the_attribute_goes(device: &Device) {
    let queue = queue(device);
    for items in [0, 1] {
        let caller = format!("{}:{}:", file!(), line!() + 1);
        let error = launch::<Missing>(&queue, [items, 1, 1], &[], ()).unwrap_err();
        assert!(matches!(error, Error::KernelNotFound { .. }));
        assert_eq!(format!("{error:?}"), error.to_string());
        assert_mentions(error, &["images::Missing", &caller, "#[sycl_host]"]);
    }
}

fn another_label_is_another_kernel(device: &Device) {
    let error = launch::<OtherTokens>(&queue(device), [1; 3], &[], ()).unwrap_err();
    assert!(matches!(error, Error::KernelNotFound { .. }));
}

fn an_unavailable_image_gives_its_reason(device: &Device) {
    child::run(&[], || {
        let error = launch::<Unavailable>(&queue(device), [1; 3], &[], ()).unwrap_err();
        assert!(matches!(error, Error::KernelUnavailable { .. }));
        assert_mentions(error, &["`notes`", "its source came on standard input"]);
    });
}

fn an_unreadable_image_is_reported_on_a_miss(device: &Device) {
    child::run(&[], || {
        // SAFETY: it has no kernel.
        unsafe { register_image(&[0xff]) };
        let error = launch::<Missing>(&queue(device), [1; 3], &[], ()).unwrap_err();
        assert_mentions(error, &["cannot be read"]);
    });
}

fn another_signature_is_refused(device: &Device) {
    let error = launch::<OtherLayout>(&queue(device), [1; 3], &[], ()).unwrap_err();
    assert!(matches!(error, Error::SignatureMismatch { .. }));
}

fn an_image_may_arrive_after_a_miss(device: &Device) {
    child::run(&[], || {
        let queue = queue(device);
        launch::<Missing>(&queue, [1; 3], &[], ()).unwrap_err();
        register_copy::<Missing>();
        launch::<Missing>(&queue, [1; 3], &[], ()).unwrap();
        queue.wait().unwrap();
    });
}

fn a_key_may_be_in_several_images(device: &Device) {
    child::run(&[], || {
        let queue = queue(device);
        register_copy::<OtherLayout>();
        register_copy::<OtherLayout>();
        launch::<OtherLayout>(&queue, [1; 3], &[], ()).unwrap();
        queue.wait().unwrap();
    });
}

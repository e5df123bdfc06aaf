//! The range of a launch, and a work-item's place in it.

use unisycl_abi::launch::RawItem;

/// One run of a kernel, at one index of a range of `D` dimensions.
///
/// The last index varies fastest, as in a row-major array.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Item<const D: usize = 1> {
    id: [usize; D],
    range: [usize; D],
    linear_id: usize,
}

impl<const D: usize> Item<D> {
    /// The item's position when the range is laid out in row-major order. It is the index of the
    /// item's own element in a `&mut Buffer`.
    #[inline]
    pub fn linear_id(&self) -> usize {
        self.linear_id
    }
}

impl Item<1> {
    /// The item's index.
    #[inline]
    pub fn id(&self) -> usize {
        self.id[0]
    }

    /// The number of items.
    #[inline]
    pub fn range(&self) -> usize {
        self.range[0]
    }
}

impl Item<2> {
    /// The item's `[row, column]`.
    #[inline]
    pub fn id(&self) -> [usize; 2] {
        self.id
    }

    /// The launch's `[rows, columns]`.
    #[inline]
    pub fn range(&self) -> [usize; 2] {
        self.range
    }
}

impl Item<3> {
    /// The item's `[plane, row, column]`.
    #[inline]
    pub fn id(&self) -> [usize; 3] {
        self.id
    }

    /// The launch's `[planes, rows, columns]`.
    #[inline]
    pub fn range(&self) -> [usize; 3] {
        self.range
    }
}

/// The indices that a launch covers: `n`, `[rows, columns]` or `[planes, rows, columns]`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not the range of a launch",
    note = "use a `usize`, a `[usize; 2]` or a `[usize; 3]`"
)]
pub trait LaunchRange: sealed::Axes {
    /// What the kernel takes first.
    type Item: sealed::FromRaw;
}

pub(crate) mod sealed {
    use super::RawItem;

    pub trait Axes: 'static {
        const DIMENSIONS: u64;

        /// The lengths, fastest axis first.
        fn axes(self) -> [usize; 3];
    }

    pub trait FromRaw: Sized {
        fn from_raw(raw: &RawItem, linear_id: usize) -> Self;
    }
}

macro_rules! launch_range {
    ($range:ty, $dimensions:literal, $lengths:pat => $axes:expr, $raw:pat => $indices:expr) => {
        impl LaunchRange for $range {
            type Item = Item<$dimensions>;
        }

        impl sealed::Axes for $range {
            const DIMENSIONS: u64 = $dimensions;

            fn axes(self) -> [usize; 3] {
                let $lengths = self;
                $axes
            }
        }

        impl sealed::FromRaw for Item<$dimensions> {
            #[inline]
            fn from_raw(raw: &RawItem, linear_id: usize) -> Self {
                let reverse = |$raw: [usize; 3]| $indices;
                Self {
                    id: reverse(raw.id),
                    range: reverse(raw.range),
                    linear_id,
                }
            }
        }
    };
}

launch_range!(usize, 1, x => [x, 1, 1], [x, _, _] => [x]);
launch_range!([usize; 2], 2, [y, x] => [x, y, 1], [x, y, _] => [y, x]);
launch_range!([usize; 3], 3, [z, y, x] => [x, y, z], [x, y, z] => [z, y, x]);

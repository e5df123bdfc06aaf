//! The panic of a work-item, as users see it. The type is public API.

use std::fmt;
use std::sync::Arc;

use unisycl_abi::image::{Kernel, Position};

use crate::error::in_user_order;

/// The panic of one work-item. If several items of a launch panic, it is any one of theirs.
#[derive(Clone)]
pub struct KernelPanic(Arc<PanicDetails>);

struct PanicDetails {
    kernel: &'static str,
    message: String,
    position: Position,
    item: Vec<usize>,
}

impl KernelPanic {
    /// `id` has the fastest axis first.
    pub(crate) fn new(
        kernel: &'static Kernel,
        message: String,
        position: Position,
        id: [usize; 3],
    ) -> Self {
        Self(Arc::new(PanicDetails {
            kernel: &kernel.name,
            message,
            position,
            item: in_user_order(id, kernel.signature.dimensions),
        }))
    }

    /// The name of the kernel.
    pub fn kernel(&self) -> &str {
        self.0.kernel
    }

    /// The panic's message.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// The file in which the item panicked.
    pub fn file(&self) -> &str {
        &self.0.position.file
    }

    /// The line in that file, from 1.
    pub fn line(&self) -> u32 {
        self.0.position.line
    }

    /// The column in that line, from 1.
    pub fn column(&self) -> u32 {
        self.0.position.column
    }

    /// The id of the item: one index for each dimension of the range, in the range's order.
    pub fn item(&self) -> &[usize] {
        &self.0.item
    }
}

impl fmt::Display for KernelPanic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "kernel `{}` panicked at {} in item ",
            self.kernel(),
            self.0.position
        )?;
        match self.item() {
            [index] => write!(f, "{index}")?,
            indices => write!(f, "{indices:?}")?,
        }
        write!(f, ": {}", self.message())
    }
}

impl fmt::Debug for KernelPanic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for KernelPanic {}

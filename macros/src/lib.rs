//! The attributes of unisycl.

//! The devices, queues and memory behind unisycl.

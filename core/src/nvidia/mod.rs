//! The NVIDIA back end.

pub mod encode;

//! The back end for AMD R600, R700, Evergreen and Cayman.

mod encode;
mod operations;

pub use encode::{encode_alu, encode_cf, encode_fetch};

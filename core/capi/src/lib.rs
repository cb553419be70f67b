//! The Warpsmith shader compiler for C and C++. `include/warpsmith.h` is generated from this crate.
//!
//! No function allocates or keeps state, so threads may compile at once, each in its own memory.
//! Only the adapters, which stand in for other compilers' libraries, call `malloc`.

#![cfg_attr(not(feature = "std"), no_std)]

mod abi;
/// cbindgen:ignore
#[cfg(any(feature = "libuam", feature = "cafeglsl"))]
mod adapters;
mod cache_key;
mod caller;
mod compile;
mod container;
mod error;
#[cfg(feature = "latte")]
mod fetch_shader;
#[cfg(feature = "maxwell")]
mod fixups;
mod glsl;
mod lists;
mod log;
mod memory;
mod options;
mod program;
mod state;
mod state_enums;

use core::ffi::c_char;

pub use crate::abi::*;
pub use crate::cache_key::*;
pub use crate::compile::*;
pub use crate::container::*;
pub use crate::error::{Error, Status};
#[cfg(feature = "latte")]
pub use crate::fetch_shader::*;
#[cfg(feature = "maxwell")]
pub use crate::fixups::*;
pub use crate::glsl::*;
pub use crate::lists::*;
pub use crate::log::*;
pub use crate::options::*;
pub use crate::program::*;
pub use crate::state::*;
pub use crate::state_enums::*;

const VERSION: &str = concat!(env!("CARGO_PKG_VERSION"), "\0");

/// The library's version, such as "1.2.3".
#[unsafe(no_mangle)]
pub extern "C" fn warpsmith_version() -> *const c_char {
    VERSION.as_ptr().cast()
}

/// Only a bug in the compiler gets here.
#[cfg(not(any(feature = "std", test)))]
#[panic_handler]
fn panic(_: &core::panic::PanicInfo<'_>) -> ! {
    unsafe extern "C" {
        safe fn abort() -> !;
    }
    abort()
}

//! The files and headers that carry a program to its driver.

#[cfg(feature = "dksh")]
mod dksh;
#[cfg(feature = "gsh")]
mod gsh;
#[cfg(any(feature = "any-nvidia", feature = "dksh"))]
mod program_header;

#[cfg(feature = "dksh")]
pub use dksh::{read_dksh, write_dksh};
#[cfg(feature = "gsh")]
pub use gsh::{read_gsh, write_gsh};

//! The Warpsmith shader compiler's command line.
//!
//! This is a library only so that benchmarks and fuzzers can reach its parts. Nothing here is stable.

#![doc(hidden)]

mod abi_file;
mod arguments;
mod batch;
mod chip;
mod commands;
pub mod failure;
mod files;
pub mod glsl;
pub mod input;
mod intermediate;
mod pipeline;
pub mod script;
mod storage;
mod trace;

use std::process::ExitCode;

use clap::Parser;

pub fn main() -> ExitCode {
    let cafe = commands::Cafe::recognize();
    match cafe.map_or_else(|| commands::Cli::parse().perform(), commands::Cafe::perform) {
        Ok(()) => ExitCode::SUCCESS,
        Err(failure) => {
            failure.show();
            failure.status().into()
        }
    }
}

//! The Warpsmith shader compiler's command line.
//!
//! This is a library only so that benchmarks and fuzzers can reach its parts. Nothing here is stable.

#![doc(hidden)]

pub mod abi_file;
mod arguments;
mod batch;
mod code;
mod commands;
mod cubin;
pub mod failure;
mod files;
mod glsl;
mod input;
mod linking;
mod outputs;
pub mod rasterizer;
pub mod script;
mod simulator;
mod storage;
mod trace;
mod uniforms;

use std::process::ExitCode;

use clap::Parser;

fn perform() -> failure::Result<()> {
    let outcome = match commands::Cafe::recognize() {
        Some(cafe) => cafe.map(commands::Cafe::perform),
        None => commands::Cli::try_parse().map(commands::Cli::perform),
    };
    outcome.unwrap_or_else(|answer| match answer.use_stderr() {
        true => answer.exit(),
        false => answer.print().map_err(files::cannot_print),
    })
}

pub fn main() -> ExitCode {
    match perform() {
        Ok(()) => ExitCode::SUCCESS,
        Err(failure) => {
            failure.show();
            failure.status().into()
        }
    }
}

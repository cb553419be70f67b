//! The reference tools of each family of chips, behind one set of functions.

use warpsmith::internals::device::Executor;
use warpsmith::{Abi, Finding, Limits, Program, Target};

use crate::failure::{Failure, Result};
use crate::storage::Storage;

/// The settings and memory of a raw compute kernel.
pub struct Kernel {
    pub grid: [u32; 3],
    pub block: [u32; 3],
    /// One for each pointer argument.
    pub buffers: Vec<Vec<u8>>,
    pub banks: Vec<(u32, Vec<u8>)>,
    pub registers: Option<u32>,
    pub stack_entries: Option<u32>,
    pub shared_bytes: u32,
    pub local_bytes: u32,
}

fn lacks(target: Target, tool: &str) -> Failure {
    Failure::unsupported(format!("there is no {tool} for {target}"))
}

pub fn disassemble(program: &Program<'_>) -> Result<String> {
    let mut listing = String::new();
    warpsmith::disassemble(program.code, program.target, &mut listing)?;
    Ok(listing)
}

pub fn assemble(target: Target, listing: &str, pad: bool) -> Result<Vec<u8>> {
    Storage::new(None)
        .lend(|memory| warpsmith::assemble(listing, target, pad, memory).map(<[u8]>::to_vec))
        .map_err(|error| Failure::from_core(error, listing.as_bytes()))
}

/// One line for each finding, with its address and its rule's name.
pub fn check(program: &Program<'_>) -> Result<Vec<String>> {
    let mut limits = Limits::default();
    limits.registers = Some(program.registers).filter(|&registers| registers != 0);
    Ok(Storage::new(None).lend(|storage| {
        let mut lines = Vec::new();
        let report = |finding: Finding| lines.push(finding.to_string());
        warpsmith::check(program.code, program.target, limits, storage, report)?;
        Ok(lines)
    })?)
}

/// The simulator, loaded with a program's encoded bytes.
pub fn executor<'s>(program: &'s Program<'_>, _abi: &'s Abi) -> Result<Box<dyn Executor + 's>> {
    Err(lacks(program.target, "simulator"))
}

/// Returns the final contents of the kernel's buffers.
pub fn launch(program: &Program<'_>, _kernel: Kernel) -> Result<Vec<Vec<u8>>> {
    Err(lacks(program.target, "simulator"))
}

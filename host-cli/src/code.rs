//! Finished machine code, and the tools that read and write it.

use std::fmt::Write;

use warpsmith::{CopyShader, Finding, Limits, Program, Stage, Target};

use crate::failure::{Failure, Result};
use crate::files;
use crate::storage::Storage;

#[derive(Clone, Copy)]
pub struct Code<'b> {
    pub target: Target,
    pub bytes: &'b [u8],
    /// Raw code has none.
    header: Option<Header<'b>>,
    pub limits: Limits,
}

#[derive(Clone, Copy)]
struct Header<'b> {
    stage: Stage,
    registers: u32,
    local_bytes: u32,
    copy_shader: Option<CopyShader<'b>>,
}

impl<'b> From<Program<'b>> for Code<'b> {
    fn from(program: Program<'b>) -> Self {
        let Program { stage, registers, local_bytes, copy_shader, .. } = program;
        let header = Header { stage, registers, local_bytes, copy_shader };
        let header = Some(header).filter(|_| registers != 0);
        let mut limits = if header.is_some() { Limits::of(&program) } else { Limits::default() };
        // Each container is a console's.
        limits.emulators = true;
        Self { target: program.target, bytes: program.code, header, limits }
    }
}

impl<'b> Code<'b> {
    pub fn raw(target: Target, bytes: &'b [u8]) -> Result<Self> {
        if bytes.is_empty() {
            return Err(Failure::new("there is no code"));
        }
        files::refuse_other_kinds(bytes, "raw machine code")?;
        Ok(Self { target, bytes, header: None, limits: Limits::default() })
    }

    pub fn check(&self) -> Result<Vec<Finding>> {
        Ok(Storage::new(None).lend(|storage| {
            let mut findings = Vec::new();
            warpsmith::check(self.bytes, self.target, self.limits, storage, |it| {
                findings.push(it)
            })?;
            Ok(findings)
        })?)
    }
}

/// A listing of each program, under a comment with what its header says.
pub fn listing(programs: &[Code<'_>]) -> Result<String> {
    let mut text = String::new();
    for (index, Code { target, bytes, header, .. }) in programs.iter().enumerate() {
        if let Some(Header { stage, registers, local_bytes, .. }) = header {
            let needs = format!("{registers} registers, {local_bytes} bytes of local memory");
            let _ = writeln!(text, "// program {index}: {stage}, {needs}");
        }
        warpsmith::disassemble(bytes, *target, &mut text)?;
        if let Some(copy) = header.as_ref().and_then(|header| header.copy_shader) {
            let _ = writeln!(text, "// its copy shader: {} registers", copy.registers);
            warpsmith::disassemble(copy.code, *target, &mut text)?;
        }
    }
    Ok(text)
}

pub fn assemble(target: Target, listing: &str, pad: bool) -> Result<Vec<u8>> {
    Storage::new(None)
        .lend(|memory| warpsmith::assemble(listing, target, pad, memory).map(<[u8]>::to_vec))
        .map_err(|error| Failure::from_core(error, listing.as_bytes()))
}

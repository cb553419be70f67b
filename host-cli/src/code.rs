//! Finished machine code, and the tools that read and write it.

use std::fmt::{self, Write};

use warpsmith::{Abi, CopyShader, Error, ErrorKind, Finding, Limits, Program, Target};

use crate::abi_file::Preset;
use crate::failure::{Failure, Result};
use crate::files;
use crate::storage::Storage;

#[derive(Clone)]
pub struct Code<'b> {
    pub target: Target,
    pub bytes: &'b [u8],
    pub limits: Limits,
    /// The constant banks that come with it, by number.
    pub banks: Vec<(u32, &'b [u8])>,
    /// What a listing calls it. Raw code has no title.
    pub title: String,
    /// The lines from which `asm` can make its container again, or none.
    pub description: String,
    pub purpose: Option<Purpose>,
    copy_shader: Option<CopyShader<'b>>,
}

/// The driver whose ABI some code relies on. A listing keeps it, so that `asm` puts the code in no other's container.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Preset(Preset),
    Cuda { arguments: u32 },
}

impl Purpose {
    const KEY: &str = "// ABI: ";

    pub fn all_in(listing: &str) -> impl Iterator<Item = Result<Self>> {
        listing.lines().filter_map(|line| line.trim().strip_prefix(Self::KEY)).map(|name| {
            let arguments = || name.strip_prefix("cuda, arguments ")?.parse().ok();
            let known = Preset::from_name(name.as_ref()).map(Self::Preset);
            let known = known.or_else(|| Some(Self::Cuda { arguments: arguments()? }));
            known.ok_or_else(|| {
                Failure::new(format!(
                    "`{}{name}` names no preset, nor `cuda, arguments N`",
                    Self::KEY
                ))
            })
        })
    }
}

impl fmt::Display for Purpose {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Preset(preset) => {
                write!(f, "{}{}", Self::KEY, format!("{preset:?}").to_lowercase())
            }
            Self::Cuda { arguments } => write!(f, "{}cuda, arguments {arguments}", Self::KEY),
        }
    }
}

impl<'b> From<Program<'b>> for Code<'b> {
    fn from(program: Program<'b>) -> Self {
        let Program { target, stage, code: bytes, registers, local_bytes, copy_shader, .. } =
            program;
        let mut limits = if registers != 0 { Limits::of(&program) } else { Limits::default() };
        // Each container that holds a `Program` is a console's.
        limits.emulators = true;
        let title = format!("{stage}, {registers} registers, {local_bytes} bytes of local memory");
        let description = program.description().to_string();
        let banks = vec![(Abi::DEKO3D.data_bank, program.data)];
        Self { target, bytes, limits, banks, title, description, purpose: None, copy_shader }
    }
}

impl<'b> Code<'b> {
    pub fn raw(target: Target, bytes: &'b [u8]) -> Result<Self> {
        if bytes.is_empty() {
            return Err(Failure::new("there is no code"));
        }
        files::refuse_other_kinds(bytes, "raw machine code")?;
        let (limits, banks, title, description) = Default::default();
        Ok(Self {
            target,
            bytes,
            limits,
            banks,
            title,
            description,
            purpose: None,
            copy_shader: None,
        })
    }

    /// Its own findings, and then its copy shader's.
    pub fn check(&self) -> Result<Vec<Finding>> {
        let copy = self.copy_shader.map(|copy| {
            let mut limits = Limits::new(copy.registers, copy.stack_entries);
            limits.emulators = self.limits.emulators;
            (copy.code, limits)
        });
        Ok(Storage::new(None).lend(|storage| {
            let mut findings = Vec::new();
            for (bytes, limits) in [(self.bytes, self.limits)].into_iter().chain(copy) {
                warpsmith::check_with_banks(
                    bytes,
                    &self.banks,
                    self.target,
                    limits,
                    storage,
                    |it| findings.push(it),
                )?;
            }
            Ok(findings)
        })?)
    }
}

/// A listing of each program, under comments with what its container says.
pub fn listing(programs: &[Code<'_>]) -> Result<String> {
    let mut text = String::new();
    for (index, code) in programs.iter().enumerate() {
        if !code.title.is_empty() {
            let _ = writeln!(text, "// program {index}: {}", code.title);
        }
        code.purpose.inspect(|purpose| _ = writeln!(text, "{purpose}"));
        text += &code.description;
        warpsmith::disassemble(code.bytes, code.target, &mut text)?;
        if let Some(copy) = code.copy_shader {
            let _ = writeln!(text, "// its copy shader: {} registers", copy.registers);
            if !code.description.is_empty() {
                let _ = write!(text, "{}", copy.description());
            }
            warpsmith::disassemble(copy.code, code.target, &mut text)?;
        }
    }
    Ok(text)
}

pub fn assemble(target: Target, listing: &str, pad: bool) -> Result<Vec<u8>> {
    Storage::new(None)
        .lend(|memory| warpsmith::assemble(listing, target, pad, memory).map(<[u8]>::to_vec))
        .map_err(|error| Failure::from_core(error, listing.as_bytes()))
}

/// Asks a container's writer how much room it needs, and then gives it that.
pub fn sized(write: impl Fn(&mut [u8]) -> std::result::Result<usize, Error>) -> Result<Vec<u8>> {
    let mut bytes = match write(&mut []) {
        Err(Error { kind: ErrorKind::OutputTooSmall { needed, .. }, .. }) => vec![0; needed],
        other => vec![0; other?],
    };
    write(&mut bytes)?;
    Ok(bytes)
}

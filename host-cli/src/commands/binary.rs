//! `disasm` and `check`: the commands that read finished machine code.

use std::fmt::Write;
use std::path::PathBuf;

use warpsmith::Target;

use crate::code::{Code, listing};
use crate::failure::{Failure, Result};
use crate::{abi_file, arguments, cubin, files};

#[derive(clap::Args)]
struct Binary {
    /// Raw machine code, or a container
    file: PathBuf,
    /// The chip; a container needs none
    #[arg(short, long, value_parser = arguments::target)]
    target: Option<Target>,
}

#[derive(clap::Args)]
pub struct Disasm {
    #[command(flatten)]
    binary: Binary,
}

#[derive(clap::Args)]
pub struct Check {
    #[command(flatten)]
    binary: Binary,
    /// A preset or a file. A console's adds the rules of its emulators [default: the container's]
    #[arg(long)]
    abi: Option<PathBuf>,
}

impl Binary {
    fn with_programs<T>(&self, work: impl FnOnce(&[Code<'_>]) -> Result<T>) -> Result<T> {
        let bytes = files::read(&self.file)?;
        let programs = self.programs(&bytes).map_err(|failure| failure.in_file(&self.file))?;
        work(&programs)
    }

    fn programs<'b>(&self, bytes: &'b [u8]) -> Result<Vec<Code<'b>>> {
        let extension = files::extension(&self.file);
        let programs: Vec<Code<'_>> = if extension == "dksh" || bytes.starts_with(b"DKSH") {
            warpsmith::read_dksh(bytes)?.map(Code::from).collect()
        } else if extension == "gsh" || bytes.starts_with(b"Gfx2") {
            warpsmith::read_gsh(bytes)?.map(Code::from).collect()
        } else if extension == "cubin" || bytes.starts_with(&object::elf::ELFMAG) {
            cubin::read(bytes)?
        } else {
            let target = self.target.ok_or_else(|| Failure::usage("raw code needs `--target`"))?;
            return Ok(vec![Code::raw(target, bytes)?]);
        };
        match (self.target, programs.first()) {
            (Some(asked), Some(first))
                if asked.isa() != first.target.isa()
                    && !(asked.isa().is_maxwell() && first.target.isa().is_maxwell()) =>
            {
                Err(Failure::new(format!("this is code for {}, not for {asked}", first.target)))
            }
            _ => Ok(programs),
        }
    }
}

impl Disasm {
    pub fn perform(&self) -> Result<()> {
        let in_file = |failure: Failure| failure.in_file(&self.binary.file);
        files::print(self.binary.with_programs(|programs| listing(programs).map_err(in_file))?)
    }
}

impl Check {
    pub fn perform(&self) -> Result<()> {
        let path = &self.binary.file;
        let abi = self.abi.as_deref().map(abi_file::load).transpose()?;
        let mut has_failed = false;
        let report = self.binary.with_programs(|programs| {
            let mut report = String::new();
            for (index, program) in programs.iter().enumerate() {
                let which =
                    if programs.len() > 1 { format!("program {index}: ") } else { String::new() };
                let mut program = program.clone();
                program.limits.emulators =
                    abi.as_ref().map_or(program.limits.emulators, |it| it.abi.emulator_safe);
                for finding in program.check().map_err(|failure| failure.in_file(path))? {
                    has_failed |= !finding.is_note;
                    let _ = writeln!(report, "{}: {which}{finding}", path.display());
                }
            }
            Ok(report)
        })?;
        files::print(&report)?;
        if has_failed { Err(Failure::shown()) } else { Ok(()) }
    }
}

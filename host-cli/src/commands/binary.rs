//! `disasm`, `asm` and `check`: the commands on finished machine code.

use std::fmt::Write;
use std::path::PathBuf;

use warpsmith::{Program, Stage, Target};

use crate::failure::{Failure, Result};
use crate::{arguments, chip, files};

#[derive(clap::Args)]
struct Binary {
    /// Raw machine code, or a container
    file: PathBuf,
    /// The chip; a container needs none
    #[arg(short, long, value_parser = arguments::target)]
    target: Option<Target>,
}

/// List machine code
#[derive(clap::Args)]
pub struct Disasm {
    #[command(flatten)]
    binary: Binary,
}

/// Look for hazards and illegal code on every path
#[derive(clap::Args)]
pub struct Check {
    #[command(flatten)]
    binary: Binary,
}

/// Assemble a listing
#[derive(clap::Args)]
pub struct Asm {
    /// A listing, as `disasm` prints it
    file: PathBuf,
    /// The chip
    #[arg(short, long, value_parser = arguments::target)]
    target: Target,
    /// Where the raw machine code goes
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// Close the code with the padding that compiled code has
    #[arg(long)]
    pad: bool,
    /// Write the code without checking it
    #[arg(long)]
    no_check: bool,
}

impl Binary {
    fn with_programs<T>(&self, work: impl FnOnce(&[Program<'_>]) -> Result<T>) -> Result<T> {
        let bytes = files::read(&self.file)?;
        let programs = self.programs(&bytes).map_err(|failure| failure.in_file(&self.file))?;
        work(&programs)
    }

    fn programs<'b>(&self, bytes: &'b [u8]) -> Result<Vec<Program<'b>>> {
        let extension = files::extension(&self.file);
        let programs: Vec<Program<'_>> = if extension == "dksh" || bytes.starts_with(b"DKSH") {
            warpsmith::read_dksh(bytes)?.collect()
        } else if extension == "gsh" || bytes.starts_with(b"Gfx2") {
            warpsmith::read_gsh(bytes)?.collect()
        } else {
            let target = self.target.ok_or_else(|| Failure::usage("raw code needs `--target`"))?;
            return Ok(vec![raw_program(target, bytes)?]);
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

/// Its register count is 0, for unknown, and its stage means nothing.
pub fn raw_program(target: Target, code: &[u8]) -> Result<Program<'_>> {
    if code.is_empty() {
        return Err(Failure::new("there is no code"));
    }
    files::refuse_other_kinds(code, "raw machine code")?;
    Ok(Program::bare(target, Stage::Compute, code))
}

/// A listing of each program, under a comment with what its header says.
pub fn listing(programs: &[Program<'_>]) -> Result<String> {
    let mut text = String::new();
    for (index, program) in programs.iter().enumerate() {
        if program.registers != 0 {
            let Program { stage, registers, local_bytes, .. } = program;
            let needs = format!("{registers} registers, {local_bytes} bytes of local memory");
            let _ = writeln!(text, "// program {index}: {stage}, {needs}");
        }
        text += &chip::disassemble(program)?;
        if let Some(copy) = program.copy_shader {
            let _ = writeln!(text, "// its copy shader: {} registers", copy.registers);
            text += &chip::disassemble(&raw_program(program.target, copy.code)?)?;
        }
    }
    Ok(text)
}

/// A failure with every finding of the checker, if it has any.
pub fn require_clean(program: &Program<'_>) -> Result<()> {
    Failure::from_findings(chip::check(program)?)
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
        let report = self.binary.with_programs(|programs| {
            let mut report = String::new();
            for (index, program) in programs.iter().enumerate() {
                let which =
                    if programs.len() > 1 { format!("program {index}: ") } else { String::new() };
                for finding in chip::check(program).map_err(|failure| failure.in_file(path))? {
                    let _ = writeln!(report, "{}: {which}{finding}", path.display());
                }
            }
            Ok(report)
        })?;
        files::print(&report)?;
        if report.is_empty() { Ok(()) } else { Err(Failure::shown()) }
    }
}

impl Asm {
    pub fn perform(&self) -> Result<()> {
        files::refuse_overwrite(&self.output, &self.file)?;
        let code = self.assemble().map_err(|failure| failure.in_file(&self.file))?;
        files::write(&self.output, code)
    }

    fn assemble(&self) -> Result<Vec<u8>> {
        let code = chip::assemble(self.target, &files::read_text(&self.file)?, self.pad)?;
        let program = raw_program(self.target, &code)?;
        if !self.no_check {
            require_clean(&program)?;
        }
        Ok(code)
    }
}

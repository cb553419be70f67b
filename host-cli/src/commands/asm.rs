//! `asm`: a listing to raw code or to a container.

use std::path::PathBuf;

use warpsmith::Target;

use super::compile::Emit;
use crate::arguments::{self, Machine};
use crate::code::{self, Code, Purpose, sized};
use crate::failure::{Failure, Message, Result};
use crate::storage::Storage;
use crate::{cubin, files, outputs};

#[derive(clap::Args)]
pub struct Asm {
    /// A listing, as `disasm` prints it
    file: PathBuf,
    /// The chip
    #[arg(short, long, value_parser = arguments::target)]
    target: Target,
    /// Where the code goes: a .dksh, .gsh or .cubin file, or else raw
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// Close the code with the padding that compiled code has
    #[arg(long)]
    pad: bool,
    /// Write the code without checking it
    #[arg(long)]
    no_check: bool,
}

impl Asm {
    pub fn perform(&self) -> Result<()> {
        files::refuse_overwrite(&self.output, &self.file)?;
        let format = Emit::of_file(&self.output).unwrap_or(Emit::Raw);
        if !matches!(format, Emit::Raw | Emit::Dksh | Emit::Gsh | Emit::Cubin) {
            let why = format!(
                "`asm` writes raw code or a container, but this name stands for {format} output"
            );
            return Err(Failure::usage(why).in_file(&self.output));
        }
        format.admit(Machine::Chip(self.target), 1)?;
        let bytes = files::read_text(&self.file).and_then(|listing| match format {
            Emit::Raw => self.raw(&listing),
            _ => self.container(&listing, format),
        });
        outputs::write(&self.output, bytes.map_err(|failure| failure.in_file(&self.file))?)
    }

    fn raw(&self, listing: &str) -> Result<Vec<u8>> {
        let code = code::assemble(self.target, listing, self.pad)?;
        self.check(&Code::raw(self.target, &code)?)?;
        Ok(code)
    }

    fn container(&self, listing: &str, format: Emit) -> Result<Vec<u8>> {
        let mut arguments = 0;
        for purpose in Purpose::all_in(listing) {
            match purpose? {
                Purpose::Cuda { arguments: count } if format == Emit::Cubin => arguments = count,
                Purpose::Preset(preset) if format.abi() == Some(preset) => {}
                other => {
                    let cure = format!(
                        "compile the shader to a .{format} file and list that, or remove the line"
                    );
                    return Err(Failure::new(format!(
                        "`{other}` says that this code is for another driver; {cure}"
                    )));
                }
            }
        }
        let mut storage = Storage::new(None);
        let programs = storage
            .lend(|memory| warpsmith::assemble_programs(listing, self.target, self.pad, memory));
        let programs = programs.map_err(|error| Failure::from_core(error, listing.as_bytes()))?;
        for &program in programs {
            // What only an emulator minds is left to `check`.
            let mut code = Code::from(program);
            code.limits.emulators = false;
            if format == Emit::Cubin {
                code.banks = vec![(cubin::DATA_BANK, program.data)];
            }
            self.check(&code)?;
        }
        match (format, programs) {
            (Emit::Dksh, _) => sized(|out| warpsmith::write_dksh(programs, out)),
            (Emit::Gsh, _) => sized(|out| warpsmith::write_gsh(programs, out)),
            (_, [kernel]) => cubin::write(kernel, arguments),
            _ => Err(Failure::new("a cubin holds one program")),
        }
    }

    fn check(&self, code: &Code<'_>) -> Result<()> {
        if self.no_check {
            return Ok(());
        }
        // Listings stay valid across releases, and the first one's fetches had no phase.
        let (phases, faults): (Vec<_>, Vec<_>) =
            code.check()?.into_iter().partition(|it| it.rule == "texture-phase");
        phases.iter().for_each(|it| Message::warning(it).in_file(&self.file).show());
        Failure::from_findings(faults.iter().map(ToString::to_string).collect())
    }
}

//! `launch`: runs a raw compute kernel on files.

use std::path::{Path, PathBuf};

use warpsmith::{Stage, Target};

use crate::code::Code;
use crate::failure::{Failure, Result};
use crate::outputs::{Claims, Outputs};
use crate::simulator::{self, Kernel};
use crate::trace::Trace;
use crate::{arguments, files};

#[derive(clap::Args)]
pub struct Launch {
    /// Raw machine code
    code: PathBuf,
    /// The chip
    #[arg(short, long, value_parser = arguments::target)]
    target: Target,
    /// How many blocks to run
    #[arg(long, value_name = "X,Y,Z", default_value = "1", value_parser = arguments::extent)]
    grid: [u32; 3],
    /// How many threads a block has
    #[arg(long, value_name = "X,Y,Z", value_parser = arguments::extent)]
    block: [u32; 3],
    /// The next pointer argument: its first contents, and where its last contents go
    #[arg(long = "buffer", value_name = "IN[=OUT]", value_parser = buffer)]
    buffers: Vec<(PathBuf, Option<PathBuf>)>,
    /// The contents of a constant bank
    #[arg(long = "bank", value_name = "N=FILE", value_parser = bank)]
    banks: Vec<(u32, PathBuf)>,
    /// The declared register count [default: all that the chip has]
    #[arg(long, value_name = "N")]
    registers: Option<u32>,
    /// The declared size of the control-flow stack, in the chip's entries [default: ample]
    #[arg(long, value_name = "N")]
    stack: Option<u32>,
    /// Bytes of shared memory for each block
    #[arg(long, value_name = "BYTES", default_value_t = 0)]
    shared: u32,
    /// Bytes of local memory for each thread
    #[arg(long, value_name = "BYTES", default_value_t = 0)]
    local: u32,
    /// Write a line of JSON for each instruction that runs, even if the kernel then fails
    #[arg(long, value_name = "FILE")]
    trace: Option<PathBuf>,
}

fn buffer(text: &str) -> std::result::Result<(PathBuf, Option<PathBuf>), &'static str> {
    match text.split_once('=') {
        None => Ok((text.into(), None)),
        Some(("", _) | (_, "")) => Err("expected a file name on each side of `=`"),
        Some((input, output)) => Ok((input.into(), Some(output.into()))),
    }
}

fn bank(text: &str) -> std::result::Result<(u32, PathBuf), &'static str> {
    let parsed =
        text.split_once('=').and_then(|(bank, file)| Some((bank.parse().ok()?, file.into())));
    parsed.ok_or("expected a bank's number, `=` and a file name")
}

impl Launch {
    pub fn perform(&self) -> Result<()> {
        simulator::check_grid(self.grid)?;
        // A buffer may go back to the file that it came from.
        let mut claims = Claims::default();
        for (input, output) in &self.buffers {
            let mut kept = output.iter().filter(|output| !files::is_null_device(output));
            kept.try_for_each(|output| claims.add(output, input.display()))?;
        }
        claims.spare(self.banks.iter().map(|(_, file)| file).chain([&self.code]))?;
        let code = files::read(&self.code)?;
        let buffers = self.buffers.iter().map(|(input, _)| files::read(input));
        let banks = self.banks.iter().map(|(bank, file)| Ok((*bank, files::read(file)?)));
        let (buffers, banks) = (buffers.collect::<Result<_>>()?, banks.collect::<Result<_>>()?);
        let blame = |failure: Failure| failure.in_file(&self.code);
        let code = Code::raw(self.target, &code).map_err(blame)?;
        let trace = self.trace.as_deref().map(|path| self.trace(path)).transpose()?;
        let kernel = Kernel {
            grid: self.grid,
            block: self.block,
            buffers,
            banks,
            registers: self.registers,
            stack_entries: self.stack,
            shared_bytes: self.shared,
            local_bytes: self.local,
            tracer: trace.as_ref().map(|trace| trace.tracer(Stage::Compute.name())),
        };
        let results = simulator::launch(&code, kernel).map_err(blame);
        trace.map_or(Ok(()), |trace| trace.finish(results.is_ok()))?;
        let mut outputs = Outputs::default();
        for ((_, output), contents) in self.buffers.iter().zip(results?) {
            if let Some(output) = output {
                outputs.add(output, contents);
            }
        }
        outputs.commit()
    }

    fn trace(&self, path: &Path) -> Result<Trace> {
        let inputs = self.buffers.iter().map(|(input, _)| input);
        let inputs = inputs.chain(self.banks.iter().map(|(_, file)| file)).chain([&self.code]);
        Trace::create(path, inputs, self.buffers.iter().flat_map(|(_, output)| output))
    }
}

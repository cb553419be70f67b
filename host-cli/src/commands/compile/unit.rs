//! The compilation of one input.

use std::fmt::Display;
use std::io::Write;
use std::mem::MaybeUninit;
use std::path::Path;
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use warpsmith::internals::harness::verify::{self, Report};
use warpsmith::internals::ir::Shader;
use warpsmith::{Error, ErrorKind, Options, Pass, Program, Stage, inspect};

use super::{Compile, Study, UniformMode, counts};
use crate::abi_file::{NamedAbi, Preset};
use crate::arguments::Machine;
use crate::failure::{Failure, Result};
use crate::glsl;
use crate::input::Input;
use crate::storage::Storage;

#[derive(Clone)]
pub struct Compiler<'a> {
    /// Whether uniforms go to registers if all of a job's inputs allow it.
    prefers_registers: bool,
    machine: Machine,
    options: Options<'a>,
    glsl: glsl::Settings,
    study: &'a Study,
}

pub struct Unit<'s> {
    pub input: &'s Input,
    pub machine: Machine,
    /// With no code, if the machine is the IR.
    pub program: Program<'s>,
    time: Duration,
    storage_bytes: usize,
    verified: Option<Report>,
}

impl<'a> Compiler<'a> {
    pub fn new(command: &'a Compile, abi: &'a NamedAbi) -> Self {
        let mut options = command.tuning.options(command.machine(), &abi.abi);
        options.stage = command.stage;
        options.entry_point = command.entry.as_deref();
        let mut glsl = command.glsl.clone();
        if abi.preset == Preset::Deko3d {
            glsl.defines.insert(0, ("DEKO3D".to_owned(), "100".to_owned()));
        }
        command.terascale.apply(&mut options);
        let usual = if abi.preset == Preset::Gx2 { UniformMode::Auto } else { UniformMode::Block };
        let prefers_registers =
            command.terascale.uniform_mode.unwrap_or(usual) == UniformMode::Auto;
        Self { prefers_registers, machine: command.machine(), options, glsl, study: &command.study }
    }

    pub fn load(&self, path: &Path, stage: Option<Stage>) -> Result<Input> {
        Input::load(path, stage.or(self.options.stage), &self.glsl)
    }

    /// One mode holds for a whole draw, so it is chosen for shaders together.
    pub fn with_uniform_mode(&self, inputs: &[Input]) -> Self {
        let mut trial = self.clone();
        trial.options.uniform_registers = true;
        let compiles = |input| trial.timed(input, &mut Storage::new(None)).is_ok();
        if self.prefers_registers && inputs.iter().all(compiles) { trial } else { self.clone() }
    }

    pub fn compile<'s>(&self, input: &'s Input, storage: &'s mut Storage) -> Result<Unit<'s>> {
        if !self.study.dump.is_empty() {
            self.dump(input)?;
        }
        let mut best = Duration::MAX;
        for _ in 1..self.study.repeat.map_or(1, u32::from) {
            best = best.min(self.timed(input, storage)?.time);
        }
        let unit = self.timed(input, storage)?;
        let verified = self.study.verify.then(|| self.verify(&unit)).transpose();
        let verified = verified.map_err(|failure| failure.in_file(&input.path))?;
        Ok(Unit { time: best.min(unit.time), verified, ..unit })
    }

    fn timed<'s>(&self, input: &'s Input, storage: &'s mut Storage) -> Result<Unit<'s>> {
        let result = storage.lend(|memory| {
            let (storage_bytes, start) = (memory.len(), Instant::now());
            let program = self.translate(input, memory, |_, _| {})?;
            let time = start.elapsed();
            Ok(Unit { input, machine: self.machine, program, time, storage_bytes, verified: None })
        });
        result.map_err(|error| match (error.kind, self.study.memory) {
            (ErrorKind::StorageFull, Some(bytes)) => {
                let text = format!("{}: this shader needs more than {bytes} bytes", error.kind);
                Failure::new(text).in_file(&input.path)
            }
            (ErrorKind::StorageFull, None) => {
                let text = format!("{}: more than 1 GiB needs `--memory`", error.kind);
                Failure::new(text).in_file(&input.path)
            }
            _ => input.blame(error),
        })
    }

    fn translate<'s>(
        &self,
        input: &Input,
        memory: &'s mut [MaybeUninit<u8>],
        show: impl FnMut(Pass, &dyn Display),
    ) -> std::result::Result<Program<'s>, Error> {
        let options = input.options(self.options);
        if self.machine != Machine::Ir {
            return inspect::compile(&input.bytes, &options, memory, show);
        }
        let ir = inspect::optimize(&input.bytes, &options, memory, show)?;
        let mut program = Program::bare(options.target, ir.stage(), &[]);
        program.peak_bytes = ir.peak_bytes();
        program.reflection = ir.into_reflection();
        Ok(program)
    }

    /// A compilation of its own, so that printing is no part of the measured one.
    fn dump(&self, input: &Input) -> Result<()> {
        let (mut text, mut passes) = (String::new(), vec!["all"]);
        let mut observer = |pass: Pass, form: &dyn Display| {
            let pass = pass.name();
            if self.study.dump.iter().any(|wanted| wanted == pass || wanted == "all") {
                text += &format!("// after {pass}\n{form}");
            }
            if !passes.contains(&pass) {
                passes.push(pass);
            }
        };
        let result = Storage::new(None)
            .lend(|memory| self.translate(input, memory, &mut observer).map(drop));
        let _ = std::io::stderr().write_all(text.as_bytes());
        result.map_err(|error| input.blame(error))?;
        match self.study.dump.iter().find(|wanted| !passes.contains(&wanted.as_str())) {
            Some(pass) => {
                Err(Failure::usage(format!("no pass `{pass}` ran; use {}", passes.join(", "))))
            }
            None => Ok(()),
        }
    }

    /// The optimised IR, before it is lowered for a chip.
    pub fn show_ir(&self, input: &Input, show: fn(&Shader<'_>) -> String) -> Result<String> {
        let options = input.options(self.options);
        let text = Storage::new(None).lend(|memory| {
            inspect::optimize(&input.bytes, &options, memory, |_, _| {}).map(|ir| show(ir.shader()))
        });
        text.map_err(|error| input.blame(error))
    }

    fn verify(&self, unit: &Unit<'_>) -> Result<Report> {
        let (input, options) = (&unit.input.bytes, &unit.input.options(self.options));
        match self.machine {
            Machine::Ir => verify::verify_optimizer(input, options),
            _ => verify::verify(input, options, &unit.program),
        }
        .map_err(Failure::new)
    }
}

impl Unit<'_> {
    pub fn stats(&self) -> Value {
        let program = &self.program;
        let mut stats = json!({
            "input": self.input.path.to_string_lossy(),
            "target": self.machine.name(),
            "stage": program.stage.name(),
            "code_bytes": program.code.len(),
            "registers": program.registers,
            "local_bytes": program.local_bytes,
            "stack_entries": program.stack_entries,
            "compile_us": self.time.as_nanos() as f64 / 1000.0,
            "storage_bytes": self.storage_bytes,
            "peak_bytes": program.peak_bytes,
        });
        if self.machine != Machine::Ir {
            counts::of(program).into_iter().for_each(|(key, count)| stats[key] = count.into());
        }
        if let Some(Report { values, coverage }) = self.verified {
            stats["verified_values"] = values.into();
            stats["verified_coverage"] = coverage.into();
        }
        stats
    }
}

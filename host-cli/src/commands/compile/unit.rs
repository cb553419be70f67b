//! The compilation of one input.

use std::collections::HashMap;
use std::io::Write;
use std::mem::MaybeUninit;
use std::path::Path;
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use warpsmith::decode::Counts;
use warpsmith::inspect::Snapshot;
use warpsmith::verify::{self, Report};
use warpsmith::{Error, ErrorKind, Options, Pass, Program, Reflection, Stage, inspect};

use super::{Compile, Study, UniformMode};
use crate::abi_file::{NamedAbi, Preset};
use crate::arguments::{Machine, Passes};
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
    glsl: &'a glsl::Settings,
    defines: Vec<(&'a str, &'a str)>,
    study: &'a Study,
}

/// An input, and the stage that comes before it in its pipeline.
#[derive(Clone, Copy)]
pub struct Task<'s> {
    pub input: &'s Input,
    pub previous: Option<Reflection<'s>>,
}

pub struct Unit<'s> {
    pub task: Task<'s>,
    pub machine: Machine,
    pub result: Compiled<'s>,
    time: Duration,
    storage_bytes: usize,
    verified: Option<Report>,
}

pub struct Compiled<'s> {
    pub stage: Stage,
    pub reflection: Reflection<'s>,
    peak_bytes: usize,
    /// There is none if the machine is the IR.
    pub program: Option<Program<'s>>,
}

impl<'a> Compiler<'a> {
    pub fn new(command: &'a Compile, abi: &'a NamedAbi) -> Self {
        let mut options = command.tuning.options(command.machine(), &abi.abi);
        options.entry_point = command.entry.as_deref();
        command.glsl.apply(&mut options);
        command.terascale.apply(&mut options);
        let usual = if abi.preset == Preset::Gx2 { UniformMode::Auto } else { UniformMode::Block };
        let prefers_registers =
            command.terascale.uniform_mode.unwrap_or(usual) == UniformMode::Auto;
        let (machine, glsl, study) = (command.machine(), &command.glsl, &command.study);
        Self { prefers_registers, machine, options, glsl, defines: glsl.defines(), study }
    }

    pub fn load(&self, path: &Path, stage: Option<Stage>) -> Result<Input> {
        Input::load(path, stage, self.glsl)
    }

    pub fn options<'t>(&'t self, task: &'t Task<'_>) -> Options<'t> {
        let mut options = task.input.options(self.options);
        (options.previous_stage, options.glsl.defines) = (task.previous.as_ref(), &self.defines);
        options
    }

    /// One mode holds for a whole draw, so it is chosen for shaders together.
    pub fn with_uniform_mode<'i>(&self, mut inputs: impl Iterator<Item = &'i Input>) -> Self {
        let mut trial = self.clone();
        trial.options.uniform_registers = true;
        let compiles =
            |input| trial.timed(Task { input, previous: None }, &mut Storage::new(None)).is_ok();
        if self.prefers_registers && inputs.all(compiles) { trial } else { self.clone() }
    }

    pub fn compile<'s>(&self, task: Task<'s>, storage: &'s mut Storage) -> Result<Unit<'s>> {
        if !self.study.dump.is_empty() {
            self.dump(&task)?;
        }
        let mut best = Duration::MAX;
        for _ in 1..self.study.repeat.map_or(1, u32::from) {
            best = best.min(self.timed(task, storage)?.time);
        }
        let unit = self.timed(task, storage)?;
        let verified = self.study.verify.then(|| self.verify(&unit)).transpose();
        let verified = verified.map_err(|failure| failure.in_file(&task.input.path))?;
        Ok(Unit { time: best.min(unit.time), verified, ..unit })
    }

    fn timed<'s>(&self, task: Task<'s>, storage: &'s mut Storage) -> Result<Unit<'s>> {
        let result = storage.lend(|memory| {
            let (storage_bytes, start) = (memory.len(), Instant::now());
            let result = self.translate(&task, memory, |_, _| {})?;
            let time = start.elapsed();
            Ok(Unit { task, machine: self.machine, result, time, storage_bytes, verified: None })
        });
        result.map_err(|error| match (error.kind, self.study.memory) {
            (ErrorKind::StorageFull, Some(bytes)) => {
                let text = format!("{}: this shader needs more than {bytes} bytes", error.kind);
                Failure::new(text).in_file(&task.input.path)
            }
            (ErrorKind::StorageFull, None) => {
                let text = format!("{}: more than 1 GiB needs `--memory`", error.kind);
                Failure::new(text).in_file(&task.input.path)
            }
            _ => task.input.blame(error),
        })
    }

    fn translate<'s>(
        &self,
        task: &Task<'_>,
        memory: &'s mut [MaybeUninit<u8>],
        show: impl FnMut(Pass, &Snapshot<'_, '_>),
    ) -> std::result::Result<Compiled<'s>, Error> {
        let (input, options) = (task.input, self.options(task));
        if self.machine != Machine::Ir {
            let program = inspect::compile(&input.bytes, &options, memory, show)?;
            let Program { stage, reflection, peak_bytes, .. } = program;
            return Ok(Compiled { stage, reflection, peak_bytes, program: Some(program) });
        }
        let ir = inspect::optimize(&input.bytes, &options, memory, show)?;
        let (stage, peak_bytes) = (ir.stage(), ir.peak_bytes());
        Ok(Compiled { stage, peak_bytes, reflection: ir.into_reflection(), program: None })
    }

    /// A compilation of its own, so that printing is no part of the measured one.
    fn dump(&self, task: &Task<'_>) -> Result<()> {
        let input = task.input;
        let (mut text, mut idle) = (String::new(), self.study.dump.clone());
        let result = Storage::new(None).lend(|memory| {
            text = format!("// {}\n", input.path.display());
            let mut runs = HashMap::new();
            let show = |pass: Pass, form: &Snapshot<'_, '_>| {
                if self.study.dump.iter().any(|wanted| wanted.includes(pass)) {
                    let part = form.part().map(|part| format!(", in the {part}"));
                    let heading = format!("// after {pass}{}", part.unwrap_or_default());
                    text += &match *runs
                        .entry(heading.clone())
                        .and_modify(|run| *run += 1)
                        .or_insert(1)
                    {
                        1 => format!("{heading}\n{form}"),
                        run => format!("{heading}, run {run}\n{form}"),
                    };
                }
                idle.retain(|wanted| !wanted.includes(pass));
            };
            self.translate(task, memory, show).map(drop)
        });
        for wanted in idle.iter().filter(|_| result.is_ok()) {
            if let Passes::Only(pass) = wanted {
                text += &format!("// {pass} did not run for {}\n", input.path.display());
            }
        }
        let _ = std::io::stderr().write_all(text.as_bytes());
        result.map_err(|error| input.blame(error))
    }

    fn verify(&self, unit: &Unit<'_>) -> Result<Report> {
        let (input, options) = (&unit.task.input.bytes, &self.options(&unit.task));
        match &unit.result.program {
            Some(program) => verify::program(input, options, program),
            None => verify::optimizer(input, options),
        }
        .map_err(Failure::new)
    }
}

impl Unit<'_> {
    /// The keys that the statistics and the reflection share. The IR needs nothing of a chip.
    pub fn summary(&self) -> Value {
        let program = self.result.program.as_ref();
        json!({
            "input": self.task.input.path.to_string_lossy(),
            "target": self.machine.name(),
            "stage": self.result.stage.name(),
            "registers": program.map_or(0, |it| it.registers),
            "local_bytes": program.map_or(0, |it| it.local_bytes),
            "stack_entries": program.map_or(0, |it| it.stack_entries),
        })
    }

    pub fn stats(&self) -> Value {
        let (mut stats, program) = (self.summary(), self.result.program.as_ref());
        stats["code_bytes"] = program.map_or(0, |it| it.code.len()).into();
        stats["compile_us"] = (self.time.as_nanos() as f64 / 1000.0).into();
        stats["storage_bytes"] = self.storage_bytes.into();
        stats["peak_bytes"] = self.result.peak_bytes.into();
        if let Some(counts) = program.map(Counts::of) {
            stats["instructions"] = counts.instructions.into();
            stats["cycles"] = counts.cycles.into();
            stats["occupancy"] = counts.occupancy.into();
            let Counts { stalls, bundles, clauses, .. } = counts;
            for (key, count) in [("stalls", stalls), ("bundles", bundles), ("clauses", clauses)] {
                count.inspect(|&count| stats[key] = count.into());
            }
        }
        if let Some(Report { values, coverage, .. }) = self.verified {
            stats["verified_values"] = values.into();
            stats["verified_coverage"] = coverage.into();
        }
        stats
    }
}

//! The compilation of one input.

use std::mem::MaybeUninit;
use std::path::Path;
use std::time::{Duration, Instant};

use warpsmith::inspect::Snapshot;
use warpsmith::verify::{self, Report};
use warpsmith::{
    Abi, Error, ErrorKind, Link, Options, Pass, Program, Reflection, Source, Stage, Warning,
    inspect,
};

use super::entries::Entry;
use super::{Compile, Study, UniformMode};
use crate::abi_file::{NamedAbi, Preset};
use crate::arguments::Machine;
use crate::failure::{Failure, Result};
use crate::input::Input;
use crate::storage::Storage;
use crate::{glsl, linking};

#[derive(Clone)]
pub struct Compiler<'a> {
    /// Whether uniforms go to registers if all of a job's inputs allow it.
    prefers_registers: bool,
    machine: Machine,
    pub preset: Preset,
    options: Options<'a>,
    glsl: &'a glsl::Settings,
    defines: Vec<(&'a str, &'a str)>,
    study: &'a Study,
}

/// An input, and its place in its pipeline.
#[derive(Clone, Copy)]
pub struct Task<'s> {
    pub input: &'s Input,
    pub previous: Option<Reflection<'s>>,
    pub next: Option<Stage>,
    pub link: Link<'s>,
    pub exports_primitive_id: bool,
}

impl<'s> Task<'s> {
    pub fn alone(input: &'s Input) -> Self {
        Self { input, previous: None, next: None, link: Link::NONE, exports_primitive_id: false }
    }
}

pub struct Unit<'s> {
    pub task: Task<'s>,
    pub machine: Machine,
    pub result: Compiled<'s>,
    pub time: Duration,
    pub storage_bytes: usize,
    pub verified: Option<Report>,
}

pub struct Compiled<'s> {
    pub stage: Stage,
    pub reflection: Reflection<'s>,
    pub peak_bytes: usize,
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
        Self {
            prefers_registers,
            machine,
            preset: abi.preset,
            options,
            glsl,
            defines: glsl.defines(),
            study,
        }
    }

    pub fn abi(&self) -> &Abi {
        self.options.abi
    }

    pub fn load(&self, entry: &Entry<'_>) -> Result<Input> {
        let mut input = Input::load(entry.path, entry.stage, self.glsl)?;
        input.entry_point.clone_from(&entry.name);
        Ok(input)
    }

    pub fn options<'t>(&'t self, task: &'t Task<'_>) -> Options<'t> {
        let mut options = task.input.options(self.options);
        (options.previous_stage, options.glsl.defines) = (task.previous.as_ref(), &self.defines);
        options.feeds_geometry |= task.next == Some(Stage::Geometry);
        options.feeds_tessellation |=
            matches!(task.next, Some(Stage::TessControl | Stage::TessEvaluation));
        options.exports_primitive_id |= task.exports_primitive_id;
        options.link = task.link;
        options
    }

    /// Only the module can tell, if its name does not.
    pub fn stage_within(&self, path: &Path) -> Option<Stage> {
        let input = Input::load(path, None, self.glsl).ok()?;
        let task = Task::alone(&input);
        let read = |memory| {
            inspect::optimize(&input.bytes, &self.options(&task), memory, |_, _| {})
                .map(|ir| ir.stage())
        };
        Storage::new(None).lend(read).ok()
    }

    /// A link for each stage of a pipeline. A stage that fails has its failure there, and leaves the others alone.
    pub fn link<'s>(
        &self,
        stages: &[(&Input, Option<Stage>)],
        storage: &'s mut Storage,
    ) -> Vec<Result<Link<'s>>> {
        let tasks: Vec<_> = stages.iter().map(|&(input, _)| Task::alone(input)).collect();
        let source = |(task, &(_, stage))| {
            let mut options = self.options(task);
            options.stage = stage;
            Source { input: &task.input.bytes, options }
        };
        match linking::links(&Vec::from_iter(tasks.iter().zip(stages).map(source)), storage) {
            Ok(links) => links.iter().copied().map(Ok).collect(),
            Err((index, error)) => {
                let mut links = vec![Ok(Link::NONE); stages.len()];
                links[index] = Err(stages[index].0.blame(error));
                links
            }
        }
    }

    /// One mode holds for a whole draw, so it is chosen for shaders together.
    pub fn with_uniform_mode<'i>(&self, mut inputs: impl Iterator<Item = &'i Input>) -> Self {
        let mut trial = self.clone();
        trial.options.uniform_registers = true;
        let suits = |input| {
            trial.timed(Task::alone(input), &mut Storage::new(None)).is_ok_and(|unit| {
                let mut warnings = unit.result.program.iter().flat_map(|it| it.warnings(false));
                !warnings.any(|it| matches!(it, Warning::Packed(_)))
            })
        };
        if self.prefers_registers && inputs.all(suits) { trial } else { self.clone() }
    }

    pub fn compile<'s>(&self, task: Task<'s>, storage: &'s mut Storage) -> Result<Unit<'s>> {
        if !self.study.dump.is_empty() {
            self.dump(&task, &self.study.dump)?;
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
                let advice = |next: usize| format!("; try `--memory {}K`", next.div_ceil(1 << 10));
                let advice = error.storage_to_try.map(advice).unwrap_or_default();
                let text =
                    format!("{}: this shader needs more than {bytes} bytes{advice}", error.kind);
                Failure::new(text).in_file(&task.input.path)
            }
            (ErrorKind::StorageFull, None) => {
                let text = format!("{}: more than 1 GiB needs `--memory`", error.kind);
                Failure::new(text).in_file(&task.input.path)
            }
            _ => task.input.blame(error),
        })
    }

    pub fn translate<'s>(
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

    fn verify(&self, unit: &Unit<'_>) -> Result<Report> {
        let (input, options) = (&unit.task.input.bytes, &self.options(&unit.task));
        match &unit.result.program {
            Some(program) => verify::program(input, options, program),
            None => verify::optimizer(input, options),
        }
        .map_err(Failure::new)
    }
}

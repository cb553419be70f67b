//! A wavefront simulator that runs the encoded bytes, and traps where the hardware would go wrong
//! silently.

mod alu;
mod arithmetic;
mod buffers;
mod compression;
mod control;
mod doubles;
mod fetch;
mod float_mode;
mod interpolation;
mod memory;
mod registers;
mod resources;
mod shares;
mod stack;
mod texture;
mod wave;

use alloc::boxed::Box;
use alloc::format;
use alloc::vec::Vec;
use core::cell::OnceCell;
use core::fmt::Display;

pub use fetch::FETCH_RESOURCES;
pub use float_mode::FloatMode;
pub use interpolation::{Interpolator, Pair, Parameter, Raster};
pub use resources::{Bindings, Bound, Buffer, Contents, Memories, Resources, Store, View};
pub use wave::{Lanes, POISON, Wave, each, first_lanes};

use self::wave::Clause;
use super::chip::Chip;
use super::code::{Code, Group, Unreadable};
use crate::chip::terascale::{Cf, Fetch};
use crate::reference::trace::Tracer;
use crate::reference::view::{Instruction, terascale as view};
use crate::reference::world::{Cause, Site, Trap};

/// What a driver programs besides the code.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    pub registers: u32,
    pub stack_size: u32,
    pub scratch_bytes: u32,
}

impl Limits {
    /// What is not given is all that the chip has.
    pub fn or_all(registers: Option<u32>, stack_size: Option<u32>, scratch_bytes: u32) -> Self {
        let (registers, stack_size) =
            (registers.unwrap_or(124), stack_size.unwrap_or(u8::MAX.into()));
        Self { registers, stack_size, scratch_bytes }
    }
}

/// A control-flow instruction with its clause.
struct Step {
    cf: Cf,
    groups: Vec<Group>,
    fetches: Vec<(u32, Fetch)>,
}

/// A program that is ready to run.
pub struct Machine {
    pub chip: Chip,
    pub limits: Limits,
    pub float_mode: FloatMode,
    pub tracer: Option<Tracer>,
    /// What `CALL_FS` calls.
    pub fetch_shader: Option<Box<Machine>>,
    code: Vec<u8>,
    /// Each is decoded when it is first reached, since any number of them can share a long clause.
    steps: Vec<OnceCell<Result<Step, Unreadable>>>,
}

/// What a wavefront shares with others.
pub struct World<'a> {
    pub bindings: &'a mut dyn Bindings,
    /// In fragment programs.
    pub raster: Option<&'a dyn Interpolator>,
    /// How many instructions one wavefront may execute.
    pub step_limit: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Running,
    Finished,
    /// Run it again once the rest of the workgroup has arrived.
    AtBarrier,
}

/// One wavefront while it runs.
struct Run<'a, 'w> {
    machine: &'a Machine,
    wave: &'a mut Wave,
    world: &'a mut World<'w>,
}

impl Step {
    fn read(code: Code<'_>, address: u32) -> Result<Self, Unreadable> {
        let mut step = Self { cf: code.cf(address)?, groups: Vec::new(), fetches: Vec::new() };
        match &step.cf {
            Cf::Alu(clause) => step.groups = code.groups(clause).collect::<Result<_, _>>()?,
            Cf::Fetch(clause) => step.fetches = code.fetches(clause).collect::<Result<_, _>>()?,
            _ => {}
        }
        Ok(step)
    }
}

impl Machine {
    pub fn new(code: Code<'_>, limits: Limits) -> Self {
        let steps = (0..code.control_end()).map(|_| OnceCell::new()).collect();
        Self {
            chip: code.chip,
            limits,
            float_mode: FloatMode::USUAL,
            tracer: None,
            fetch_shader: None,
            code: code.bytes.into(),
            steps,
        }
    }

    fn step_at(&self, wave: &Wave, address: u32) -> Option<&Result<Step, Unreadable>> {
        let owner = self
            .fetch_shader
            .as_deref()
            .filter(|_| wave.after_fetch_shader.is_some())
            .unwrap_or(self);
        let code = Code { bytes: &owner.code, chip: self.chip };
        Some(owner.steps.get(address as usize)?.get_or_init(|| Step::read(code, address)))
    }

    /// The instruction that the next step runs, or the first of its group.
    pub fn next_instruction(&self, wave: &Wave) -> Option<Instruction> {
        let step = self.step_at(wave, wave.pc)?.as_ref().ok()?;
        match &wave.clause {
            None => Some(view::of_cf(self.chip, wave.pc, step.cf)),
            Some(Clause::Alu(state)) => {
                view::of_group(self.chip, step.groups.get(state.position)?.clone()).next()
            }
            Some(Clause::Fetch(state)) => {
                let &(address, fetch) = step.fetches.get(state.position)?;
                Some(view::of_fetch(self.chip, address, fetch))
            }
        }
    }

    /// Executes one control-flow instruction, ALU group or fetch.
    pub fn step(&self, wave: &mut Wave, world: &mut World<'_>) -> Result<Status, Trap> {
        let status = Run { machine: self, wave, world }.advance();
        status.map_err(|cause| cause.at(Site::Address(wave.address.saturating_mul(8))))
    }

    fn traced_step(&self, wave: &mut Wave, world: &mut World<'_>) -> Result<Status, Trap> {
        let Some(tracer) = &self.tracer else { return self.step(wave, world) };
        wave.journal.restart(true);
        let status = self.step(wave, world);
        let taken = tracer.take(wave.number, &wave.journal.records, status.as_ref().err());
        status.and_then(|status| Ok(taken.map(|()| status)?))
    }

    /// Steps until it reaches a barrier or ends.
    pub fn run(&self, wave: &mut Wave, world: &mut World<'_>) -> Result<Status, Trap> {
        loop {
            match self.traced_step(wave, world)? {
                Status::Running => {}
                stopped => return Ok(stopped),
            }
        }
    }
}

pub fn fault(what: impl Display) -> Cause {
    Cause::Fault(format!("{what}"))
}

pub fn unmodelled(what: impl Display) -> Cause {
    Cause::Unsupported(format!("{what}"))
}

fn out_of_range(what: &'static str, index: impl TryInto<u64>) -> Cause {
    Cause::OutOfRange { what, index: index.try_into().unwrap_or(u64::MAX) }
}

//! A wavefront simulator that runs the encoded bytes, and traps where the hardware would go wrong
//! silently.

mod alu;
mod arithmetic;
mod buffers;
mod control;
mod doubles;
mod fetch;
mod interpolation;
mod lds;
mod memory;
mod resources;
mod stack;
mod texture;
mod wave;

use alloc::format;
use alloc::vec::Vec;
use core::fmt::Display;

pub use interpolation::{Pair, Parameter, Raster};
pub use resources::{Memories, Resources, Store, View};
pub use wave::{Lanes, POISON, Wave, each, first_lanes};

use super::chip::Chip;
use super::code::{Code, Group, Unreadable};
use crate::device::{Cause, Device, Site, Trap};
use crate::isa::terascale::{Cf, Fetch};

/// What a driver programs besides the code.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    pub registers: u32,
    pub stack_size: u32,
    pub scratch_bytes: u32,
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
    pub resources: Resources,
    /// What cannot be read traps only if it is reached.
    steps: Vec<Result<Step, Unreadable>>,
}

/// What a wavefront shares with others.
pub struct World<'a> {
    pub device: &'a mut Device,
    pub memories: &'a mut Memories,
    /// In fragment programs.
    pub raster: Option<Raster<'a>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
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

impl Machine {
    pub fn new(code: Code<'_>, limits: Limits, resources: Resources) -> Self {
        let step = |address| {
            let mut step = Step { cf: code.cf(address)?, groups: Vec::new(), fetches: Vec::new() };
            match &step.cf {
                Cf::Alu(clause) => step.groups = code.groups(clause).collect::<Result<_, _>>()?,
                Cf::Fetch(clause) => {
                    step.fetches = code.fetches(clause).collect::<Result<_, _>>()?
                }
                _ => {}
            }
            Ok(step)
        };
        let steps = (0..code.control_end()).map(step).collect();
        Self { chip: code.chip, limits, resources, steps }
    }

    pub fn run(&self, wave: &mut Wave, world: &mut World<'_>) -> Result<Status, Trap> {
        let status = Run { machine: self, wave, world }.run();
        status.map_err(|cause| cause.at(Site::Address(wave.address.saturating_mul(8))))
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

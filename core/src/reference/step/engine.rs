//! The two simulators behind one set of methods.

use super::adapter::Adapter;
use super::{Barrier, Status};
use crate::chip::Isa;
use crate::chip::nvidia::BarrierMode;
use crate::chip::terascale::FlowOp;
use crate::interface::Stage;
use crate::reference::Limits;
use crate::reference::nvidia::simulate::{self as nvidia, Mask};
use crate::reference::terascale::{Code, simulate as terascale};
use crate::reference::trace::Journal;
use crate::reference::view::{Instruction, Register};
use crate::reference::world::{Cause, Site, Trap};

pub trait Engine: Send {
    fn width(&self) -> usize;
    fn start(&mut self, lanes: u64, helpers: u64);
    fn step(&mut self, host: Adapter<'_, '_>) -> Result<Status, Trap>;
    fn active(&self) -> u64;
    fn helpers(&self) -> u64;
    fn next_instruction(&self) -> Option<Instruction>;
    fn register(&self, register: Register, lane: usize) -> Option<u32>;
    /// Returns whether there is such a register to set.
    fn set_register(&mut self, register: Register, lane: usize, value: u32) -> bool;
    fn journal(&self) -> &Journal;
    fn journal_mut(&mut self) -> &mut Journal;
    fn ignore_timing(&mut self) {}
    fn set_reduction(&mut self, _value: u32) {}
    fn set_place(&mut self, _index: u32, _count: u32) {}
}

pub struct Nvidia {
    kernel: nvidia::Kernel,
    warp: nvidia::Warp,
}

impl Nvidia {
    pub fn new(code: &[u8], isa: Isa, limits: Limits) -> Result<Self, Cause> {
        let limits = nvidia::Limits {
            registers: limits.registers.unwrap_or(u32::MAX),
            stack_entries: limits.stack.unwrap_or(nvidia::AMPLE_STACK_ENTRIES),
            ..nvidia::Limits::default()
        };
        let kernel = nvidia::Kernel::new(isa, code, limits)?;
        Ok(Self { warp: nvidia::Warp::new(&kernel), kernel })
    }
}

impl Engine for Nvidia {
    fn width(&self) -> usize {
        nvidia::WARP_SIZE
    }

    fn start(&mut self, lanes: u64, helpers: u64) {
        self.warp.start(&self.kernel, Mask(lanes as u32), Mask(helpers as u32));
    }

    fn step(&mut self, host: Adapter<'_, '_>) -> Result<Status, Trap> {
        let (resources, pipeline) = (&mut { host }, &mut { host });
        let host = &mut nvidia::Host { resources, pipeline, shared: &mut [] };
        let mut status = self.warp.step(&self.kernel, host)?;
        // The simulator learns that it has ended in a step of its own.
        if self.warp.active().is_empty() {
            status = self.warp.step(&self.kernel, host)?;
        }
        Ok(match status {
            nvidia::Status::Running => Status::Running,
            nvidia::Status::Ended => Status::Ended,
            nvidia::Status::Barrier(arrival) => Status::AtBarrier(Barrier {
                number: arrival.barrier,
                threads: Some(arrival.threads).filter(|&threads| threads != 0),
                waits: arrival.mode != BarrierMode::Arrive,
                votes: arrival.votes.0.into(),
            }),
        })
    }

    fn active(&self) -> u64 {
        self.warp.active().0.into()
    }

    fn helpers(&self) -> u64 {
        self.warp.helpers().0.into()
    }

    fn next_instruction(&self) -> Option<Instruction> {
        self.warp.next_instruction(&self.kernel)
    }

    fn register(&self, register: Register, lane: usize) -> Option<u32> {
        self.kernel.has(register, lane).then(|| self.warp.value(register, lane))
    }

    fn set_register(&mut self, register: Register, lane: usize, value: u32) -> bool {
        self.kernel
            .has(register, lane)
            .then(|| self.warp.set_value(register, lane, value))
            .is_some()
    }

    fn journal(&self) -> &Journal {
        &self.warp.journal
    }

    fn journal_mut(&mut self) -> &mut Journal {
        &mut self.warp.journal
    }

    fn ignore_timing(&mut self) {
        self.kernel.checks_timing = false;
    }

    fn set_reduction(&mut self, value: u32) {
        self.warp.reduction = value;
    }
}

pub struct Terascale {
    machine: terascale::Machine,
    wave: terascale::Wave,
    started: u64,
}

impl Terascale {
    pub fn new(code: Code<'_>, limits: Limits) -> Self {
        // The host bounds scratch memory.
        let limits = terascale::Limits::or_all(limits.registers, limits.stack, u32::MAX);
        Self {
            machine: terascale::Machine::new(code, limits),
            wave: Default::default(),
            started: 0,
        }
    }

    fn deliver_events(&mut self, host: Adapter<'_, '_>) -> Result<(), Cause> {
        self.wave.events.drain(..).try_for_each(|event| {
            let (vertex, strip) = (event.op != FlowOp::CutVertex, event.op != FlowOp::EmitVertex);
            terascale::each(event.lanes)
                .try_for_each(|lane| host.emit_in(lane, event.stream.into(), vertex, strip))
        })
    }
}

impl Engine for Terascale {
    fn width(&self) -> usize {
        self.machine.chip.wavefront
    }

    fn start(&mut self, lanes: u64, helpers: u64) {
        // An abandoned clause may have left its temporaries in the old one.
        self.wave = terascale::Wave::default();
        self.wave.start_lanes(&self.machine, lanes);
        self.wave.valid &= !helpers;
        self.started = lanes;
    }

    fn step(&mut self, host: Adapter<'_, '_>) -> Result<Status, Trap> {
        let raster =
            (host.stage == Stage::Fragment).then_some(&host as &dyn terascale::Interpolator);
        let world = &mut terascale::World { bindings: &mut { host }, raster, step_limit: u64::MAX };
        let status = self.machine.step(&mut self.wave, world)?;
        let site = Site::Address(self.wave.address.saturating_mul(8));
        self.deliver_events(host).map_err(|cause| cause.at(site))?;
        Ok(match status {
            terascale::Status::Running => Status::Running,
            terascale::Status::Finished => Status::Ended,
            terascale::Status::AtBarrier => {
                Status::AtBarrier(Barrier { number: 0, threads: None, waits: true, votes: 0 })
            }
        })
    }

    fn active(&self) -> u64 {
        self.wave.active()
    }

    fn helpers(&self) -> u64 {
        self.started & !self.wave.valid
    }

    fn next_instruction(&self) -> Option<Instruction> {
        self.machine.next_instruction(&self.wave)
    }

    fn register(&self, register: Register, lane: usize) -> Option<u32> {
        self.wave.value(&self.machine, register, lane)
    }

    fn set_register(&mut self, register: Register, lane: usize, value: u32) -> bool {
        self.wave.set_value(&self.machine, register, lane, value)
    }

    fn journal(&self) -> &Journal {
        &self.wave.journal
    }

    fn journal_mut(&mut self) -> &mut Journal {
        &mut self.wave.journal
    }

    fn set_place(&mut self, index: u32, count: u32) {
        self.wave.place = [index, count];
    }
}

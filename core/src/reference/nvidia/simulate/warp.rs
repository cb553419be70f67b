//! The state of 32 threads that share an instruction stream.

use alloc::collections::BTreeMap;
use alloc::vec;
use alloc::vec::Vec;

use super::execute::Execution;
use super::fault;
use super::flow::Flow;
use super::host::Host;
use super::kernel::Kernel;
use super::lanes::{Lanes, Mask, WARP_SIZE};
use super::timing::{Issue, Timing};
use crate::chip::nvidia::{BarrierMode, Guard, Op, Pred, Reg};
use crate::reference::trace::Journal;
use crate::reference::view::{Instruction, nvidia::View};
use crate::reference::world::{Cause, Site, Trap};

/// What is in storage that nothing has written: a NaN, a huge integer and a misaligned address.
pub(super) const POISON: u32 = 0x7fde_ad01;
pub(super) const POISON_BYTE: u8 = 0xdb;
/// An undefined flag differs between lanes.
const POISON_FLAG: Mask = Mask(0x5a5a_a5a5);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Running,
    /// It has reached a barrier, and goes on after it at the next step.
    Barrier(Arrival),
    Ended,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Arrival {
    pub barrier: u32,
    /// How many threads the barrier waits for, or 0 for the whole block.
    pub threads: u32,
    pub mode: BarrierMode,
    pub lanes: Mask,
    /// The lanes whose predicate holds, for a reduction.
    pub votes: Mask,
}

/// The condition code.
#[derive(Clone, Copy, Debug)]
pub(super) struct Flags {
    pub zero: Mask,
    pub sign: Mask,
    pub carry: Mask,
    pub overflow: Mask,
}

impl Flags {
    /// In the order of their bits in a register.
    pub fn in_order(&mut self) -> [&mut Mask; 4] {
        [&mut self.zero, &mut self.sign, &mut self.carry, &mut self.overflow]
    }

    const POISON: Self =
        Self { zero: POISON_FLAG, sign: POISON_FLAG, carry: POISON_FLAG, overflow: POISON_FLAG };
}

#[derive(Clone)]
pub struct Warp {
    /// Indexed by register, with `RZ` last.
    pub(super) registers: Vec<Lanes>,
    pub(super) predicates: [Mask; 8],
    pub(super) flags: Flags,
    pub(super) flow: Flow,
    /// The lanes that run only to give their neighbours derivatives.
    pub(super) helpers: Mask,
    /// Each lane's local memory in turn.
    pub(super) local: Vec<u8>,
    /// The addresses of shared memory that are locked, each with the lane that holds it.
    pub(super) locks: BTreeMap<u64, usize>,
    /// The barrier that the warp has stopped at, which may have results to write.
    barrier: Option<(usize, Mask)>,
    /// What the last reducing barrier gave.
    pub reduction: u32,
    /// How many instructions it has executed.
    pub(super) clock: u64,
    timing: Timing,
    pub journal: Journal,
    /// What the kernel's tracer calls it.
    number: u64,
}

impl Warp {
    /// A warp for `kernel` and no other, with no lane running.
    pub fn new(kernel: &Kernel) -> Self {
        Self {
            registers: vec![[0; WARP_SIZE]; Reg::ZERO.index() + 1],
            predicates: [Mask::ALL; 8],
            flags: Flags::POISON,
            flow: Flow::default(),
            helpers: Mask::NONE,
            local: vec![0; kernel.limits.local_bytes as usize * WARP_SIZE],
            locks: BTreeMap::new(),
            barrier: None,
            reduction: POISON,
            clock: 0,
            timing: Timing::default(),
            journal: Journal::default(),
            number: 0,
        }
    }

    /// Starts `lanes` at the first instruction, with all their storage undefined.
    pub fn start(&mut self, kernel: &Kernel, lanes: Mask, helpers: Mask) {
        self.registers[..kernel.limits.registers as usize].fill([POISON; WARP_SIZE]);
        self.predicates[..Pred::TRUE.index()].fill(POISON_FLAG);
        self.local.fill(POISON_BYTE);
        self.flow.start(lanes, kernel.limits.stack_entries as usize);
        self.timing.start();
        self.locks.clear();
        self.barrier = None;
        self.number = kernel.tracer.as_ref().map_or(0, |tracer| tracer.next_warp());
        (self.flags, self.helpers, self.reduction, self.clock) =
            (Flags::POISON, helpers, POISON, 0);
    }

    pub fn register(&self, register: Reg, lane: usize) -> u32 {
        self.registers[register.index()][lane]
    }

    /// The lanes that started as helpers or were killed.
    pub fn helpers(&self) -> Mask {
        self.helpers
    }

    /// Empty only when the warp has ended.
    pub fn active(&self) -> Mask {
        self.flow.active()
    }

    pub fn next_instruction(&self, kernel: &Kernel) -> Option<Instruction> {
        let index = kernel.step_at(self.flow.address).ok()?;
        Some(View::of(kernel.isa, kernel.steps[index].slot))
    }

    /// Executes one instruction.
    pub fn step(&mut self, kernel: &Kernel, host: &mut Host) -> Result<Status, Trap> {
        if self.flow.active().is_empty() {
            return match self.locks.first_key_value() {
                Some((address, _)) => Err(fault!("the warp ends with {address:#x} locked").into()),
                None => Ok(Status::Ended),
            };
        }
        if let Some((index, lanes)) = self.barrier.take() {
            self.leave_barrier(kernel, index, lanes, host)?;
        }
        let index = kernel.step_at(self.flow.address)?;
        let site = Site::Address(kernel.steps[index].slot.address);
        self.execute(kernel, index, host).map_err(|cause| cause.at(site))
    }

    /// Before `sm35` a reducing barrier has results of its own, which get a second record.
    fn leave_barrier(
        &mut self,
        kernel: &Kernel,
        index: usize,
        lanes: Mask,
        host: &mut Host,
    ) -> Result<(), Cause> {
        let slot = &kernel.steps[index].slot;
        let Some(instruction) = &slot.instruction else { return Ok(()) };
        Execution::new(kernel, instruction, lanes, self, host).barrier_result()?;
        let view = View::of(kernel.isa, *slot);
        if self.journal.is_on && view.writes().next().is_some() {
            self.journal.begin(view, self.flow.active().0.into(), lanes.0.into());
            self.note_writes(view, lanes);
        }
        Ok(())
    }

    fn traced_step(&mut self, kernel: &Kernel, host: &mut Host) -> Result<Status, Trap> {
        let Some(tracer) = &kernel.tracer else { return self.step(kernel, host) };
        self.journal.restart(true);
        let status = self.step(kernel, host);
        let taken = tracer.take(self.number, &self.journal.records, status.as_ref().err());
        status.and_then(|status| Ok(taken.map(|()| status)?))
    }

    /// Steps until it reaches a barrier or ends, which must be within `step_limit` of its start.
    pub fn run(
        &mut self,
        kernel: &Kernel,
        host: &mut Host,
        step_limit: u64,
    ) -> Result<Status, Trap> {
        loop {
            match self.traced_step(kernel, host)? {
                _ if self.clock > step_limit => {
                    return Err(Cause::Runaway.at(Site::Address(self.flow.address)));
                }
                Status::Running => {}
                stopped => return Ok(stopped),
            }
        }
    }

    fn execute(&mut self, kernel: &Kernel, index: usize, host: &mut Host) -> Result<Status, Cause> {
        let step = &kernel.steps[index];
        let guard = step.slot.instruction.as_ref().map_or(Guard::ALWAYS, |it| it.guard);
        let active = self.flow.active();
        let lanes = active & (self.predicates[guard.pred.index()] ^ Mask::all_if(guard.not));
        if self.journal.is_on {
            self.journal.begin(View::of(kernel.isa, step.slot), active.0.into(), lanes.0.into());
        }
        if let Some(fault) = &step.fault {
            return Err(fault.clone());
        }
        let Some(instruction) = &step.slot.instruction else {
            return Err(fault!("{:#018x} is not an instruction", step.slot.word));
        };
        let delivers = matches!(instruction.op, Op::Exit(_)) && !(lanes & !self.helpers).is_empty();
        if kernel.checks_timing {
            self.timing.issue(kernel, Issue { step: index as u32, lanes, delivers })?;
        }
        self.flow.address = step.slot.next;
        self.clock += 1;
        if let Op::Bar(_) = instruction.op {
            self.barrier = Some((index, lanes));
        }
        let status = Execution::new(kernel, instruction, lanes, self, host).run()?;
        if self.journal.is_on && self.barrier.is_none() {
            self.note_writes(View::of(kernel.isa, step.slot), lanes);
        }
        Ok(status)
    }
}

//! One warp or wavefront.

use alloc::boxed::Box;
use alloc::string::ToString;
use core::cell::RefCell;
use core::fmt;

use super::adapter::Adapter;
use super::engine::{Engine, Nvidia, Terascale};
use super::{Host, Trap};
use crate::chip::Target;
use crate::interface::{Program, Stage};
use crate::reference::terascale::Code;
use crate::reference::trace::Record;
use crate::reference::view::{Instruction, Register};
use crate::reference::world::Cause;
use crate::reference::{Limits, whole_words};

/// One NVIDIA warp or TeraScale wavefront, with its code.
///
/// In a mask of lanes, lane 0 is bit 0. In a fragment shader each four lanes are a quad: the top
/// row of its pixels, then the bottom one. A register that nothing has written holds poison, not 0.
///
/// What the hardware loads before a program starts is for the caller to [set](Self::set_register).
/// That includes what TeraScale's `CALL_FS` would fetch: here it does nothing.
pub struct Warp {
    engine: Box<dyn Engine>,
    target: Target,
    stage: Stage,
    status: Result<Status, Trap>,
}

/// Where a warp stands after a step.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Status {
    /// It has more to run.
    Running,
    /// It has reached a barrier. The next step goes on past it, so the host decides when.
    AtBarrier(Barrier),
    /// Every lane has ended. Further steps do nothing.
    Ended,
}

/// A warp's arrival at a barrier.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Barrier {
    /// Which of NVIDIA's sixteen it is. TeraScale has only number 0.
    pub number: u32,
    /// How many threads it is for, unless that is the whole workgroup.
    pub threads: Option<u32>,
    /// Whether the warp should wait there, which after `BAR.ARV` it need not.
    pub waits: bool,
    /// For `BAR.RED`, the lanes whose predicate holds. See [`Warp::set_reduction`].
    pub votes: u64,
}

impl Warp {
    /// A warp at the start of raw machine code, with every lane active.
    ///
    /// # Errors
    /// If the code ends inside a word. A word that cannot be decoded traps only when it is reached.
    pub fn new(code: &[u8], target: Target, stage: Stage, limits: Limits) -> Result<Self, Trap> {
        let trap = |cause: Cause| Trap(cause.into());
        whole_words(code, target).map_err(|error| trap(Cause::Fault(error.to_string())))?;
        let engine: Box<dyn Engine> = match Code::new(code, target) {
            Some(code) => Box::new(Terascale::new(code, limits)),
            None => Box::new(Nvidia::new(code, target.isa, limits).map_err(trap)?),
        };
        let mut warp = Self { engine, target, stage, status: Ok(Status::Running) };
        warp.start(u64::MAX, 0);
        Ok(warp)
    }

    /// The same for a compiled program, which is held to the registers and stack that it declares.
    ///
    /// # Errors
    /// As for [`new`](Self::new).
    pub fn for_program(program: &Program<'_>) -> Result<Self, Trap> {
        let limits = Limits::new(program.registers, program.stack_entries);
        Self::new(program.code, program.target, program.stage, limits)
    }

    /// How many lanes it has: 32 on NVIDIA chips, and 16, 32 or 64 on TeraScale.
    pub fn width(&self) -> usize {
        self.engine.width()
    }

    /// Goes back to the start of the code, with `lanes` active and every register undefined. Those
    /// that are also in `helpers` run only to give their quad derivatives. Bits past the width are ignored.
    pub fn start(&mut self, lanes: u64, helpers: u64) {
        let lanes = lanes & u64::MAX >> (u64::BITS as usize - self.width());
        self.engine.start(lanes, helpers & lanes);
        self.engine.journal_mut().restart(false);
        self.status = Ok(if lanes == 0 { Status::Ended } else { Status::Running });
    }

    /// Executes one instruction, or on TeraScale all those of one ALU group, and keeps their
    /// [`records`](Self::records).
    ///
    /// # Errors
    /// If it traps. Its registers can still be read, and each further step gives the same trap.
    pub fn step(&mut self, host: &mut dyn Host) -> Result<Status, Trap> {
        self.engine.journal_mut().restart(true);
        self.advance(host)
    }

    /// Takes up to `steps` steps, as far as a barrier or the end. It is faster, and keeps no records.
    ///
    /// # Errors
    /// As for [`step`](Self::step).
    pub fn run(&mut self, host: &mut dyn Host, steps: u64) -> Result<Status, Trap> {
        self.engine.journal_mut().restart(false);
        for _ in 0..steps {
            if self.advance(host)? != Status::Running {
                break;
            }
        }
        self.status.clone()
    }

    fn advance(&mut self, host: &mut dyn Host) -> Result<Status, Trap> {
        if self.can_step() {
            let (host, packs_handles) = (&RefCell::new(host), self.target.isa.is_nvidia());
            let adapter = Adapter { host, stage: self.stage, packs_handles };
            self.status = self.engine.step(adapter).map_err(Trap);
        }
        self.status.clone()
    }

    fn can_step(&self) -> bool {
        matches!(self.status, Ok(Status::Running | Status::AtBarrier(_)))
    }

    /// What each instruction of the last [`step`](Self::step) did, as far as any trap.
    pub fn records(&self) -> &[Record] {
        &self.engine.journal().records
    }

    /// The instruction that the next step runs, or the first of its group. There is none after the
    /// end or a trap, or outside the code.
    pub fn next_instruction(&self) -> Option<Instruction> {
        self.engine.next_instruction().filter(|_| self.can_step())
    }

    /// The active mask.
    pub fn active(&self) -> u64 {
        if self.status == Ok(Status::Ended) { 0 } else { self.engine.active() }
    }

    /// The lanes that started as helpers, or have been discarded since.
    pub fn helpers(&self) -> u64 {
        self.engine.helpers()
    }

    /// A register's value in one lane. It is `None` if the warp has no such register or lane, and
    /// for what lives only in a TeraScale clause or loop, outside that. Of a queue it is the front.
    pub fn register(&self, register: Register, lane: usize) -> Option<u32> {
        self.engine.register(register, lane)
    }

    /// Sets a register in one lane, before or between steps.
    ///
    /// # Errors
    /// If the warp has no such register or lane. On TeraScale only a [`Register::Channel`] can be set.
    pub fn set_register(
        &mut self,
        register: Register,
        lane: usize,
        value: u32,
    ) -> Result<(), Trap> {
        if self.engine.set_register(register, lane, value) {
            return Ok(());
        }
        Err(Trap::new(format_args!("this warp has no {register} to set in lane {lane}")))
    }

    /// At NVIDIA's `BAR.RED`, gives the result over all warps: a count, or 1 or 0.
    pub fn set_reduction(&mut self, value: u32) {
        self.engine.set_reduction(value);
    }

    /// After [`start`](Self::start), tells a TeraScale wavefront that it is number `index` of `count`
    /// in its workgroup. Otherwise it is alone there.
    pub fn set_place(&mut self, index: u32, count: u32) {
        self.engine.set_place(index, count);
    }

    /// From now on, lets NVIDIA code use a result sooner than its stalls and barriers allow,
    /// which otherwise traps.
    pub fn ignore_timing(&mut self) {
        self.engine.ignore_timing();
    }
}

impl fmt::Debug for Warp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("Warp");
        fields.field("target", &self.target).field("stage", &self.stage);
        fields.field("status", &self.status).field("next", &self.next_instruction());
        fields.finish_non_exhaustive()
    }
}

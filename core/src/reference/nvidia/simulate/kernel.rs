//! Code that is ready to run.

use alloc::vec::Vec;

use super::fault;
use crate::chip::Isa;
use crate::chip::nvidia::{Dst, Instruction, Operand, Reg};
use crate::reference::nvidia::check::header::switches_off;
use crate::reference::nvidia::effects::{
    dst_words, has_computed_target, is_illegal, named_target, src_words,
};
use crate::reference::nvidia::timing::Delays;
use crate::reference::nvidia::{Code, Rule, Slot};
use crate::reference::trace::Tracer;
use crate::reference::world::Cause;

/// What a driver sets aside for a program.
#[derive(Clone, Debug, Default)]
pub struct Limits {
    pub registers: u32,
    /// For each thread.
    pub local_bytes: u32,
    /// For each block.
    pub shared_bytes: u32,
    /// The chip's own entries are there however few this asks for.
    pub stack_entries: u32,
    /// The registers that the hardware reads when a thread ends.
    pub result_registers: Vec<Reg>,
}

/// For code that declares no size.
pub const AMPLE_STACK_ENTRIES: u32 = 1 << 16;
const ON_CHIP_STACK_ENTRIES: u32 = 16;
const MAX_LOCAL_BYTES: u32 = 512 << 10;
const MAX_SHARED_BYTES: u32 = 96 << 10;

/// Fermi's shortest instructions have this many bytes.
const ADDRESS_UNIT: u32 = 4;

#[derive(Clone, Debug)]
pub(super) struct Step {
    pub slot: Slot,
    /// Why it cannot run. Data and dead code may hold anything.
    pub fault: Option<Cause>,
    pub is_target: bool,
}

#[derive(Clone, Debug)]
pub struct Kernel {
    pub tracer: Option<Tracer>,
    pub checks_timing: bool,
    pub(super) isa: Isa,
    pub(super) delays: Delays,
    /// Whether a sine or cosine has the chip's exact zeros. Without them it is correctly rounded,
    /// so that a compiled shader can match the interpreter bit for bit.
    pub(super) fixed_point_angles: bool,
    pub(super) limits: Limits,
    pub(super) tolerated: Vec<Rule>,
    pub(super) steps: Vec<Step>,
    /// For each unit of the code, the step that a jump there reaches.
    entries: Vec<Option<u32>>,
}

impl Kernel {
    pub fn new(isa: Isa, code: &[u8], mut limits: Limits) -> Result<Self, Cause> {
        if !isa.is_nvidia() {
            return Err(Cause::Unsupported("another vendor's code".into()));
        }
        if limits.local_bytes > MAX_LOCAL_BYTES || limits.shared_bytes > MAX_SHARED_BYTES {
            return Err(fault!(
                "the chip has at most {MAX_LOCAL_BYTES} bytes of local and {MAX_SHARED_BYTES} of shared memory"
            ));
        }
        let declared = limits.registers;
        if let Some(Reg(last)) =
            limits.result_registers.iter().find(|it| u32::from(it.0) >= declared)
        {
            return Err(fault!("the result R{last} is past the {declared} registers declared"));
        }
        limits.registers =
            limits.registers.min(if matches!(isa, Isa::Sm20 | Isa::Sm30) { 63 } else { 255 });
        limits.stack_entries = limits.stack_entries.max(ON_CHIP_STACK_ENTRIES);
        let mut kernel = Self {
            tracer: None,
            checks_timing: true,
            isa,
            delays: Delays::Least,
            fixed_point_angles: false,
            limits,
            tolerated: Vec::new(),
            steps: Vec::new(),
            entries: Vec::new(),
        };
        for slot in Code::new(code, isa).slots() {
            kernel.add(slot);
        }
        kernel.mark_targets();
        Ok(kernel)
    }

    #[cfg(feature = "internals")]
    pub fn tolerate(&mut self, rule: Rule) {
        self.tolerated.push(rule);
    }

    /// Allows none of the shorter delays that ptxas uses.
    pub fn require_full_delays(&mut self) {
        self.delays = Delays::Full;
    }

    /// Makes a fault of each instruction that a program header leaves switched off.
    pub fn obey_header(&mut self, header: [u8; 80]) {
        for Step { slot, fault, .. } in &mut self.steps {
            if let Some(rule) = slot.instruction.and_then(|it| switches_off(header, it.op)) {
                *fault = Some(fault!("{}: {}", rule.name(), rule.message()));
            }
        }
    }

    fn add(&mut self, slot: Slot) {
        // A jump to a control word reaches the instruction after it.
        let index = Some(self.steps.len() as u32);
        self.entries.push(index);
        self.entries.resize((slot.next / ADDRESS_UNIT) as usize, None);
        self.entries[(slot.address / ADDRESS_UNIT) as usize] = index;
        let fault = slot.instruction.and_then(|it| self.check(&it).err());
        self.steps.push(Step { slot, fault, is_target: false });
    }

    /// A jump table is not in the code, so anything after a branch through one may be a target.
    fn mark_targets(&mut self) {
        let mut follows_table = false;
        for index in 0..self.steps.len() {
            self.steps[index].is_target |= follows_table;
            let Some(instruction) = self.steps[index].slot.instruction else { continue };
            follows_table |= has_computed_target(&instruction);
            if let Some(Ok(target)) = named_target(&instruction).map(|it| self.step_at(it)) {
                self.steps[target].is_target = true;
            }
        }
    }

    fn check(&self, instruction: &Instruction) -> Result<(), Cause> {
        if is_illegal(self.isa, instruction.op) {
            return Err(fault!("{}: {}", Rule::IllegalForm.name(), Rule::IllegalForm.message()));
        }
        for (dst, words) in instruction.dst.into_iter().zip(dst_words(self.isa, instruction)) {
            if let Dst::Reg(first) = dst {
                self.check_vector(first, words)?;
            }
        }
        for (src, words) in instruction.src.into_iter().zip(src_words(self.isa, instruction)) {
            if let Operand::Reg(first) = src.operand {
                self.check_vector(first, words)?;
            }
        }
        Ok(())
    }

    fn check_vector(&self, first: Reg, words: u8) -> Result<(), Cause> {
        if first == Reg::ZERO || words == 0 {
            return Ok(());
        }
        let (last, declared) = (u32::from(first.0) + u32::from(words) - 1, self.limits.registers);
        if last >= declared {
            return Err(fault!("R{last} is past the {declared} registers declared"));
        }
        if !first.0.is_multiple_of(words.next_power_of_two().min(4)) {
            return Err(fault!("a vector of {words} registers cannot start at R{}", first.0));
        }
        Ok(())
    }

    /// The index of the step that runs when control reaches `address`.
    pub(super) fn step_at(&self, address: u32) -> Result<usize, Cause> {
        let entry = self.entries.get((address / ADDRESS_UNIT) as usize).copied().flatten();
        let index = entry.filter(|_| address.is_multiple_of(ADDRESS_UNIT));
        let outside = || Cause::OutOfRange { what: "the code", index: address.into() };
        index.map(|index| index as usize).ok_or_else(outside)
    }
}

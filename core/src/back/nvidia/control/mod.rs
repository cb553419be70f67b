//! Works out Maxwell's control codes in one pass over the finished instructions.
//!
//! The hardware checks no dependence. An ALU result takes a fixed time, which the *stalls* of the
//! instructions before its reader must add up to. Any other unit raises one of six *barriers* until
//! it has written its results, or read its sources, and whatever needs those registers waits on it.
//!
//! The pass keeps a clock, the cycle at which each register is ready, and the registers that each
//! barrier guards. An instruction that would issue too early lengthens the stall before it.
//!
//! ```text
//! IPA  R0, a[0x80]     stall=1 wr=0
//! FMUL R1, R2, R3      stall=6           the next instruction reads R1
//! FADD R4, R0, R1      stall=1 wait=0    and R0, which barrier 0 guards
//! ```
//!
//! The invariant is that this state covers every path to the present line. Fixed latencies are
//! allowed to run out before any jump. Barriers stay pending across forward jumps, and a label takes
//! the union of what arrives there. A backward jump waits only for those that its target did not
//! already assume.

mod barriers;
mod kepler;
mod operands;
mod reuse;

use super::machine::Line;
use super::operations::{ALU_LATENCY, PREDICATE_LATENCY, Unit};
use crate::chip::Isa;
use crate::chip::capabilities::nvidia::{Chip, Timing};
use crate::chip::nvidia::{Control, Op};
use crate::storage::{Arena, BitSet, Full, List};
use barriers::{Pending, barriers_in};
pub use kepler::insert_texture_barriers;
use operands::{CARRY, Operands, RESOURCES, Set, is_predicate, is_word};

/// A barrier is raised this many cycles after its instruction issues.
const BARRIER_LATENCY: u32 = 2;
/// What NAK gives every control instruction. ptxas and Mesa give as much, or 15.
const FLOW_STALL: u8 = 13;
/// Stalls from here up count in full only if the instruction yields.
const LONG_STALL: u8 = 12;
/// How far ahead a source's overwriting is looked for, to give it a barrier of its own.
const READ_REACH: usize = 12;

/// Where an instruction sends its lanes.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Jump {
    None,
    To(usize),
    /// Into or out of a routine, or to an address that is not known here.
    Elsewhere,
    Exit,
}

struct Timer<'a, 'f> {
    lines: &'a mut [Line],
    labels: &'a [u32],
    /// The cycle from which the ALU can read each resource.
    ready: [u32; RESOURCES],
    /// The latest of those.
    all_ready: u32,
    /// When the previous instruction issued.
    now: u32,
    pending: Pending,
    raised_at: [u32; Control::BARRIERS as usize],
    /// When the last instruction on each barrier is expected to be done.
    due_at: [u32; Control::BARRIERS as usize],
    /// What is pending at the targets of forward jumps, and was assumed at the heads of open loops.
    arrivals: List<'f, (usize, Pending)>,
    results: usize,
}

/// Sets the control code of each line. A target is an index into `labels`, which holds lines.
/// `cases` are the lines that jump tables lead to.
///
/// The hardware reads the lowest `results` registers as lanes exit: a fragment's outputs, or a
/// geometry shader's handle.
pub fn set_control_codes(
    isa: Isa,
    lines: &mut [Line],
    labels: &[u32],
    cases: &[u32],
    results: u8,
    arena: Arena,
) -> Result<(), Full> {
    match Chip::of(isa).timing {
        Timing::Scoreboard => return Ok(()),
        Timing::Delays => return kepler::set_delays(lines, labels, arena),
        Timing::Barriers => {}
    }
    let mut targets = BitSet::new(arena, lines.len() + 1)?;
    cases.iter().for_each(|&line| _ = targets.insert(line as usize));
    let last_jump_back = arena.slice(if labels.is_empty() { 0 } else { lines.len() + 1 }, 0)?;
    for (index, line) in lines.iter().enumerate() {
        if let Some(target) = line.target().map(|label| labels[label] as usize) {
            targets.insert(target);
            last_jump_back[target] = if target <= index { index as u32 + 1 } else { 0 };
        }
    }
    let mut timer = Timer {
        lines,
        labels,
        ready: [0; RESOURCES],
        all_ready: 0,
        now: 0,
        pending: Pending::default(),
        raised_at: Default::default(),
        due_at: Default::default(),
        arrivals: List::with_capacity(arena, 4),
        results: results.into(),
    };
    for index in 0..timer.lines.len() {
        let is_target = targets.contains(index);
        if is_target {
            timer.arrivals.retain(|&mut (target, _)| {
                target >= index || last_jump_back[target] as usize > index
            });
            timer.arrive(index, last_jump_back[index] != 0)?;
        }
        timer.time(index, is_target)?;
    }
    Ok(())
}

impl Timer<'_, '_> {
    fn jump(&self, index: usize) -> Jump {
        let line = &self.lines[index];
        match (line.op, line.target()) {
            (Op::Bra { .. } | Op::Sync(_) | Op::Brk(_) | Op::Cont(_), Some(label)) => {
                Jump::To(self.labels[label] as usize)
            }
            (
                Op::Bra { .. }
                | Op::Sync(_)
                | Op::Brk(_)
                | Op::Cont(_)
                | Op::Brx { .. }
                | Op::Cal { .. }
                | Op::Ret(_),
                _,
            ) => Jump::Elsewhere,
            #[cfg(feature = "all-instructions")]
            (Op::Jmp { .. } | Op::Jmx { .. } | Op::Jcal { .. }, _) => Jump::Elsewhere,
            (Op::Exit(_), _) => Jump::Exit,
            _ => Jump::None,
        }
    }

    fn arrive(&mut self, index: usize, is_loop_head: bool) -> Result<(), Full> {
        if let Some(found) = self.arrivals.iter().position(|&(target, _)| target == index) {
            self.pending.join(&self.arrivals.swap_remove(found).1);
        }
        if is_loop_head { self.arrivals.push((index, self.pending)) } else { Ok(()) }
    }

    fn time(&mut self, index: usize, is_target: bool) -> Result<(), Full> {
        let inst = self.lines[index];
        let (operands, unit, jump) = (Operands::of(&inst), Unit::of(inst.op), self.jump(index));
        let mut wait = self.pending.conflicts(&operands);
        let reads_results = jump == Jump::Exit && self.results > 0;
        match jump {
            Jump::Exit if reads_results => wait |= self.pending.with_writes(),
            Jump::Elsewhere => wait = self.pending.busy,
            Jump::To(target) if target <= index => {
                let assumed = self.arrivals.iter().find(|&&(head, _)| head == target);
                wait |=
                    assumed.map_or(self.pending.busy, |(_, assumed)| self.pending.beyond(assumed));
            }
            _ => {}
        }
        #[cfg(feature = "all-instructions")]
        if let Op::Depbar { mask, .. } = inst.op {
            wait |= mask;
        }
        let mut issue = self.earliest(&operands, unit, wait);
        if reads_results {
            issue = self.ready[..self.results].iter().fold(issue, |issue, &ready| issue.max(ready));
        }
        self.issue_at(index, issue, is_target, unit, &operands);
        self.pending.release(wait);

        let mut control = Control { wait, ..Control::stall(1) };
        // A `BAR` reads its registers late, like the queued operations.
        if unit.uses_barriers() || matches!(inst.op, Op::Bar(_)) {
            self.raise_barriers(index, unit, &operands, &mut control);
        } else {
            for &written in &operands.writes {
                let latency =
                    if is_predicate(written.into()) { PREDICATE_LATENCY } else { ALU_LATENCY };
                self.ready[usize::from(written)] = self.now + u32::from(latency);
                self.all_ready = self.all_ready.max(self.now + u32::from(latency));
            }
        }
        if unit == Unit::Flow && !matches!(inst.op, Op::Ssy | Op::Pbk | Op::Pcnt) {
            control.stall = FLOW_STALL;
        }
        if matches!(jump, Jump::To(_) | Jump::Elsewhere) {
            control.stall = control.stall.max(self.all_ready.saturating_sub(self.now) as u8);
        }
        control.yields = control.stall >= LONG_STALL;
        self.lines[index].control = control.into();

        if let Jump::To(target) = jump
            && target > index
            && self.pending.busy != 0
        {
            match self.arrivals.iter_mut().find(|(other, _)| *other == target) {
                Some((_, pending)) => pending.join(&self.pending),
                None => self.arrivals.push((target, self.pending))?,
            }
        }
        if self.lines[index].always_leaves() {
            self.pending = Pending::default();
        }
        Ok(())
    }

    fn earliest(&self, operands: &Operands, unit: Unit, wait: u8) -> u32 {
        let mut cycle = barriers_in(wait).map(|barrier| self.raised_at[barrier]).max().unwrap_or(0);
        for &read in &operands.reads {
            let delay = if is_word(read.into()) { unit.read_delay() } else { 0 };
            cycle = cycle.max(self.ready[usize::from(read)].saturating_sub(delay.into()));
            // A branch needs the condition code as early as it would a predicate.
            if unit == Unit::Flow && usize::from(read) == CARRY {
                cycle = cycle.max(self.ready[CARRY] + u32::from(PREDICATE_LATENCY - ALU_LATENCY));
            }
        }
        for &written in &operands.writes {
            // Two ALU results arrive in order. Any other must not overtake one.
            let in_order = unit == Unit::Alu && !is_predicate(written.into());
            let head_start = if in_order { ALU_LATENCY - 1 } else { unit.read_delay().min(2) };
            cycle = cycle.max(self.ready[usize::from(written)].saturating_sub(head_start.into()));
        }
        cycle
    }

    /// Gives the previous instruction the stall that makes this one issue no sooner than `earliest`.
    fn issue_at(
        &mut self,
        index: usize,
        earliest: u32,
        is_target: bool,
        unit: Unit,
        operands: &Operands,
    ) {
        let Some(previous) = index.checked_sub(1) else { return };
        let (before, inst) = (self.lines[previous], &self.lines[index]);
        let needed = earliest.saturating_sub(self.now).min(Control::MAX_STALL.into()) as u8;
        let (mut control, mut stall) = (before.control, before.control.stall().max(needed));
        let second_half = unit != Unit::Alu
            && (unit != Unit::Flow
                || matches!(
                    inst.op,
                    Op::Ssy | Op::Pbk | Op::Bra { .. } | Op::Sync(_) | Op::Brk(_)
                ));
        if needed == 0
            && second_half
            && !is_target
            && Unit::of(before.op) == Unit::Alu
            && !matches!(before.op, Op::Nop)
            && pairs_with(&before, operands)
        {
            stall = 0;
        }
        control.set_stall(stall);
        control.set_keeps_warp(stall < LONG_STALL);
        if !is_target && stall < LONG_STALL {
            control.set_reuse(reuse::reuse_flags(&before, inst));
        }
        self.now += u32::from(stall);
        self.lines[previous].control = control;
    }

    fn raise_barriers(
        &mut self,
        index: usize,
        unit: Unit,
        operands: &Operands,
        control: &mut Control,
    ) {
        let writes = Set::of(&operands.writes);
        // Guards are read at issue, and a source that is also a result is covered as one.
        let mut reads = Set::default();
        operands
            .reads
            .iter()
            .filter(|&&read| is_word(read.into()) && !writes.contains(read))
            .for_each(|&read| reads.insert(read));
        if !operands.writes.is_empty() {
            let barrier = self.choose_barrier(unit.typical_latency());
            self.pending.guard_writes(barrier, &writes);
            control.write_barrier = Some(barrier);
        }
        if reads == Set::default() {
            return;
        }
        let barrier = match control.write_barrier {
            Some(barrier) if !self.overwritten_early(index, unit, &reads, &writes) => barrier,
            _ => *control.read_barrier.insert(self.choose_barrier(Unit::Special.typical_latency())),
        };
        self.pending.guard_reads(barrier, &reads);
    }

    /// Whether a source is overwritten before the result is needed, so that waiting for the result would lose time.
    fn overwritten_early(&self, index: usize, unit: Unit, reads: &Set, writes: &Set) -> bool {
        let is_slow = matches!(unit, Unit::Memory | Unit::Texture);
        for line in
            self.lines[index + 1..].iter().take(if is_slow { READ_REACH } else { READ_REACH / 4 })
        {
            let later = Operands::of(line);
            if later.reads.iter().any(|&read| writes.contains(read)) {
                return false;
            }
            if later.writes.iter().any(|&written| reads.contains(written)) {
                return true;
            }
        }
        is_slow
    }

    /// An idle barrier, or else the one that is expected to be released closest to the same time.
    fn choose_barrier(&mut self, latency: u32) -> u8 {
        let due = self.now + latency;
        let idle = barriers_in(!self.pending.busy).next();
        let barrier = idle
            .or_else(|| {
                barriers_in(u8::MAX).min_by_key(|&barrier| self.due_at[barrier].abs_diff(due))
            })
            .unwrap_or(0);
        self.due_at[barrier] = if idle.is_some() { due } else { self.due_at[barrier].max(due) };
        self.raised_at[barrier] = self.now + BARRIER_LATENCY;
        barrier as u8
    }
}

/// Two instructions that issue together must not touch each other's results.
fn pairs_with(first: &Line, second: &Operands) -> bool {
    let first = Operands::of(first);
    !first
        .writes
        .iter()
        .any(|written| second.reads.contains(written) || second.writes.contains(written))
}

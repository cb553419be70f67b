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

use super::barriers::{Guards, Pending, Saved};
use super::resources::{
    CARRY, RESOURCES, Set, for_each_read, for_each_write, is_predicate, is_word, reads_carry,
};
use super::reuse::Slots;
use crate::back::nvidia::machine::{ControlBits, Line};
use crate::back::nvidia::operations::{ALU_LATENCY, PREDICATE_LATENCY, Unit};
use crate::chip::nvidia::{Control, Op};
use crate::storage::{Arena, Full, List};

const BARRIERS: usize = Control::BARRIERS as usize;
/// A barrier is raised this many cycles after its instruction issues.
const BARRIER_LATENCY: Cycle = 2;
/// What NAK gives every control instruction. ptxas and Mesa give as much, or 15.
const FLOW_STALL: u8 = 13;
/// Stalls from here up count in full only if the instruction yields.
const LONG_STALL: u8 = 12;
/// How far ahead a source's overwriting is looked for, to give it a barrier of its own.
const READ_REACH: usize = 12;
/// More words than any instruction's sources have.
const MOST_READS: usize = 20;

/// Signed, so that a head start can be taken from any.
type Cycle = i32;

/// Where an instruction sends its lanes.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Jump {
    None,
    To(usize),
    /// Into or out of a routine, or to an address that is not known here.
    Elsewhere,
    Exit,
}

#[derive(Clone, Copy)]
struct Landing {
    is_target: bool,
    is_loop_head: bool,
    /// What forward jumps bring to the line. Once a loop's head is passed, what was assumed there.
    pending: Saved,
}

struct Timer<'a> {
    labels: &'a [u32],
    /// By line, unless there is no jump.
    landings: &'a mut [Landing],
    /// The cycle from which the ALU can read each resource.
    ready: [Cycle; RESOURCES],
    /// The latest of those.
    all_ready: Cycle,
    /// When the previous instruction issued.
    now: Cycle,
    /// What it could leave in the cache.
    cached: Slots,
    pending: Pending<'a>,
    raised_at: [Cycle; BARRIERS],
    /// When the last instruction on each barrier is expected to be done.
    due_at: [Cycle; BARRIERS],
    results: usize,
}

#[inline(never)]
pub fn set_stalls_and_barriers(
    lines: &mut [Line],
    labels: &[u32],
    cases: &[u32],
    results: u8,
    arena: Arena,
) -> Result<(), Full> {
    let mut timer = Timer {
        labels,
        landings: find_landings(lines, labels, cases, arena)?,
        ready: [0; RESOURCES],
        all_ready: 0,
        now: 0,
        cached: Slots::EMPTY,
        pending: Pending::new(arena),
        raised_at: Default::default(),
        due_at: Default::default(),
        results: results.into(),
    };
    for index in 0..lines.len() {
        match Unit::of(lines[index].op) {
            // Most lines are the ALU's, and their own copy leaves out all that only the others need.
            Unit::Alu if cfg!(not(target_os = "none")) => timer.time(lines, index, Unit::Alu)?,
            unit => timer.time(lines, index, unit)?,
        }
    }
    Ok(())
}

fn find_landings<'f>(
    lines: &[Line],
    labels: &[u32],
    cases: &[u32],
    arena: Arena<'f>,
) -> Result<&'f mut [Landing], Full> {
    let mut landings = List::new(arena);
    let mut mark = |target: u32, is_loop_head| {
        if landings.is_empty() {
            let plain = Landing { is_target: false, is_loop_head: false, pending: Saved::NOTHING };
            landings.resize(lines.len() + 1, plain)?;
        }
        landings[target as usize] =
            Landing { is_target: true, is_loop_head, pending: Saved::NOTHING };
        Ok(())
    };
    cases.iter().try_for_each(|&target| mark(target, false))?;
    for (index, line) in lines.iter().enumerate() {
        if let Some(label) = line.target() {
            mark(labels[label], labels[label] as usize <= index)?;
        }
    }
    Ok(landings.into_slice())
}

#[inline]
fn set_stall(control: &mut ControlBits, stall: u8) {
    control.set_stall(stall);
    control.set_keeps_warp(stall < LONG_STALL);
}

#[inline]
fn is_second_half(op: Op, unit: Unit) -> bool {
    match unit {
        Unit::Alu => false,
        Unit::Flow => matches!(op, Op::Ssy | Op::Pbk | Op::Bra { .. } | Op::Sync(_) | Op::Brk(_)),
        _ => true,
    }
}

impl Timer<'_> {
    /// Finishes the control code of the line before, and starts this one's.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn time(&mut self, lines: &mut [Line], index: usize, unit: Unit) -> Result<(), Full> {
        let is_target = self.arrive(index)?;
        let line = &lines[index];
        let slots = if unit == Unit::Alu { Slots::of(line) } else { Slots::EMPTY };
        let jump = if unit == Unit::Flow { self.jump(line) } else { Jump::None };
        let (earliest, wait) = self.needs(line, index, unit, jump);
        let needed = (earliest - self.now).clamp(0, Control::MAX_STALL.into()) as u8;
        // One that touches the other's results needs a stall.
        let may_pair = is_second_half(line.op, unit) && needed == 0 && !is_target;
        if let Some(before) = lines.get_mut(index.wrapping_sub(1)) {
            let pairs =
                may_pair && Unit::of(before.op) == Unit::Alu && !matches!(before.op, Op::Nop);
            let stall = if pairs { 0 } else { before.control.stall().max(needed) };
            set_stall(&mut before.control, stall);
            let reuse = self.cached.flags(before, slots);
            if reuse != 0 && !is_target && stall < LONG_STALL {
                before.control.set_reuse(reuse);
            }
            self.now += Cycle::from(stall);
        }
        self.cached = slots;
        lines[index].control = self.issue(&lines[index..], unit, wait);
        if unit == Unit::Flow { self.leave(&mut lines[index], index, jump) } else { Ok(()) }
    }

    fn jump(&self, line: &Line) -> Jump {
        match line.op {
            Op::Bra { .. } | Op::Sync(_) | Op::Brk(_) | Op::Cont(_) => {
                line.target().map_or(Jump::Elsewhere, |label| Jump::To(self.labels[label] as usize))
            }
            Op::Brx { .. } | Op::Cal { .. } | Op::Ret(_) => Jump::Elsewhere,
            #[cfg(feature = "all-instructions")]
            Op::Jmp { .. } | Op::Jmx { .. } | Op::Jcal { .. } => Jump::Elsewhere,
            Op::Exit(_) => Jump::Exit,
            _ => Jump::None,
        }
    }

    /// Takes in the paths that jump to a line, and says whether there can be any.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn arrive(&mut self, index: usize) -> Result<bool, Full> {
        let Some(landing) = self.landings.get_mut(index).filter(|it| it.is_target) else {
            return Ok(false);
        };
        self.pending.join(core::mem::replace(&mut landing.pending, Saved::NOTHING));
        if landing.is_loop_head {
            self.pending.save(&mut landing.pending)?;
        }
        Ok(true)
    }

    /// The first cycle in which a line can issue, and the barriers that it must wait on.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn needs(&self, line: &Line, index: usize, unit: Unit, jump: Jump) -> (Cycle, u8) {
        let (mut cycle, mut wait, delay) = (0, 0, Cycle::from(unit.read_delay()));
        for_each_read(line, |read| {
            wait |= self.pending.guards[read].writes;
            cycle = cycle.max(self.ready[read] - if is_word(read) { delay } else { 0 });
        });
        for_each_write(line, |written| {
            wait |= self.pending.guards[written].all();
            // Two ALU results arrive in order. Any other must not overtake one.
            if unit != Unit::Alu || is_predicate(written) {
                cycle = cycle.max(self.ready[written] - delay.min(2));
            }
        });
        if unit == Unit::Flow {
            // A branch needs the condition code as early as it would a predicate.
            if reads_carry(&line.op) {
                cycle = cycle.max(self.ready[CARRY] + Cycle::from(PREDICATE_LATENCY - ALU_LATENCY));
            }
            match jump {
                Jump::Exit if self.results > 0 => {
                    wait |= self.pending.with_writes();
                    cycle = self.ready[..self.results].iter().fold(cycle, |a, &b| a.max(b));
                }
                Jump::Elsewhere => wait = self.pending.busy,
                Jump::To(head) if head <= index => {
                    wait |= self.pending.beyond(self.landings[head].pending)
                }
                _ => {}
            }
            #[cfg(feature = "all-instructions")]
            if let Op::Depbar { mask, .. } = line.op {
                wait |= mask;
            }
        }
        let mut barriers = wait;
        while let Some(&raised_at) = self.raised_at.get(barriers.trailing_zeros() as usize) {
            cycle = cycle.max(raised_at);
            barriers &= barriers - 1;
        }
        (cycle, wait)
    }

    /// Issues the first of some lines, and gives its control code as far as that is known.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn issue(&mut self, lines: &[Line], unit: Unit, wait: u8) -> ControlBits {
        let mut control = ControlBits::stalling(1);
        if wait != 0 {
            control.set_wait(wait);
            self.pending.release(wait);
        }
        // A `BAR` reads its registers late, like the queued operations.
        if unit.uses_barriers() || matches!(lines[0].op, Op::Bar(_)) {
            self.raise_barriers(lines, unit, &mut control);
            return control;
        }
        for_each_write(&lines[0], |written| {
            let latency = if is_predicate(written) { PREDICATE_LATENCY } else { ALU_LATENCY };
            self.ready[written] = self.now + Cycle::from(latency);
            self.all_ready = self.all_ready.max(self.ready[written]);
        });
        control
    }

    /// Follows the lanes that a control instruction sends away.
    #[inline(never)]
    fn leave(&mut self, line: &mut Line, index: usize, jump: Jump) -> Result<(), Full> {
        let mut stall =
            if matches!(line.op, Op::Ssy | Op::Pbk | Op::Pcnt) { 1 } else { FLOW_STALL };
        if matches!(jump, Jump::To(_) | Jump::Elsewhere) {
            stall = Cycle::from(stall).max(self.all_ready - self.now) as u8;
        }
        set_stall(&mut line.control, stall);
        if let Jump::To(target) = jump
            && target > index
        {
            self.pending.save(&mut self.landings[target].pending)?;
        }
        if line.always_leaves() {
            self.pending.release(u8::MAX);
        }
        Ok(())
    }

    #[inline(never)]
    fn raise_barriers(&mut self, lines: &[Line], unit: Unit, control: &mut ControlBits) {
        let (line, later) = (&lines[0], &lines[1..]);
        let (mut writes, mut write_barrier) = (Set::default(), None);
        for_each_write(line, |written| {
            let barrier =
                *write_barrier.get_or_insert_with(|| self.choose_barrier(unit.typical_latency()));
            self.pending.guard(written, Guards { writes: 1 << barrier, reads: 0 });
            writes.insert(written);
        });
        control.set_write_barrier(write_barrier.unwrap_or(ControlBits::NO_BARRIER));

        // Guards are read at issue, and a source that is also a result is covered as one.
        let mut reads = heapless::Vec::<u8, MOST_READS>::new();
        for_each_read(line, |read| {
            if is_word(read) && !writes.contains(read) {
                reads.push(read as u8).ok();
            }
        });
        if reads.is_empty() {
            return;
        }
        let barrier = match write_barrier {
            Some(barrier) if !is_overwritten_early(later, unit, &reads, &writes) => barrier,
            _ => {
                let barrier = self.choose_barrier(Unit::Special.typical_latency());
                control.set_read_barrier(barrier);
                barrier
            }
        };
        for &read in &reads {
            self.pending.guard(read.into(), Guards { writes: 0, reads: 1 << barrier });
        }
    }

    /// An idle barrier, or else the one that is expected to be released closest to the same time.
    fn choose_barrier(&mut self, latency: u8) -> u8 {
        let mut due = self.now + Cycle::from(latency);
        let mut barrier = self.pending.busy.trailing_ones() as usize;
        if barrier >= BARRIERS {
            let distance = |barrier: usize| self.due_at[barrier].abs_diff(due);
            barrier = (1..BARRIERS)
                .fold(0, |best, it| if distance(it) < distance(best) { it } else { best });
            due = due.max(self.due_at[barrier]);
        }
        (self.due_at[barrier], self.raised_at[barrier]) = (due, self.now + BARRIER_LATENCY);
        barrier as u8
    }
}

/// Whether a source is overwritten before the result is needed, so that waiting for the result would lose time.
fn is_overwritten_early(later: &[Line], unit: Unit, reads: &[u8], writes: &Set) -> bool {
    let is_slow = matches!(unit, Unit::Memory | Unit::Texture);
    let mut sources = Set::default();
    reads.iter().for_each(|&read| sources.insert(read.into()));
    for line in later.iter().take(if is_slow { READ_REACH } else { READ_REACH / 4 }) {
        let (mut is_needed, mut is_overwritten) = (false, false);
        for_each_read(line, |read| is_needed |= writes.contains(read));
        for_each_write(line, |written| is_overwritten |= sources.contains(written));
        if is_needed || is_overwritten {
            return !is_needed;
        }
    }
    is_slow
}

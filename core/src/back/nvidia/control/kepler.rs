//! Kepler's issue delays and texture barriers.
//!
//! NVIDIA documents neither. The delays are those with which Mesa's code has run on these chips.
//!
//! One pass keeps a clock, and the cycle at which each register and unit is free. An instruction's
//! byte says how long the *next* one must wait, or that the two issue together. A texture takes no
//! fixed time, so an earlier pass puts a `TEXDEPBAR` before the first use of its result.
//!
//! ```text
//! TEX  R0, ...
//! TEX  R4, ...
//! TEXDEPBAR 1          results come in order, so the second may stay pending
//! FMUL R8, R0, R1      9 cycles, since the next instruction reads R8
//! FADD R9, R8, R2
//! ```
//!
//! The invariant is that everything finishes before a jump, so no state crosses one.

use super::resources::{RESOURCES, for_each_read, for_each_write, is_word};
use crate::back::nvidia::machine::{ControlBits, Line};
use crate::back::nvidia::operations::Unit;
use crate::chip::nvidia::{Guard, Op};
use crate::storage::{Arena, BitSet, Full, List};

const ALU_LATENCY: u32 = 9;
/// Also the carry's.
const PREDICATE_LATENCY: u32 = 13;
/// From a texture operation to anything else.
const TEXTURE_SHADOW: u32 = 18;
/// Between two operations on one of the units that are narrower than a warp.
const UNIT_INTERVAL: u32 = 4;
const EXIT_CYCLES: u32 = 15;
/// The chip counts them in six bits.
const MAX_PENDING_TEXTURES: u32 = 63;

/// What an instruction's byte in the control word says about the next one.
#[derive(Clone, Copy)]
enum Issue {
    Together,
    /// From 1 to 32 cycles.
    After(u32),
    TextureBarrier,
    /// The slowest, which reconvergence needs.
    Suspend,
}

impl Issue {
    const fn cycles(self) -> u32 {
        match self {
            Self::Together => 0,
            Self::After(cycles) => cycles,
            Self::TextureBarrier => 5,
            Self::Suspend => 32,
        }
    }

    const fn byte(self, follows_export: bool) -> u8 {
        match self {
            Self::Together => 0x04,
            Self::After(cycles) => (cycles - 1) as u8 | if follows_export { 0x40 } else { 0x20 },
            Self::TextureBarrier => 0xc2,
            Self::Suspend => 0x00,
        }
    }
}

#[inline]
const fn is_texture(op: Op) -> bool {
    use Op::{Tex, Tld, Tld4, Tmml, Txd, Txq};
    match op {
        Tex { .. } | Tld { .. } | Tld4 { .. } | Txd { .. } | Tmml { .. } | Txq { .. } => true,
        #[cfg(feature = "all-instructions")]
        Op::Txa { .. } => true,
        _ => false,
    }
}

#[inline]
const fn joins(line: &Line) -> bool {
    line.join || matches!(line.op, Op::Sync(_))
}

#[inline]
const fn jumps(line: &Line) -> bool {
    match line.op {
        Op::Bra { .. } | Op::Brx { .. } | Op::Cal { .. } => true,
        Op::Brk(_) | Op::Cont(_) | Op::Ret(_) | Op::Exit(_) => true,
        #[cfg(feature = "all-instructions")]
        Op::Jmp { .. } | Op::Jmx { .. } | Op::Jcal { .. } => true,
        _ => joins(line),
    }
}

#[inline]
const fn latency(op: Op, unit: Unit) -> u32 {
    match (op, unit) {
        (_, Unit::Alu) => ALU_LATENCY,
        (Op::Ldc { .. } | Op::Shfl(_) | Op::S2r(_), _) => ALU_LATENCY,
        (Op::Ipa { .. } | Op::Imul { .. } | Op::Imad { .. }, _) => 15,
        (_, Unit::Texture) => 17,
        (_, Unit::Wide) => 20,
        (Op::Ald(_), _) | (_, Unit::Memory | Unit::OnChip) => 24,
        _ => ALU_LATENCY,
    }
}

fn label_lines<'a>(labels: &[u32], lines: usize, arena: Arena<'a>) -> Result<BitSet<'a>, Full> {
    let mut set = BitSet::new(arena, lines + 1)?;
    for &line in labels.iter().filter(|&&line| line as usize <= lines) {
        set.insert(line as usize);
    }
    Ok(set)
}

#[derive(Clone, Copy)]
struct Barrier {
    /// The line that it goes before.
    line: u32,
    /// How many textures may stay pending.
    left: u8,
}

/// Puts a `TEXDEPBAR` before the first use of each texture result, or else at the end of its block.
pub fn insert_texture_barriers(
    lines: &mut List<Line>,
    labels: &mut [u32],
    arena: Arena,
) -> Result<(), Full> {
    let Some(first) = lines.iter().position(|line| is_texture(line.op)) else { return Ok(()) };
    let barriers = find_texture_barriers(lines, first, labels, arena)?;
    let mut end = lines.len();
    for label in labels.iter_mut().filter(|label| **label as usize <= end) {
        *label += barriers.partition_point(|barrier| barrier.line <= *label) as u32;
    }
    lines.expect(end + barriers.len());
    lines.resize(end + barriers.len(), Line::new(Op::Texdepbar(0), &[], &[]))?;
    for (earlier, &Barrier { line, left }) in barriers.iter().enumerate().rev() {
        let start = line as usize;
        lines.copy_within(start..end, start + earlier + 1);
        lines[start + earlier] = Line::new(Op::Texdepbar(left), &[], &[]);
        end = start;
    }
    Ok(())
}

/// Results arrive in order, so a barrier lets all later textures stay pending. When the count is full,
/// the oldest must finish before another starts, as in ptxas's and NAK's code.
fn find_texture_barriers<'f>(
    lines: &[Line],
    first: usize,
    labels: &[u32],
    arena: Arena<'f>,
) -> Result<&'f [Barrier], Full> {
    let labelled = label_lines(labels, lines.len(), arena)?;
    let mut barriers = List::new(arena);
    // Textures are numbered from 2, and 0 is none. One that a guard may skip shares the number of the one before.
    let mut writer = [0u32; RESOURCES];
    let mut pending = heapless::Vec::<u16, RESOURCES>::new();
    let (mut issued, mut any_pending) = (1, false);
    // Unlike the numbers, this counts those that a guard may skip.
    let mut most_pending = 0;
    for (index, line) in lines.iter().enumerate().skip(first) {
        let is_texture = is_texture(line.op);
        if !any_pending && !is_texture {
            continue;
        }
        let mut needed = 0;
        for_each_read(line, |resource| needed = needed.max(writer[resource]));
        for_each_write(line, |resource| needed = needed.max(writer[resource]));
        if any_pending && (jumps(line) || labelled.contains(index)) {
            needed = issued;
        }
        let is_full = most_pending == MAX_PENDING_TEXTURES && is_texture;
        if needed > 0 || is_full {
            let room = MAX_PENDING_TEXTURES - u32::from(is_full);
            let left = if needed > 0 { room.min(issued - needed) } else { room };
            barriers.push(Barrier { line: index as u32, left: left as u8 })?;
            most_pending = most_pending.min(left);
        }
        if needed > 0 {
            pending.retain(|&result| {
                let texture = &mut writer[usize::from(result)];
                if *texture <= needed {
                    *texture = 0;
                }
                *texture > 0
            });
            any_pending = needed < issued;
        }
        if is_texture {
            issued += u32::from(line.guard == Guard::ALWAYS);
            (any_pending, most_pending) = (true, most_pending + 1);
            for_each_write(line, |result| {
                if core::mem::replace(&mut writer[result], issued) == 0 {
                    pending.push(result as u16).ok();
                }
            });
        }
    }
    Ok(barriers.into_slice())
}

/// The cycles from which things are free, counted from the program's start.
struct Timer<'a> {
    labelled: BitSet<'a>,
    ready: [u32; RESOURCES],
    all_ready: u32,
    /// The last unit other than the ALU that was given work, and when it takes more.
    busy: (Unit, u32),
    after_textures: u32,
    /// When the last line issued, and where.
    now: u32,
    unit: Unit,
    /// Whether the line before that issued with it, and whether it wrote an attribute.
    is_paired: bool,
    follows_export: bool,
}

pub fn set_delays(lines: &mut [Line], labels: &[u32], arena: Arena) -> Result<(), Full> {
    let mut timer = Timer {
        labelled: label_lines(labels, lines.len(), arena)?,
        ready: [0; RESOURCES],
        all_ready: 0,
        busy: (Unit::Alu, 0),
        after_textures: 0,
        now: 0,
        unit: Unit::Alu,
        is_paired: false,
        follows_export: false,
    };
    let mut before = None;
    for (index, line) in lines.iter_mut().enumerate() {
        match Unit::of(line.op) {
            // Most lines are the ALU's, and their own copy leaves out all that only the others need.
            Unit::Alu if cfg!(not(target_os = "none")) => {
                timer.time(before, line, index, Unit::Alu)
            }
            unit => timer.time(before, line, index, unit),
        }
        before = Some(line);
    }
    if let Some(last) = before {
        timer.set_delay(last, 0, |_| false);
    }
    Ok(())
}

impl Timer<'_> {
    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn time(&mut self, before: Option<&mut Line>, line: &Line, index: usize, unit: Unit) {
        if let Some(before) = before {
            let (units, is_labelled) = ([self.unit, unit], self.labelled.contains(index));
            let pairs = |before: &Line| !is_labelled && can_pair(before, line, units);
            self.set_delay(before, self.earliest(line, unit), pairs);
        }
        self.issue(line, unit);
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn earliest(&self, line: &Line, unit: Unit) -> u32 {
        let free =
            unit == Unit::Texture && is_texture(line.op) || matches!(line.op, Op::Texdepbar(_));
        let mut cycle = if free { 0 } else { self.after_textures };
        for_each_read(line, |read| cycle = cycle.max(self.ready[read]));
        for_each_write(line, |written| {
            cycle = cycle.max(self.ready[written].saturating_sub(ALU_LATENCY - 1))
        });
        match unit {
            Unit::Alu => cycle,
            Unit::Flow if matches!(line.op, Op::Exit(_)) => cycle.max(self.all_ready),
            _ if unit == self.busy.0 => cycle.max(self.busy.1),
            _ => cycle,
        }
    }

    /// Makes the last line wait until the next can issue.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn set_delay(&mut self, line: &mut Line, mut earliest: u32, pairs: impl Fn(&Line) -> bool) {
        let mut suspends = false;
        if line.join || self.unit == Unit::Flow && jumps(line) {
            (earliest, suspends) = (earliest.max(self.all_ready), joins(line));
            if matches!(line.op, Op::Exit(_) | Op::Ret(_)) {
                earliest = earliest.max(self.now + EXIT_CYCLES);
            }
        }
        let wait = earliest.saturating_sub(self.now);
        let issue = match line.op {
            _ if suspends => Issue::Suspend,
            Op::Texdepbar(_) if wait <= Issue::TextureBarrier.cycles() => Issue::TextureBarrier,
            _ if wait == 0 && !self.is_paired && pairs(line) => Issue::Together,
            _ => Issue::After(wait.clamp(1, Issue::Suspend.cycles())),
        };
        line.control = ControlBits::stalling(0);
        line.control.set_sched(issue.byte(self.follows_export));
        self.follows_export = matches!(line.op, Op::Ast(_));
        self.is_paired = matches!(issue, Issue::Together);
        self.now += issue.cycles();
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn issue(&mut self, line: &Line, unit: Unit) {
        let (now, latency) = (self.now, latency(line.op, unit));
        for_each_write(line, |written| {
            let least = if is_word(written) { 0 } else { PREDICATE_LATENCY };
            let ready = &mut self.ready[written];
            *ready = (*ready).max(now + latency.max(least));
            self.all_ready = self.all_ready.max(*ready);
        });
        match (line.op, unit) {
            (Op::Texdepbar(_), _) => self.after_textures = now,
            (_, Unit::Alu | Unit::Flow) => {}
            (op, _) if is_texture(op) => self.after_textures = now + TEXTURE_SHADOW,
            _ => self.busy = (unit, now + UNIT_INTERVAL),
        }
        self.unit = unit;
    }
}

/// Whether two independent instructions can issue in one cycle.
#[cfg_attr(not(target_os = "none"), inline(always))]
fn can_pair(first: &Line, second: &Line, units: [Unit; 2]) -> bool {
    let narrow = |line: &Line| {
        let mut words = 0;
        for_each_write(line, |written| words += u32::from(is_word(written)));
        words <= 1 && !joins(line) && !matches!(line.op, Op::Ast(_) | Op::St(_) | Op::Texdepbar(_))
    };
    let is_move = |op| matches!(op, Op::Mov { .. });
    let is_sum =
        |op| matches!(op, Op::Fadd { .. } | Op::Fmul { .. } | Op::Ffma { .. } | Op::Iadd { .. });
    let suit = match units {
        [Unit::Alu, Unit::Alu] => {
            is_move(first.op) || is_move(second.op) || is_sum(first.op) && is_sum(second.op)
        }
        [Unit::Alu, Unit::Attribute] | [Unit::Attribute, Unit::Alu] => true,
        [Unit::Alu, _] => matches!(second.op, Op::Mufu { .. }),
        [_, Unit::Alu] => matches!(first.op, Op::Mufu { .. }),
        _ => false,
    };
    suit && narrow(first) && narrow(second)
}

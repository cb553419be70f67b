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

use super::operands::{Operands, RESOURCES, is_word};
use crate::back::nvidia::machine::Line;
use crate::back::nvidia::operations::Unit;
use crate::chip::nvidia::{Control, Guard, Op};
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
#[derive(Clone, Copy, PartialEq, Eq)]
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

const fn is_texture(op: Op) -> bool {
    use Op::{Tex, Tld, Tld4, Tmml, Txd, Txq};
    match op {
        Tex { .. } | Tld { .. } | Tld4 { .. } | Txd { .. } | Tmml { .. } | Txq { .. } => true,
        #[cfg(feature = "all-instructions")]
        Op::Txa { .. } => true,
        _ => false,
    }
}

const fn joins(inst: &Line) -> bool {
    inst.join || matches!(inst.op, Op::Sync(_))
}

const fn jumps(inst: &Line) -> bool {
    match inst.op {
        Op::Bra { .. } | Op::Brx { .. } | Op::Cal { .. } => true,
        Op::Brk(_) | Op::Cont(_) | Op::Ret(_) | Op::Exit(_) => true,
        #[cfg(feature = "all-instructions")]
        Op::Jmp { .. } | Op::Jmx { .. } | Op::Jcal { .. } => true,
        _ => joins(inst),
    }
}

const fn latency(op: Op) -> u32 {
    match (op, Unit::of(op)) {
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

/// Puts a `TEXDEPBAR` before the first use of each texture result, or else at the end of its block.
/// Results arrive in order, so the barrier lets all later textures stay pending. When the count is full,
/// the oldest must finish before another starts, as in ptxas's and NAK's code.
pub fn insert_texture_barriers<'a>(
    lines: &mut List<'a, Line>,
    labels: &mut [u32],
    arena: Arena<'a>,
) -> Result<(), Full> {
    let textures = lines.iter().filter(|line| is_texture(line.op)).count();
    if textures == 0 {
        return Ok(());
    }
    let labelled = label_lines(labels, lines.len(), arena)?;
    let mut new_lines = List::with_capacity(arena, lines.len() + textures);
    let new_index = arena.slice(lines.len() + 1, 0)?;
    // Textures are numbered from 1. One that a guard may skip shares the number of the one before.
    let mut writer = [None; RESOURCES];
    let mut pending = List::<u16>::new(arena);
    let (mut issued, mut any_pending) = (0u32, false);
    // Unlike the numbers, this counts those that a guard may skip.
    let mut most_pending = 0;
    for (index, &line) in lines.iter().enumerate() {
        if !any_pending && !is_texture(line.op) {
            new_index[index] = new_lines.len() as u32;
            new_lines.push(line)?;
            continue;
        }
        let operands = Operands::on_kepler(&line);
        let touched = operands.reads.iter().chain(&operands.writes);
        let mut needed = touched.map(|&resource| writer[usize::from(resource)]).max().flatten();

        if jumps(&line) || labelled.contains(index) {
            needed = any_pending.then_some(issued);
        }
        let is_full = most_pending == MAX_PENDING_TEXTURES && is_texture(line.op);
        let room = MAX_PENDING_TEXTURES - u32::from(is_full);
        if let Some(left) = needed.map(|number| issued - number).or(is_full.then_some(room)) {
            let left = left.min(room);
            new_lines.push(Line::new(Op::Texdepbar(left as u8), &[], &[]))?;
            most_pending = most_pending.min(left);
        }
        if let Some(number) = needed {
            pending.retain(|&mut result| {
                let texture = &mut writer[usize::from(result)];
                *texture = texture.filter(|&other| other > number);
                texture.is_some()
            });
            any_pending = number < issued;
        }
        new_index[index] = new_lines.len() as u32;
        new_lines.push(line)?;
        if is_texture(line.op) {
            issued += u32::from(line.guard == Guard::ALWAYS);
            (any_pending, most_pending) = (true, most_pending + 1);
            operands.writes.iter().for_each(|&result| writer[usize::from(result)] = Some(issued));
            pending.extend_from_slice(&operands.writes)?;
        }
    }
    new_index[lines.len()] = new_lines.len() as u32;
    for label in labels {
        *label = new_index.get(*label as usize).copied().unwrap_or(*label);
    }
    *lines = new_lines;
    Ok(())
}

/// The cycles from which things are free, counted from the program's start.
struct Scoreboard {
    ready: [u32; RESOURCES],
    all_ready: u32,
    /// The last unit other than the ALU that was given work, and when it takes more.
    busy: (Unit, u32),
    after_textures: u32,
}

impl Scoreboard {
    fn earliest(&self, inst: &Line, operands: &Operands) -> u32 {
        let ready = |&resource: &u16| self.ready[usize::from(resource)];
        let in_order = |resource| (ready(resource) + 1).saturating_sub(ALU_LATENCY);
        let cycles = operands.reads.iter().map(ready).chain(operands.writes.iter().map(in_order));
        let unit = if Unit::of(inst.op) == self.busy.0 { self.busy.1 } else { 0 };
        let free = is_texture(inst.op) || matches!(inst.op, Op::Texdepbar(_));
        let results = if matches!(inst.op, Op::Exit(_)) { self.all_ready } else { 0 };
        cycles.fold(unit.max(results).max(if free { 0 } else { self.after_textures }), u32::max)
    }

    fn issue(&mut self, inst: &Line, operands: &Operands, now: u32) {
        for &written in &operands.writes {
            let least = if is_word(written.into()) { 0 } else { PREDICATE_LATENCY };
            let ready = &mut self.ready[usize::from(written)];
            *ready = (*ready).max(now + latency(inst.op).max(least));
            self.all_ready = self.all_ready.max(*ready);
        }
        match (inst.op, Unit::of(inst.op)) {
            (Op::Texdepbar(_), _) => self.after_textures = now,
            (op, _) if is_texture(op) => self.after_textures = now + TEXTURE_SHADOW,
            (_, Unit::Alu | Unit::Flow) => {}
            (_, unit) => self.busy = (unit, now + UNIT_INTERVAL),
        }
    }
}

/// Whether two independent instructions can issue in one cycle.
fn can_pair(first: &Line, second: &Line, operands: [&Operands; 2]) -> bool {
    let narrow = |inst: &Line, operands: &Operands| {
        let words = operands.writes.iter().filter(|&&resource| is_word(resource.into())).count();
        words <= 1 && !joins(inst) && !matches!(inst.op, Op::Ast(_) | Op::St(_) | Op::Texdepbar(_))
    };
    let is_move = |op| matches!(op, Op::Mov { .. });
    let is_sum =
        |op| matches!(op, Op::Fadd { .. } | Op::Fmul { .. } | Op::Ffma { .. } | Op::Iadd { .. });
    let suit = match (Unit::of(first.op), Unit::of(second.op)) {
        (Unit::Alu, Unit::Alu) => {
            is_move(first.op) || is_move(second.op) || is_sum(first.op) && is_sum(second.op)
        }
        (Unit::Alu, Unit::Attribute) | (Unit::Attribute, Unit::Alu) => true,
        (Unit::Alu, _) => matches!(second.op, Op::Mufu { .. }),
        (_, Unit::Alu) => matches!(first.op, Op::Mufu { .. }),
        _ => false,
    };
    suit && narrow(first, operands[0]) && narrow(second, operands[1])
}

pub fn set_delays(lines: &mut [Line], labels: &[u32], arena: Arena) -> Result<(), Full> {
    let labelled = label_lines(labels, lines.len(), arena)?;
    let mut board =
        Scoreboard { ready: [0; RESOURCES], all_ready: 0, busy: (Unit::Alu, 0), after_textures: 0 };
    let (mut now, mut previous, mut follows_export) = (0, Issue::Suspend, false);
    let Some(mut operands) = lines.first().map(Operands::on_kepler) else {
        return Ok(());
    };
    for index in 0..lines.len() {
        let (inst, next) = (lines[index], lines.get(index + 1));
        board.issue(&inst, &operands, now);
        let next_operands = Operands::on_kepler(next.unwrap_or(&inst));
        let mut earliest = next.map_or(0, |next| board.earliest(next, &next_operands));
        let pairs = |next| can_pair(&inst, next, [&operands, &next_operands]);

        if jumps(&inst) {
            earliest = earliest.max(board.all_ready);
        }
        if matches!(inst.op, Op::Exit(_) | Op::Ret(_)) {
            earliest = earliest.max(now + EXIT_CYCLES);
        }
        let wait = earliest.saturating_sub(now);
        let may_pair = wait == 0 && previous != Issue::Together && !labelled.contains(index + 1);
        previous = match inst.op {
            _ if joins(&inst) => Issue::Suspend,
            Op::Texdepbar(_) if wait <= Issue::TextureBarrier.cycles() => Issue::TextureBarrier,
            _ if may_pair && next.is_some_and(pairs) => Issue::Together,
            _ => Issue::After(wait.clamp(1, Issue::Suspend.cycles())),
        };
        lines[index].control =
            Control { sched: previous.byte(follows_export), ..Control::default() }.into();
        follows_export = matches!(inst.op, Op::Ast(_));
        now += previous.cycles();
        operands = next_operands;
    }
    Ok(())
}

//! Chooses the values that leave an overflowing file, and where they go.
//!
//! Those that are live longest for each use go first, and those that emulators must trace go last.
//! A phi and its operands are spilled together, to one slot, under the register that leads them.

use super::Counts;
use super::coalesce::{Groups, Joining};
use super::pressure::Excess;
use super::ranges::{Range, Ranges, read_position, write_position};
use crate::back::nvidia::liveness::Liveness;
use crate::back::nvidia::machine::{Code, File, Function, Operand, Register, Role, Virtual};
use crate::error::Result;
use crate::interface::EmulatorFault;
use crate::storage::{Arena, List, compact_sort};

const SLOT_BYTES: u32 = 4;
/// A use in a loop counts this many times more.
const LOOP_WEIGHT: u32 = 8;
/// A candidate is one number, with its register in these low bits, and above them what it gains.
const REGISTER_BITS: u32 = Operand::MAX_VIRTUALS.ilog2();

/// Where a register's value is kept.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Slot {
    Register,
    Local {
        offset: u32,
    },
    Word(Operand),
    /// A constant is moved in again instead.
    Constant(Operand),
}

#[derive(Clone, Copy)]
struct Web {
    cost: u32,
    /// Set if it is a single register that holds nothing else.
    constant: Operand,
}

/// Sets slots until at most `target` registers of the file are live anywhere, as far as that can be done.
#[inline(never)]
pub fn choose(
    function: &mut Function,
    liveness: &Liveness,
    (file, target): (File, u32),
    clobbers: &[Counts],
    slots: &mut [Slot],
    arena: Arena,
) -> Result<()> {
    let joining = if file == File::Words { Joining::Phis } else { Joining::None };
    let mut groups =
        Groups::find(function, Ranges::find(function, liveness, arena)?, joining, arena)?;
    let webs = weigh(function, liveness, &mut groups, arena)?;
    let ranges = &groups.ranges;
    let in_file = (0..).map(Virtual::new).zip(&*function.registers).filter(|it| it.1.file == file);

    let end = read_position(function.insts.len());
    let rises = arena.slice(end as usize + 1, 0)?;
    let mut add = |start: u32, end: u32, count: i32| {
        rises[start as usize] += count;
        rises[end as usize] -= count;
    };
    for &index in ranges.ties {
        if let Code::Call(routine) = function.insts[index as usize].code {
            let position = write_position(index as usize);
            add(position, position + 1, clobbers[routine as usize].of(file) as i32);
        }
    }
    for (leader, _) in in_file.clone() {
        ranges.iter(ranges.first[leader]).for_each(|range| add(range.start, range.end, 1));
    }
    let mut excess = Excess::new(rises, target as i32, arena)?;

    // A value still needs a register where it is made and where it is last used.
    let relief = |range: &Range| range.start + 1..range.end - 1;
    let mut candidates = List::new(arena);
    for (leader, register) in in_file {
        let (mut length, mut helps) = (0, false);
        for range in ranges.iter(ranges.first[leader]) {
            length += u64::from(range.end - range.start);
            helps |= excess.was_in(relief(range));
        }
        // A value that the very next instruction uses up would only be loaded back at once.
        if helps && register.role != Role::Temporary && length > 2 {
            let Web { cost, constant } = webs[leader];
            let gain = match constant == Operand::NONE {
                true if register.is_traced => 0,
                is_stored => {
                    (length << 16) / (u64::from(cost) * if is_stored { 4 } else { 1 }).max(1)
                }
            };
            candidates.push(!gain << REGISTER_BITS | leader.index() as u64)?;
        }
    }
    compact_sort(&mut candidates);

    for candidate in candidates.iter() {
        let victim = Virtual::new((candidate % (1 << REGISTER_BITS)) as usize);
        let own = || ranges.iter(ranges.first[victim]).map(relief);
        // Many short ranges take longer to ask about than the whole function.
        if own().nth(1).is_some() && !excess.is_in(0..end) {
            break;
        }
        if own().any(|range| excess.is_in(range)) {
            own().for_each(|range| excess.lower(range));
            slots[victim] = new_slot(function, victim, webs[victim].constant)?;
        }
    }
    for index in 0..slots.len() {
        slots[index] = slots[groups.leader(Virtual::new(index))];
    }
    Ok(())
}

/// What it would cost to spill each group, by its leader.
fn weigh<'f>(
    function: &Function,
    liveness: &Liveness,
    groups: &mut Groups,
    arena: Arena<'f>,
) -> Result<&'f [Web]> {
    let webs = arena.slice(function.registers.len(), Web { cost: 0, constant: Operand::NONE })?;
    for block in liveness.blocks {
        let weight = LOOP_WEIGHT.pow(block.loop_depth.min(4));
        for inst in &function.insts[block.insts()] {
            let mut charge = |register: Virtual| {
                webs[register].cost = webs[register].cost.saturating_add(weight)
            };
            inst.for_each_use(&mut charge);
            inst.for_each_def(&mut charge);
            if matches!(inst.code, Code::Copy)
                && !inst.src[0].is_register()
                && let Some(result) = inst.dst[0].first()
                && function.registers[result].role == Role::Plain
            {
                webs[result].constant = inst.src[0];
            }
        }
    }
    for member in (0..webs.len()).map(Virtual::new) {
        let leader = groups.leader(member);
        if leader != member {
            let cost = webs[leader].cost.saturating_add(webs[member].cost);
            webs[leader] = Web { cost, constant: Operand::NONE };
        }
    }
    Ok(webs)
}

fn new_slot(function: &mut Function, victim: Virtual, constant: Operand) -> Result<Slot> {
    let Register { file, role, is_traced, .. } = function.registers[victim];
    if constant != Operand::NONE {
        return Ok(Slot::Constant(constant));
    }
    if file == File::Predicates {
        return function.add_register(File::Words, role, 1).map(Slot::Word);
    }
    if is_traced {
        function.emulator_faults.insert(EmulatorFault::SpilledAddress);
    }
    function.local_bytes += SLOT_BYTES;
    Ok(Slot::Local { offset: function.local_bytes - SLOT_BYTES })
}

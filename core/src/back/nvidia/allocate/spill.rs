//! Moves values out of an overflowing file: words to local memory, and predicates to words.
//!
//! A spilled value is stored where it is made and loaded before each use. The values that are live
//! longest for each use go first, and those that emulators must trace go last.

use super::Counts;
use super::coalesce::Groups;
use super::pressure::Pressure;
use super::ranges::{Ranges, write_position};
use crate::back::nvidia::liveness::Liveness;
use crate::back::nvidia::machine::{Code, File, Function, Inst, Operand, Register, Role, Virtual};

use crate::chip::nvidia::{Access, Op, Space};
use crate::error::Result;
use crate::interface::EmulatorFault;
use crate::storage::{Arena, List, compact_sort};

const SLOT_BYTES: u32 = 4;
/// A use in a loop counts this many times more.
const LOOP_WEIGHT: u32 = 8;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Slot {
    Local {
        offset: u32,
    },
    Word(Operand),
    /// A constant is moved in again instead.
    Constant(Operand),
}

/// Spills until at most `target` registers of the file are live anywhere, as far as that can be done.
pub fn spill(
    function: &mut Function,
    file: File,
    target: u32,
    clobbers: &[Counts],
    arena: Arena,
) -> Result<()> {
    let liveness = &Liveness::find(function, arena)?;
    let mut webs = Groups::new(function, Ranges::find(function, liveness, arena)?, arena)?;
    if file == File::Words {
        webs.coalesce_phis(function);
    }
    let leaders =
        &*arena.slice_with(function.registers.len(), |index| webs.leader(Virtual::new(index)))?;
    let constants = find_constants(function, leaders, arena)?;
    let candidates = Candidates { ranges: &webs.ranges, leaders, constants };
    let victims = choose(function, liveness, file, target, clobbers, candidates, arena)?;
    let chosen = arena.slice(function.registers.len(), None)?;
    for &victim in victims {
        let Register { role, is_traced, .. } = function.registers[victim];
        chosen[victim] = Some(match (constants[victim], file) {
            (Some(constant), _) => Slot::Constant(constant),
            (None, File::Predicates) => Slot::Word(function.add_register(File::Words, role, 1)?),
            (None, File::Words) => {
                if is_traced {
                    function.emulator_faults.insert(EmulatorFault::SpilledAddress);
                }
                function.local_bytes += SLOT_BYTES;
                Slot::Local { offset: function.local_bytes - SLOT_BYTES }
            }
        });
    }
    (0..chosen.len()).for_each(|index| chosen[index] = chosen[leaders[index]]);

    Rewriter { function, slots: chosen, written: 0, old: List::new(arena), run: List::new(arena) }
        .rewrite_all()
}

/// The constant in each register that holds nothing else.
fn find_constants<'f>(
    function: &Function,
    leaders: &[Virtual],
    arena: Arena<'f>,
) -> Result<&'f [Option<Operand>]> {
    let constants = arena.slice(leaders.len(), None)?;
    for inst in function
        .insts
        .iter()
        .filter(|inst| matches!(inst.code, Code::Copy) && !inst.src[0].is_register())
    {
        if let Some(result) =
            inst.dst[0].first().filter(|&result| function.registers[result].role == Role::Plain)
        {
            constants[result] = Some(inst.src[0]);
        }
    }
    for (index, &leader) in
        leaders.iter().enumerate().filter(|&(index, leader)| leader.index() != index)
    {
        (constants[index], constants[leader]) = (None, None);
    }
    Ok(constants)
}

/// A phi and its operands are spilled together, to one slot, under the register that leads them.
#[derive(Clone, Copy)]
struct Candidates<'a> {
    ranges: &'a Ranges<'a>,
    leaders: &'a [Virtual],
    constants: &'a [Option<Operand>],
}

fn choose<'f>(
    function: &Function,
    liveness: &Liveness,
    file: File,
    target: u32,
    clobbers: &[Counts],
    Candidates { ranges, leaders, constants }: Candidates,
    arena: Arena<'f>,
) -> Result<&'f [Virtual]> {
    let mut pressure = Pressure::new(arena, 2 * function.insts.len() + 1)?;
    let costs = arena.slice(function.registers.len(), 0u32)?;
    for block in liveness.blocks {
        let weight = LOOP_WEIGHT.pow(block.loop_depth.min(4));
        for index in block.insts() {
            let inst = &function.insts[index];
            let mut charge = |register: Virtual| {
                costs[leaders[register]] = costs[leaders[register]].saturating_add(weight)
            };
            inst.for_each_use(&mut charge);
            inst.for_each_def(charge);
            if let Code::Call(routine) = inst.code {
                let count = clobbers[routine as usize].of(file) as i32;
                pressure.add(write_position(index)..write_position(index) + 1, count);
            }
        }
    }

    let mut candidates = List::with_capacity(arena, function.registers.len());
    for (index, register) in function
        .registers
        .iter()
        .enumerate()
        .filter(|&(index, register)| register.file == file && leaders[index].index() == index)
    {
        let mut length = 0;
        for range in ranges.iter(ranges.first[index]) {
            pressure.add(range.start..range.end, 1);
            length += u64::from(range.end - range.start);
        }
        // A value that the very next instruction uses up would only be loaded back at once.
        if register.role != Role::Temporary && length > 2 {
            let cost = u64::from(costs[index]) * if constants[index].is_some() { 1 } else { 4 };
            let is_last = register.is_traced && constants[index].is_none();
            let gain = if is_last { 0 } else { (length << 16) / cost.max(1) };
            candidates.push((core::cmp::Reverse(gain), Virtual::new(index)))?;
        }
    }

    compact_sort(&mut candidates);
    let mut victims = List::new(arena);
    for &(_, register) in candidates.iter() {
        // It still needs a register where it is made and where it is last used.
        let relief =
            || ranges.iter(ranges.first[register]).map(|range| range.start + 1..range.end - 1);
        if pressure.peak() > target as i32
            && relief().any(|range| pressure.exceeds(range, target as i32))
        {
            victims.push(register)?;
            relief().for_each(|range| pressure.add(range, -1));
        }
    }
    Ok(victims.into_slice())
}

struct Rewriter<'a, 's, 'f> {
    function: &'a mut Function<'s>,
    slots: &'a [Option<Slot>],
    /// How many instructions of the new function there are.
    written: usize,
    /// Instructions that happen at once, as they were and as they become.
    old: List<'f, Inst>,
    run: List<'f, Inst>,
}

fn local(offset: u32) -> Access {
    Access { space: Space::Local, offset: offset as i32, ..Access::default() }
}

impl Rewriter<'_, '_, '_> {
    fn push(&mut self, code: Code, dst: &[Operand], src: &[Operand]) -> Result<()> {
        self.write(Inst::new(code, dst, src));
        Ok(())
    }

    fn write(&mut self, inst: Inst) {
        self.function.insts[self.written] = inst;
        self.written += 1;
    }

    /// Moves the old instructions to the end of the list, and writes the new ones in front of them.
    fn rewrite_all(mut self) -> Result<()> {
        let places =
            self.function.insts.iter().flat_map(|inst| inst.src.iter().copied().chain(inst.dst));
        let added: usize = places
            .filter(|&place| self.is_spilled(place))
            .map(|place| place.registers().count())
            .sum();
        let (count, insts) = (self.function.insts.len(), &mut self.function.insts);
        insts.expect(count + added + added / 4);
        insts.resize(count + added, Inst::UNUSED)?;
        insts.copy_within(..count, added);
        let mut read = added;
        // Nothing may come between the moves to or from fixed registers.
        let happen_at_once = |a: &Inst, b: &Inst| {
            matches!(
                (a.code, b.code),
                (Code::Give(_), Code::Give(_) | Code::Call(_))
                    | (Code::Call(_) | Code::Take(_), Code::Take(_))
            )
        };
        while let Some(run) = self.function.insts[read..].chunk_by(happen_at_once).next() {
            self.old.clear();
            self.old.extend_from_slice(run)?;
            read += run.len();
            self.rewrite()?;
        }
        self.function.insts.truncate(self.written);
        Ok(())
    }

    fn is_spilled(&self, place: Operand) -> bool {
        place.registers().any(|register| self.slots[register].is_some())
    }

    fn temporary_like(&mut self, place: Operand) -> Result<Operand> {
        self.function.add_aligned(place.file(), Role::Temporary, place.words(), place.alignment())
    }

    /// Gives each spilled operand of instructions that happen at once a temporary of its own.
    fn rewrite(&mut self) -> Result<()> {
        self.run.clear();
        for index in 0..self.old.len() {
            let mut inst = self.old[index];
            if inst.dst[0]
                .first()
                .is_some_and(|result| matches!(self.slots[result], Some(Slot::Constant(_))))
            {
                continue;
            }
            if inst.copied().is_some_and(|(to, from)| {
                self.slots[to].is_some() && self.slots[to] == self.slots[from]
            }) {
                continue;
            }
            for source in &mut inst.src {
                if self.is_spilled(*source) {
                    let temporary = self.temporary_like(*source)?;
                    for (from, to) in source.registers().zip(temporary.registers()) {
                        self.reload(from, Operand::of_file(temporary.file(), to))?;
                    }
                    *source = source.at(temporary);
                }
            }
            for result in &mut inst.dst {
                if self.is_spilled(*result) {
                    *result = self.temporary_like(*result)?;
                }
            }
            self.run.push(inst)?;
        }
        (0..self.run.len()).for_each(|index| self.write(self.run[index]));
        for index in 0..self.run.len() {
            for (result, temporary) in self.old[index]
                .dst
                .into_iter()
                .zip(self.run[index].dst)
                .filter(|(old, new)| old != new)
            {
                for (to, from) in result.registers().zip(temporary.registers()) {
                    self.store(to, Operand::of_file(temporary.file(), from))?;
                }
            }
        }
        Ok(())
    }

    fn reload(&mut self, register: Virtual, into: Operand) -> Result<()> {
        match self.slots[register] {
            None => self.push(Code::Copy, &[into], &[Operand::scalar(register)]),
            Some(Slot::Constant(constant)) => self.push(Code::Copy, &[into], &[constant]),
            Some(Slot::Local { offset }) => self.push(
                Code::Op(Op::Ld { access: local(offset), uniform: false }),
                &[into],
                &[Operand::ZERO],
            ),
            Some(Slot::Word(word)) => self.push(
                Code::WordToPredicate,
                &[into, Operand::TRUE],
                &[word, Operand::ZERO, Operand::TRUE],
            ),
        }
    }

    fn store(&mut self, register: Virtual, from: Operand) -> Result<()> {
        match self.slots[register] {
            None => self.push(Code::Copy, &[Operand::scalar(register)], &[from]),
            Some(Slot::Constant(_)) => Ok(()),
            Some(Slot::Local { offset }) => {
                self.push(Code::Op(Op::St(local(offset))), &[], &[Operand::ZERO, from])
            }
            Some(Slot::Word(word)) => self.push(
                Code::PredicateToWord,
                &[word],
                &[Operand::ZERO, Operand::imm(1), from.inverted()],
            ),
        }
    }
}

//! Moves values out of an overflowing file: words to local memory, and predicates to words.
//!
//! A spilled value is stored where it is made and loaded before each use, through a temporary.

use super::victims::Slot;
use crate::back::nvidia::machine::{Code, Function, Inst, Operand, Role, Virtual};
use crate::chip::nvidia::{Access, MAX_DSTS, MAX_SRCS, Op, Space};
use crate::error::Result;
use crate::storage::{Arena, List};

struct Rewriter<'a, 's> {
    function: &'a mut Function<'s>,
    slots: &'a [Slot],
    /// How many instructions of the new function there are, and where the rest of the old one starts.
    written: usize,
    read: usize,
    /// The registers that are to be stored, each from its temporary.
    stores: List<'a, (Virtual, Operand)>,
}

/// Moves the old instructions to the end of the list, and writes the new ones in front of them.
#[inline(never)]
pub fn rewrite(function: &mut Function, slots: &[Slot], arena: Arena) -> Result<()> {
    let (count, mut added, mut affected) = (function.insts.len(), 0, List::new(arena));
    for (index, inst) in function.insts.iter().enumerate() {
        let before = added;
        for &operand in inst.src.iter().chain(&inst.dst) {
            if is_spilled(operand, slots) {
                added += operand.words();
            }
        }
        if added > before {
            affected.push(index as u32)?;
        }
    }
    function.insts.expect(count + added + added / 4);
    function.insts.resize(count + added, Inst::UNUSED)?;
    function.insts.copy_within(..count, added);
    let mut rewriter =
        Rewriter { function, slots, written: 0, read: added, stores: List::new(arena) };
    for &index in affected.iter() {
        if added + index as usize >= rewriter.read {
            rewriter.rewrite_around(added + index as usize)?;
        }
    }
    rewriter.keep_up_to(count + added);
    rewriter.function.insts.truncate(rewriter.written);
    Ok(())
}

#[inline]
fn is_spilled(operand: Operand, slots: &[Slot]) -> bool {
    let mut is_spilled = false;
    operand.for_each_register(|register| is_spilled |= !matches!(slots[register], Slot::Register));
    is_spilled
}

/// Nothing may come between the moves to or from fixed registers.
fn happen_at_once(first: &Inst, second: &Inst) -> bool {
    matches!(
        (first.code, second.code),
        (Code::Give(_), Code::Give(_) | Code::Call(_))
            | (Code::Call(_) | Code::Take(_), Code::Take(_))
    )
}

/// Whether it only makes a constant that is made again for each use, or copies a slot to itself.
fn vanishes(inst: &Inst, slots: &[Slot]) -> bool {
    inst.dst[0].first().is_some_and(|result| matches!(slots[result], Slot::Constant(_)))
        || inst.copied().is_some_and(|(to, from)| slots[to] == slots[from])
}

fn local(offset: u32) -> Access {
    Access { space: Space::Local, offset: offset as i32, ..Access::default() }
}

impl Rewriter<'_, '_> {
    fn keep_up_to(&mut self, end: usize) {
        self.function.insts.copy_within(self.read..end, self.written);
        self.written += end - core::mem::replace(&mut self.read, end);
    }

    fn push(&mut self, code: Code, dst: [Operand; 2], [a, b, c]: [Operand; 3]) {
        self.function.insts[self.written] = Inst { code, dst, src: [a, b, c, Operand::NONE] };
        self.written += 1;
    }

    /// Rewrites an instruction, and any that happen together with it.
    fn rewrite_around(&mut self, index: usize) -> Result<()> {
        let (insts, mut run) = (&*self.function.insts, index..index + 1);
        while run.start > self.read && happen_at_once(&insts[run.start - 1], &insts[run.start]) {
            run.start -= 1;
        }
        while run.end < insts.len() && happen_at_once(&insts[run.end - 1], &insts[run.end]) {
            run.end += 1;
        }
        let vanishes = vanishes(&insts[index], self.slots);
        self.keep_up_to(run.start);
        if vanishes {
            self.read = run.end;
            return Ok(());
        }
        for index in run.clone() {
            for position in 0..MAX_SRCS + MAX_DSTS {
                self.give_temporary(index, position)?;
            }
        }
        self.keep_up_to(run.end);
        (0..self.stores.len()).for_each(|index| self.store(self.stores[index]));
        self.stores.clear();
        Ok(())
    }

    /// An instruction's results are counted after its sources.
    #[inline]
    fn operand(&mut self, index: usize, position: usize) -> &mut Operand {
        let Inst { src, dst, .. } = &mut self.function.insts[index];
        if position < MAX_SRCS { &mut src[position] } else { &mut dst[position - MAX_SRCS] }
    }

    #[inline]
    fn give_temporary(&mut self, index: usize, position: usize) -> Result<()> {
        let operand = *self.operand(index, position);
        if !is_spilled(operand, self.slots) {
            return Ok(());
        }
        let (file, words) = (operand.file(), operand.words());
        let temporary =
            self.function.add_aligned(file, Role::Temporary, words, operand.alignment())?;
        *self.operand(index, position) = operand.at(temporary);
        for (word, register) in operand.registers().enumerate() {
            match position < MAX_SRCS {
                true => self.reload(register, temporary.word(word)),
                false => self.stores.push((register, temporary.word(word)))?,
            }
        }
        Ok(())
    }

    fn reload(&mut self, register: Virtual, into: Operand) {
        const NONE: Operand = Operand::NONE;
        let (code, source) = match self.slots[register] {
            Slot::Register => (Code::Copy, Operand::scalar(register)),
            Slot::Constant(constant) => (Code::Copy, constant),
            Slot::Local { offset } => {
                (Code::Op(Op::Ld { access: local(offset), uniform: false }), Operand::ZERO)
            }
            Slot::Word(word) => {
                let sources = [word, Operand::ZERO, Operand::TRUE];
                return self.push(Code::WordToPredicate, [into, Operand::TRUE], sources);
            }
        };
        self.push(code, [into, NONE], [source, NONE, NONE]);
    }

    fn store(&mut self, (register, from): (Virtual, Operand)) {
        const NONE: Operand = Operand::NONE;
        let (code, result, sources) = match self.slots[register] {
            Slot::Register => (Code::Copy, Operand::scalar(register), [from, NONE, NONE]),
            Slot::Constant(_) => return,
            Slot::Local { offset } => {
                (Code::Op(Op::St(local(offset))), NONE, [Operand::ZERO, from, NONE])
            }
            Slot::Word(word) => {
                (Code::PredicateToWord, word, [Operand::ZERO, Operand::imm(1), from.inverted()])
            }
        };
        self.push(code, [result, NONE], sources);
    }
}

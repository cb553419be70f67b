//! Moves values out of an overflowing file: words to local memory, and predicates to words.
//!
//! A spilled value is stored where it is made and loaded before each use, through a temporary.

use super::victims::Slot;
use crate::back::nvidia::machine::{Code, Function, Inst, Operand, Role, Virtual};
use crate::chip::nvidia::{Access, Op, Space};
use crate::error::Result;
use crate::storage::{Arena, List};

struct Rewriter<'a, 's> {
    function: &'a mut Function<'s>,
    slots: &'a [Slot],
    /// How many instructions of the new function there are.
    written: usize,
    /// The registers that are to be stored, each from its temporary.
    stores: List<'a, (Virtual, Operand)>,
}

/// Moves the old instructions to the end of the list, and writes the new ones in front of them.
#[inline(never)]
pub fn rewrite(function: &mut Function, slots: &[Slot], arena: Arena) -> Result<()> {
    let count = function.insts.len();
    let added: usize = function.insts.iter().map(|inst| spilled_words(inst, slots)).sum();
    function.insts.expect(count + added + added / 4);
    function.insts.resize(count + added, Inst::UNUSED)?;
    function.insts.copy_within(..count, added);
    let mut rewriter = Rewriter { function, slots, written: 0, stores: List::new(arena) };
    let mut run = added..added;
    while let Some(&inst) = rewriter.function.insts.get(run.end) {
        run.end += 1;
        if spilled_words(&inst, slots) > 0 {
            if vanishes(&inst, slots) {
                run.start = run.end;
                continue;
            }
            rewriter.function.insts[run.end - 1] = rewriter.with_temporaries(inst)?;
        }
        // Nothing may come between the moves to or from fixed registers.
        let next = rewriter.function.insts.get(run.end).map(|next| next.code);
        if !matches!(
            (inst.code, next),
            (Code::Give(_), Some(Code::Give(_) | Code::Call(_)))
                | (Code::Call(_) | Code::Take(_), Some(Code::Take(_)))
        ) {
            run.by_ref().for_each(|index| rewriter.write(rewriter.function.insts[index]));
            for index in 0..rewriter.stores.len() {
                rewriter.store(rewriter.stores[index]);
            }
            rewriter.stores.clear();
        }
    }
    rewriter.function.insts.truncate(rewriter.written);
    Ok(())
}

#[inline]
fn is_spilled(operand: Operand, slots: &[Slot]) -> bool {
    let mut is_spilled = false;
    operand.for_each_register(|register| is_spilled |= !matches!(slots[register], Slot::Register));
    is_spilled
}

#[inline]
fn spilled_words(inst: &Inst, slots: &[Slot]) -> usize {
    let mut words = 0;
    for operands in [&inst.src[..], &inst.dst] {
        for &operand in operands {
            if is_spilled(operand, slots) {
                words += operand.words();
            }
        }
    }
    words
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
    #[inline]
    fn write(&mut self, inst: Inst) {
        self.function.insts[self.written] = inst;
        self.written += 1;
    }

    fn push(&mut self, code: Code, dst: [Operand; 2], [a, b, c]: [Operand; 3]) {
        self.write(Inst { code, dst, src: [a, b, c, Operand::NONE] });
    }

    /// Gives each spilled operand a temporary of its own.
    fn with_temporaries(&mut self, mut inst: Inst) -> Result<Inst> {
        for (operands, are_results) in [(&mut inst.src[..], false), (&mut inst.dst, true)] {
            for operand in operands.iter_mut().filter(|it| is_spilled(**it, self.slots)) {
                let (file, words) = (operand.file(), operand.words());
                let temporary =
                    self.function.add_aligned(file, Role::Temporary, words, operand.alignment())?;
                for (word, register) in operand.registers().enumerate() {
                    match are_results {
                        true => self.stores.push((register, temporary.word(word)))?,
                        false => self.reload(register, temporary.word(word)),
                    }
                }
                *operand = operand.at(temporary);
            }
        }
        Ok(inst)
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

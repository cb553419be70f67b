//! Shared atomics before Maxwell: a loop in which one lane at a time wins each address's lock.

use super::integer::min_max;
use super::memory::size_of_words;
use super::operands::logic;
use super::{Selector, words_of};
use crate::back::nvidia::machine::{Code, Operand};
use crate::back::nvidia::operations::{IADD, test_integer};
use crate::chip::capabilities::nvidia::SharedAtomics;
use crate::chip::nvidia::{self as isa, IntCompare, LogicOp};
use crate::ir::{AtomicOp, RegionKind, Value};

impl Selector<'_, '_, '_> {
    /// `data` is the operand and any comparand. Gives the old value.
    pub(super) fn locked_update(
        &mut self,
        op: AtomicOp,
        address: Operand,
        offset: i32,
        data: &[Value],
    ) -> Operand {
        let words = words_of(self.body.ty(data[0]));
        let size = size_of_words(words);
        let operand = self.gather(&data[..1]);
        let comparand = self.gather(&data[1..]);

        self.mark(Code::splitting(RegionKind::Loop), Operand::NONE);
        let (old, locked) = (self.new_vector(words), self.new_predicate());
        self.push(Code::Op(isa::Op::Ldslk { size, offset }), &[old, locked], &[address]);
        let new = match op {
            AtomicOp::Exchange => operand,
            AtomicOp::CompareExchange => self.swap_if_equal(old, comparand, operand, words),
            _ => self.combine(op, old, operand),
        };
        let can_fail = self.chip.shared_atomics == SharedAtomics::FallibleLocks;
        let stored = if can_fail { self.new_predicate() } else { Operand::TRUE };
        self.mark(Code::splitting(RegionKind::If), locked);
        self.push(Code::Op(isa::Op::Stsul { size, offset }), &[stored], &[address, new]);
        const BREAK: Code = Code::Break { through_block: false };
        if stored == Operand::TRUE {
            self.mark(BREAK, Operand::NONE);
        } else {
            self.mark(Code::splitting(RegionKind::If), stored);
            [BREAK, Code::Else, Code::End]
                .into_iter()
                .for_each(|code| self.mark(code, Operand::NONE));
        }
        [Code::Else, Code::End, Code::End]
            .into_iter()
            .for_each(|code| self.mark(code, Operand::NONE));
        old
    }

    fn combine(&mut self, op: AtomicOp, old: Operand, operand: Operand) -> Operand {
        let (op, third) = match op {
            AtomicOp::Add => (IADD, Operand::NONE),
            AtomicOp::And => (logic(LogicOp::And), Operand::NONE),
            AtomicOp::Or => (logic(LogicOp::Or), Operand::NONE),
            AtomicOp::Xor => (logic(LogicOp::Xor), Operand::NONE),
            AtomicOp::SMin | AtomicOp::UMin => (min_max(op == AtomicOp::SMin), Operand::TRUE),
            AtomicOp::SMax | AtomicOp::UMax => {
                (min_max(op == AtomicOp::SMax), Operand::TRUE.inverted())
            }
            _ => return self.not_lowered(),
        };
        self.emit(op, &[old, operand, third])
    }

    fn swap_if_equal(
        &mut self,
        old: Operand,
        comparand: Operand,
        operand: Operand,
        words: usize,
    ) -> Operand {
        let mut equal = Operand::TRUE;
        for word in 0..words {
            let sources = [old.word(word), comparand.word(word), equal];
            equal = self.emit_test(test_integer(IntCompare::Eq), &sources);
        }
        let new = self.new_vector(words);
        for word in 0..words {
            self.push(
                Code::Op(isa::Op::Sel),
                &[new.word(word)],
                &[operand.word(word), old.word(word), equal],
            );
        }
        new
    }
}

//! Shared atomics before Maxwell: a loop in which one lane at a time wins each address's lock.

use super::integer::min_max;
use super::memory::size_of_words;
use super::operands::{IADD, logic};
use super::{Selector, not_lowered, words_of};
use crate::back::nvidia::machine::{Code, Place, Source};
use crate::back::nvidia::operations::test_integer;
use crate::chip::capabilities::nvidia::SharedAtomics;
use crate::chip::nvidia::{self as isa, IntCompare, LogicOp};
use crate::error::Result;
use crate::ir::{AtomicOp, RegionKind, Value};

impl Selector<'_, '_, '_> {
    /// `data` is the operand and any comparand. Gives the old value.
    pub(super) fn locked_update(
        &mut self,
        op: AtomicOp,
        address: Source,
        offset: i32,
        data: &[Value],
    ) -> Result<Place> {
        let words = words_of(self.body.ty(data[0]));
        let size = size_of_words(words);
        let operand = self.gather(&data[..1])?;
        let comparand = self.gather(&data[1..])?;

        self.push(Code::splitting(RegionKind::Loop), &[], &[])?;
        let (old, locked) = (self.new_vector(words)?, self.new_predicate()?);
        self.push(Code::Op(isa::Op::Ldslk { size, offset }), &[old, locked], &[address])?;
        let new = match op {
            AtomicOp::Exchange => operand,
            AtomicOp::CompareExchange => self.swap_if_equal(old, comparand, operand, words)?,
            _ => self.combine(op, old.into(), operand.into())?,
        };
        let can_fail = self.chip.shared_atomics == SharedAtomics::FallibleLocks;
        let stored = if can_fail { self.new_predicate()? } else { Place::True };
        self.push(Code::splitting(RegionKind::If), &[], &[locked.into()])?;
        self.push(Code::Op(isa::Op::Stsul { size, offset }), &[stored], &[address, new.into()])?;
        const BREAK: Code = Code::Break { through_block: false };
        if stored == Place::True {
            self.push(BREAK, &[], &[])?;
        } else {
            self.push(Code::splitting(RegionKind::If), &[], &[stored.into()])?;
            [BREAK, Code::Else, Code::End]
                .into_iter()
                .try_for_each(|code| self.push(code, &[], &[]))?;
        }
        [Code::Else, Code::End, Code::End]
            .into_iter()
            .try_for_each(|code| self.push(code, &[], &[]))?;
        Ok(old)
    }

    fn combine(&mut self, op: AtomicOp, old: Source, operand: Source) -> Result<Place> {
        let (op, third) = match op {
            AtomicOp::Add => (IADD, Source::NONE),
            AtomicOp::And => (logic(LogicOp::And), Source::NONE),
            AtomicOp::Or => (logic(LogicOp::Or), Source::NONE),
            AtomicOp::Xor => (logic(LogicOp::Xor), Source::NONE),
            AtomicOp::SMin | AtomicOp::UMin => (min_max(op == AtomicOp::SMin), Source::TRUE),
            AtomicOp::SMax | AtomicOp::UMax => {
                (min_max(op == AtomicOp::SMax), Source::TRUE.inverted())
            }
            _ => return Err(not_lowered()),
        };
        self.emit(op, &[old, operand, third])
    }

    fn swap_if_equal(
        &mut self,
        old: Place,
        comparand: Place,
        operand: Place,
        words: usize,
    ) -> Result<Place> {
        let mut equal = Place::True;
        for word in 0..words {
            let sources = [old.word(word), comparand.word(word), equal].map(Source::new);
            equal = self.emit_test(test_integer(IntCompare::Eq), &sources)?;
        }
        let new = self.new_vector(words)?;
        for word in 0..words {
            self.push(
                Code::Op(isa::Op::Sel),
                &[new.word(word)],
                &[operand.word(word), old.word(word), equal].map(Source::new),
            )?;
        }
        Ok(new)
    }
}

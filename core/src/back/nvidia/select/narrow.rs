//! Values of 8 and 16 bits, above which a register has zeros, and pairs of halves.

use super::Selector;
use super::memory::cache_policy;
use super::operands::{logic, register_first};
use crate::back::nvidia::encode::fits_short_pair;
use crate::back::nvidia::halves::SIGNS;
use crate::back::nvidia::machine::Operand;
use crate::chip::nvidia::{self as isa, Access, Denormals, HalfResult, LogicOp, Part, Size};
use crate::error::lacks;
use crate::ir::{Lanes, Op, Type, Value};

impl Selector<'_, '_, '_> {
    pub(super) fn narrow(&mut self, value: Value) -> Operand {
        let (word, mask) = (self.body.args(value)[0], self.body.ty(value).mask());
        let source = self.register(word);
        match self.body.possible_bits(word) <= mask {
            true => source,
            false => self.emit(logic(LogicOp::And), &[source, Operand::imm(mask as u32)]),
        }
    }

    /// A register or an immediate. A constant bank's word would be read as one single.
    fn pair_operand(&mut self, mut word: Value, lanes: Lanes, with_abs: bool) -> Operand {
        let mut take = |op, mask| {
            let inner = self.body.with_constant(word, op).filter(|inner| inner.1 == mask);
            inner.map(|inner| word = inner.0).is_some()
        };
        let neg = take(Op::Xor, SIGNS);
        let abs = with_abs && take(Op::And, Type::B32.mask() ^ SIGNS);
        let part = match (lanes, self.body.constant(word)) {
            (Lanes::Both, Some(bits)) if !neg && !abs => return self.immediate(bits as u32),
            (Lanes::Both, _) => Part::Whole,
            (Lanes::Low, _) => Part::LowTwice,
            (Lanes::High, _) => Part::HighTwice,
        };
        self.register(word).with_part(part).with_abs(abs).negated_if(neg)
    }

    pub(super) fn halves(&mut self, value: Value, lanes: &[Lanes]) -> Operand {
        if !self.chip.half_pairs {
            return self.refuse(lacks!("arithmetic on pairs of halves"));
        }
        let (op, args) = (self.body.op(value), self.body.args(value));
        let is_fused = matches!(op, Op::HFma(..));
        let a = self.pair_operand(args[0], lanes[0], !is_fused);
        let (a, mut b) = register_first(a, self.pair_operand(args[1], lanes[1], !is_fused));
        let mut a = self.in_register(a);
        if let Some(mut bits) = self.bits_of(b) {
            // Beside an immediate, most forms have no room for a product's sign.
            if !matches!(op, Op::HAdd(..)) && a.neg() {
                a = a.negated();
                bits ^= SIGNS as u32;
            }
            b = self.immediate(bits);
            if !fits_short_pair(bits) {
                b = if is_fused || a.abs() { self.in_register(b) } else { b.long() };
            }
        }
        let (result, denormals, saturate) = (HalfResult::Pair, Denormals::Keep, false);
        match op {
            Op::HAdd(..) => self.emit(isa::Op::Hadd2 { result, ftz: false, saturate }, &[a, b]),
            Op::HMul(..) => self.emit(isa::Op::Hmul2 { result, denormals, saturate }, &[a, b]),
            _ => {
                let c = self.pair_operand(args[2], lanes[2], false);
                let c = self.in_register(c);
                self.emit(isa::Op::Hfma2 { result, denormals, saturate }, &[a, b, c])
            }
        }
    }

    pub(super) fn narrow_access(&mut self, value: Value) -> Operand {
        let args = self.body.args(value);
        let size = if self.body.accessed_type(value) == Type::B8 { Size::U8 } else { Size::U16 };
        match self.body.op(value) {
            Op::Load { offset, cache } => {
                let (access, address) = self.access(args, offset, 1, self.load_policy(cache));
                let access = Access { size, ..access };
                self.emit_wide(isa::Op::Ld { access, uniform: false }, 1, &[address])
            }
            Op::Store { offset, cache } => {
                self.flush_store();
                // A store needs no mask.
                let [word] = self.body.made_by(args[2], Op::Narrow).unwrap_or([args[2]]);
                let data = self.register(word);
                let (access, address) = self.access(args, offset, 1, cache_policy(cache, true));
                self.emit_effect(isa::Op::St(Access { size, ..access }), &[address, data])
            }
            _ => self.not_lowered(),
        }
    }
}

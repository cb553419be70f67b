//! Values of 8 and 16 bits, above which a register has zeros, and pairs of halves.

use super::memory::cache_policy;
use super::operands::{logic, register_first};
use super::{Selector, not_lowered};
use crate::back::nvidia::encode::fits_short_pair;
use crate::back::nvidia::halves::SIGNS;
use crate::back::nvidia::machine::{Place, Source};
use crate::chip::nvidia::{self as isa, Access, Denormals, HalfResult, LogicOp, Part, Size};
use crate::error::{Result, lacks, require};
use crate::ir::{Lanes, Op, Type, Value};

impl Selector<'_, '_, '_> {
    pub(super) fn narrow(&mut self, value: Value) -> Result<Place> {
        let (word, mask) = (self.body.args(value)[0], self.body.ty(value).mask());
        let source = self.register(word)?;
        match self.body.possible_bits(word) <= mask {
            true => Ok(source.place),
            false => self.emit(logic(LogicOp::And), &[source, Source::imm(mask as u32)]),
        }
    }

    /// A register or an immediate. A constant bank's word would be read as one single.
    fn pair_operand(&mut self, mut word: Value, lanes: Lanes, with_abs: bool) -> Result<Source> {
        let mut take = |op, mask| {
            let inner = self.body.with_constant(word, op).filter(|inner| inner.1 == mask);
            inner.map(|inner| word = inner.0).is_some()
        };
        let neg = take(Op::Xor, SIGNS);
        let abs = with_abs && take(Op::And, Type::B32.mask() ^ SIGNS);
        let part = match (lanes, self.body.constant(word)) {
            (Lanes::Both, Some(bits)) if !neg && !abs => return Ok(Source::imm(bits as u32)),
            (Lanes::Both, _) => Part::Whole,
            (Lanes::Low, _) => Part::LowTwice,
            (Lanes::High, _) => Part::HighTwice,
        };
        Ok(Source { neg, abs, ..self.register(word)?.with_part(part) })
    }

    pub(super) fn halves(&mut self, value: Value, lanes: &[Lanes]) -> Result<Place> {
        require(self.chip.half_pairs, lacks!("arithmetic on pairs of halves"))?;
        let (op, args) = (self.body.op(value), self.body.args(value));
        let is_fused = matches!(op, Op::HFma(..));
        let a = self.pair_operand(args[0], lanes[0], !is_fused)?;
        let (a, mut b) = register_first(a, self.pair_operand(args[1], lanes[1], !is_fused)?);
        let mut a = self.in_register(a)?;
        if let Place::Imm(mut bits) = b.place {
            // Beside an immediate, most forms have no room for a product's sign.
            if !matches!(op, Op::HAdd(..)) && core::mem::take(&mut a.neg) {
                bits ^= SIGNS as u32;
            }
            b = match fits_short_pair(bits) {
                true => Source::imm(bits),
                false if is_fused || a.abs => self.in_register(Source::imm(bits))?,
                false => Place::LongImm(bits).into(),
            };
        }
        let (result, denormals, saturate) = (HalfResult::Pair, Denormals::Keep, false);
        match op {
            Op::HAdd(..) => self.emit(isa::Op::Hadd2 { result, ftz: false, saturate }, &[a, b]),
            Op::HMul(..) => self.emit(isa::Op::Hmul2 { result, denormals, saturate }, &[a, b]),
            _ => {
                let c = self
                    .pair_operand(args[2], lanes[2], false)
                    .and_then(|c| self.in_register(c))?;
                self.emit(isa::Op::Hfma2 { result, denormals, saturate }, &[a, b, c])
            }
        }
    }

    pub(super) fn narrow_access(&mut self, value: Value) -> Result<Place> {
        let args = self.body.args(value);
        let size = if self.body.accessed_type(value) == Type::B8 { Size::U8 } else { Size::U16 };
        match self.body.op(value) {
            Op::Load { offset, cache } => {
                let (access, address) = self.access(args, offset, 1, self.load_policy(cache))?;
                let access = Access { size, ..access };
                self.emit_wide(isa::Op::Ld { access, uniform: false }, 1, &[address])
            }
            Op::Store { offset, cache } => {
                self.flush_store()?;
                // A store needs no mask.
                let [word] = self.body.made_by(args[2], Op::Narrow).unwrap_or([args[2]]);
                let data = self.register(word)?;
                let (access, address) = self.access(args, offset, 1, cache_policy(cache, true))?;
                self.emit_effect(isa::Op::St(Access { size, ..access }), &[address, data])
            }
            _ => Err(not_lowered()),
        }
    }
}

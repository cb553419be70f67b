//! Arithmetic on 8 and 16 bits, which becomes arithmetic on words as it is built.
//!
//! Each operand is widened, the word's operation is emitted, and its result is narrowed again. The next
//! operation looks through that `Narrow`, so a chain of sums and products masks nothing until a comparison,
//! a division or a shift needs the upper bits. What is left of the narrow types is their constants,
//! phis, loads and stores.
//!
//! A half is its 16 bits. An operation on halves converts them to singles, and rounds its result back. A
//! single has more than twice a half's digits, so for a sum, a product, a quotient or a root the two
//! roundings give what one would.

use super::Builder;
use crate::ir::Comparison::{Eq, Gt, Lt};
use crate::ir::{Args, Built, Nan, Number, Op, Rounding, Sign, Type, Value};

pub const HALF_SIGN: u64 = 0x8000;
const HALF_EXPONENT: u64 = 0x7c00;

/// How arithmetic on halves rounds.
#[derive(Clone, Copy, Default)]
pub struct HalfControls {
    pub truncates: bool,
    pub flushes: bool,
}

impl HalfControls {
    pub fn rounding(self) -> Rounding {
        if self.truncates { Rounding::Zero } else { Rounding::Nearest }
    }
}

impl Builder<'_> {
    /// The low bits of a word. A wider type leaves it as it is.
    pub fn narrow(&mut self, ty: Type, word: Value) -> Built {
        if ty.is_narrow() { self.emit_typed(Op::Narrow, ty, &[word]) } else { Ok(word) }
    }

    /// A narrow value in a word whose other bits may be anything. Any other value stays.
    pub fn in_word(&mut self, x: Value) -> Built {
        match self.body.made_by(x, Op::Narrow) {
            _ if !self.ty(x).is_narrow() => Ok(x),
            Some([word]) => Ok(word),
            None => self.emit_typed(Op::Widen, Type::B32, &[x]),
        }
    }

    /// A narrow integer as a word of the same value. Any other value stays.
    pub fn extend(&mut self, x: Value, sign: Sign) -> Built {
        let ty = self.ty(x);
        if !ty.is_narrow() {
            return Ok(x);
        }
        if sign == Sign::Unsigned {
            return self.emit_typed(Op::Widen, Type::B32, &[x]);
        }
        let word = self.in_word(x)?;
        let field = self.body.with_constant(word, Op::Shr(Sign::Unsigned));
        let field = field.filter(|&(_, offset)| offset <= u64::from(u32::BITS - ty.bits()));
        let (word, offset) = field.unwrap_or((word, 0));
        let (offset, count) = (self.u32(offset as u32)?, self.u32(ty.bits())?);
        self.emit(Op::BitExtract(Sign::Signed), &[word, offset, count])
    }

    /// Any other value than a half stays. A sign is applied after the conversion, where it is free.
    pub fn half_to_single(&mut self, x: Value) -> Built {
        if !self.ty(x).is_narrow() {
            return Ok(x);
        }
        let mut bits = self.in_word(x)?;
        let [is_negated, is_absolute] =
            [(Op::Xor, HALF_SIGN), (Op::And, HALF_SIGN - 1)].map(|(op, mask)| {
                let inner = self.body.with_constant(bits, op).filter(|inner| inner.1 == mask);
                inner.map(|inner| bits = inner.0).is_some()
            });
        bits = self.flush_half(bits)?;
        let mut single = self.convert(Number::F16, Number::F32, bits)?;
        if is_absolute {
            single = self.fabs(single)?;
        }
        if is_negated { self.fneg(single) } else { Ok(single) }
    }

    /// Only NVIDIA's converter has directed roundings, and its emulators ignore them. So the nearest half
    /// is taken, and then its neighbour if that lies on the wrong side.
    pub fn single_to_half(&mut self, x: Value, rounding: Rounding) -> Built {
        let mut bits = self.convert(Number::F32, Number::F16, x)?;
        if rounding != Rounding::Nearest {
            // Ryujinx would take a conversion that comes straight back for `x` itself.
            let negated = self.with_integer(Op::Xor, bits, HALF_SIGN)?;
            let nearest =
                self.convert(Number::F16, Number::F32, negated).and_then(|it| self.fneg(it))?;
            let (wrong_side, [nearest, exact]) = match rounding {
                Rounding::Zero => (Gt, [self.fabs(nearest)?, self.fabs(x)?]),
                Rounding::Down => (Gt, [nearest, x]),
                _ => (Lt, [nearest, x]),
            };
            let moves = self.fcmp(wrong_side, nearest, exact)?;
            let shrinks = self.with_float(Op::FCmp(wrong_side, Nan::Fails), exact, 0.0)?;
            let (down, up) = (self.u32(u32::MAX)?, self.u32(1)?);
            let step =
                if rounding == Rounding::Zero { down } else { self.select(shrinks, down, up)? };
            let neighbour = self.iadd(bits, step)?;
            bits = self.select(moves, neighbour, bits)?;
        }
        bits = self.flush_half(bits)?;
        self.narrow(Type::B16, bits)
    }

    pub fn flush_half(&mut self, bits: Value) -> Built {
        if !self.half_controls.flushes {
            return Ok(bits);
        }
        let exponent = self.with_integer(Op::And, bits, HALF_EXPONENT)?;
        let is_tiny = self.with_integer(Op::ICmp(Eq, Sign::Unsigned), exponent, 0)?;
        let zero = self.with_integer(Op::And, bits, HALF_SIGN)?;
        self.select(is_tiny, zero, bits)
    }

    /// `ty` is the result's type, which is narrow unless the first operand's is.
    #[inline(never)]
    pub(super) fn emit_narrow(&mut self, op: Op, ty: Type, args: &[Value]) -> Built {
        match op {
            Op::FNeg => return self.with_integer(Op::Xor, args[0], HALF_SIGN),
            Op::FAbs => return self.with_integer(Op::And, args[0], HALF_SIGN - 1),
            _ if op.reads_floats() => return self.emit_on_halves(op, args),
            _ => {}
        }
        let sign = match op {
            Op::IAbs => Some(Sign::Signed),
            Op::BitCount => Some(Sign::Unsigned),
            Op::IMulHigh(sign) | Op::IDiv(sign) | Op::IRem(sign) | Op::IMin(sign) => Some(sign),
            Op::IMax(sign) | Op::ICmp(_, sign) | Op::Shr(sign) | Op::FindMsb(sign) => Some(sign),
            _ => None,
        };
        let mut words: Args = args.iter().copied().collect();
        for word in &mut words {
            *word = match sign {
                Some(sign) => self.extend(*word, sign)?,
                None => self.in_word(*word)?,
            };
        }
        let narrow = if ty.is_narrow() { ty } else { self.ty(args[0]) };
        let (op, shift) = match op {
            Op::IMulHigh(_) => (Op::IMul, narrow.bits()),
            Op::BitReverse => (op, u32::BITS - narrow.bits()),
            _ => (op, 0),
        };
        let mut result = self.emit(op, &words)?;
        if shift > 0 {
            result = self.with_integer(Op::Shr(Sign::Unsigned), result, shift.into())?;
        }
        match op {
            Op::ICmp(..) | Op::BitCount | Op::FindMsb(_) => Ok(result),
            _ => self.narrow(narrow, result),
        }
    }

    fn emit_on_halves(&mut self, op: Op, args: &[Value]) -> Built {
        let mut singles: Args = args.iter().copied().collect();
        for single in &mut singles {
            *single = self.half_to_single(*single)?;
        }
        let rounding = self.half_controls.rounding();
        let (result, rounding) = match (op, &singles[..], rounding) {
            (Op::FCmp(..), ..) => return self.emit(op, &singles),
            (Op::FAdd, &[a, b], Rounding::Zero) => (self.truncated_sum(a, b)?, rounding),
            // The product of two halves is exact in a single.
            (Op::FFma, &[a, b, c], Rounding::Zero) => {
                (self.fmul(a, b).and_then(|product| self.truncated_sum(product, c))?, rounding)
            }
            (Op::FMul, ..) => (self.emit(op, &singles)?, rounding),
            // The others are exact or approximate, and 6 / 3 should not fall short of 2.
            _ => (self.emit(op, &singles)?, Rounding::Nearest),
        };
        self.single_to_half(result, rounding)
    }

    /// A sum of singles, rounded towards zero. The nearest sum's error is exact, and says where that went.
    fn truncated_sum(&mut self, a: Value, b: Value) -> Built {
        let was_precise = self.set_precise(true);
        let sum = self.fadd(a, b)?;
        let from_b = self.fsub(sum, a)?;
        let from_a = self.fsub(sum, from_b)?;
        let (lost_of_a, lost_of_b) = (self.fsub(a, from_a)?, self.fsub(b, from_b)?);
        let error = self.fadd(lost_of_a, lost_of_b)?;
        let outwards = self.fmul(error, sum)?;
        let overshoots = self.with_float(Op::FCmp(Lt, Nan::Fails), outwards, 0.0)?;
        let smaller = self.with_integer(Op::IAdd, sum, u64::MAX)?;
        self.set_precise(was_precise);
        self.select(overshoots, smaller, sum)
    }

    /// The rules for `Narrow` and `Widen`.
    pub(super) fn simplify_width(&mut self, op: Op, ty: Type, a: Value) -> Built<Option<Value>> {
        if op == Op::Widen {
            let mask = self.ty(a).mask();
            let word = self.body.made_by(a, Op::Narrow);
            return word.map(|[word]| self.with_integer(Op::And, word, mask)).transpose();
        }
        match (self.body.made_by(a, Op::Widen), self.body.with_constant(a, Op::And)) {
            (Some([same]), _) if self.ty(same) == ty => Ok(Some(same)),
            (_, Some((word, mask))) if ty.mask() & !mask == 0 => self.narrow(ty, word).map(Some),
            _ => Ok(None),
        }
    }
}

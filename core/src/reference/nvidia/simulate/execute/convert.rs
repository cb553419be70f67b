//! Conversions between number formats.

use super::super::lanes::WARP_SIZE;
use super::float::flush;
use super::operands::{WideLanes, extend, part_shift};
use super::{Execution, Result};
use crate::chip::nvidia::{FloatRounding, FloatType, IntRound, IntType, Operand, Round};
use crate::reference::rounding::{DOUBLE, Format, HALF, SINGLE, round_to_integer};

fn format(ty: FloatType) -> Format {
    match ty {
        FloatType::F16 => HALF,
        FloatType::F32 => SINGLE,
        FloatType::F64 => DOUBLE,
    }
}

fn clamp(value: i128, ty: IntType) -> i128 {
    let limit = 1 << (ty.bits() - u32::from(ty.is_signed()));
    value.clamp(if ty.is_signed() { -limit } else { 0 }, limit - 1)
}

/// A source is negated in its own width, so the least integer stays what it is. A Switch shows that
/// for `I2F`, and ptxas counts on it for `I2I`.
fn wrapped(value: i128, ty: IntType) -> i128 {
    if ty.is_signed() && value == 1 << (ty.bits() - 1) { -value } else { value }
}

impl Execution<'_, '_> {
    /// The source's selected part, in the low bits.
    fn source_bits(&self, bits: u32) -> Result<WideLanes> {
        if bits == 64 {
            return self.pair(0);
        }
        let (words, shift) = (self.word(0, 0)?, part_shift(self.src(0).part));
        Ok(self.each(|lane| extend(words[lane] >> shift, bits, false) as u64))
    }

    /// Only single precision is ever flushed.
    fn float_source(&self, ty: FloatType, ftz: bool) -> Result<[f64; WARP_SIZE]> {
        if ty == FloatType::F32 {
            return Ok(self.singles(0, ftz)?.map(f64::from));
        }
        let bits = self.source_bits(ty.bits())?;
        Ok(self.each(|lane| self.signed(0, format(ty).widen(bits[lane]))))
    }

    fn integer_source(&self, ty: IntType) -> Result<[i128; WARP_SIZE]> {
        let src = self.src(0);
        let bits = match src.operand {
            Operand::Imm(bits) if ty.bits() < 64 => [bits.into(); WARP_SIZE],
            _ => self.source_bits(ty.bits())?,
        };
        Ok(self.each(|lane| {
            let value = match ty {
                IntType::U64 => i128::from(bits[lane]),
                IntType::S64 => i128::from(bits[lane] as i64),
                _ => extend(bits[lane] as u32, ty.bits(), ty.is_signed()).into(),
            };
            let value = if src.abs { value.abs() } else { value };
            if src.neg { -value } else { value }
        }))
    }

    fn give_converted(&mut self, bits: u32, values: &WideLanes) -> Result {
        if bits < 64 {
            return self.give(|lane| values[lane] as u32);
        }
        self.write_pair(values);
        Ok(())
    }

    fn give_float(&mut self, ty: FloatType, values: &WideLanes) -> Result {
        self.give_converted(ty.bits(), values)?;
        self.flag_float(|lane| format(ty).widen(values[lane]));
        Ok(())
    }

    pub(super) fn f2f(
        &mut self,
        to: FloatType,
        from: FloatType,
        rounding: FloatRounding,
        ftz: bool,
        saturate: bool,
    ) -> Result {
        // On a Switch, a denormal that becomes a double is never flushed.
        let a = self.float_source(from, ftz && to != FloatType::F64)?;
        let values = self.each(|lane| {
            let (value, round) = match rounding {
                FloatRounding::Precision(round) => (a[lane], round),
                FloatRounding::Integer(round) => (round_to_integer(a[lane], round), Round::Nearest),
                FloatRounding::Pass => (a[lane], Round::Nearest),
            };
            let bits = match saturate {
                true if value > 0.0 => format(to).narrow(value.min(1.0), round),
                true => 0,
                false => format(to).narrow(value, round),
            };
            if ftz && to == FloatType::F32 {
                flush(f32::from_bits(bits as u32)).to_bits().into()
            } else {
                bits
            }
        });
        self.give_float(to, &values)
    }

    pub(super) fn f2i(
        &mut self,
        to: IntType,
        from: FloatType,
        round: IntRound,
        ftz: bool,
    ) -> Result {
        let a = self.float_source(from, ftz)?;
        let is_wide = from == FloatType::F64 && to.bits() == 32 || to.bits() == 64;
        let from_nan = u64::from(is_wide) << (to.bits() - 1);
        let values = self.each(|lane| match round_to_integer(a[lane], round) {
            whole if whole.is_nan() => from_nan,
            whole => clamp(whole as i128, to) as u64,
        });
        self.give_converted(to.bits(), &values)
    }

    pub(super) fn i2f(&mut self, to: FloatType, from: IntType, round: Round) -> Result {
        let a = self.integer_source(from)?;
        self.give_float(to, &self.each(|lane| format(to).integer(wrapped(a[lane], from), round)))
    }

    pub(super) fn i2i(&mut self, to: IntType, from: IntType, saturate: bool) -> Result {
        let a = self.integer_source(from)?;
        let values = self.each(|lane| match saturate {
            true => clamp(a[lane], to) as u64,
            // A narrow result is not extended.
            false => wrapped(a[lane], from) as u64 & u64::MAX >> (64 - to.bits()),
        });
        self.give_converted(to.bits(), &values)
    }
}

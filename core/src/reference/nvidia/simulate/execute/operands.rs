//! Reading sources and writing results.

use core::array::from_fn;

use super::super::lanes::{Lanes, Mask, WARP_SIZE};
use super::super::warp::Flags;
use super::{Execution, Result};
use crate::chip::nvidia::{Dst, Operand, Part, Pred, Reg, Src};
use crate::reference::trace::Access;
use crate::reference::view::Space;

pub const SIGN: u32 = 1 << 31;

/// A 64-bit value in each lane.
pub type WideLanes = [u64; WARP_SIZE];

/// A later register of the vector that starts at `first`. `RZ` stands for a vector of zeros.
fn element(first: Reg, word: usize) -> Reg {
    Reg(first.0.saturating_add(word as u8))
}

/// How far up its register a source's part is.
pub fn part_shift(part: Part) -> u32 {
    match part {
        Part::Whole | Part::H0 | Part::LowTwice | Part::Single => 0,
        Part::B1 => 8,
        Part::B2 | Part::H1 | Part::HighTwice => 16,
        Part::B3 => 24,
    }
}

/// The low `bits` bits of `value`, as a signed or an unsigned number.
#[inline]
pub fn extend(value: u32, bits: u32, signed: bool) -> i64 {
    let top = u64::from(value) << (64 - bits);
    if signed { top as i64 >> (64 - bits) } else { (top >> (64 - bits)) as i64 }
}

impl Execution<'_, '_> {
    pub(super) fn src(&self, index: usize) -> Src {
        self.instruction.src[index]
    }

    /// One word of a source, with no modifier applied.
    pub(super) fn word(&self, index: usize, word: usize) -> Result<Lanes> {
        Ok(match self.src(index).operand {
            Operand::Reg(first) => self.warp.registers[element(first, word).index()],
            Operand::Imm(bits) | Operand::LongImm(bits) => [bits; WARP_SIZE],
            Operand::Const { bank, offset } => {
                let (address, mut bytes) = (u64::from(offset) + 4 * word as u64, [0; 4]);
                let at = Access::new(Space::Constant, bank.into(), 0, address, 4);
                self.host.resources.constant(at, &mut bytes)?;
                [u32::from_le_bytes(bytes); WARP_SIZE]
            }
            Operand::None | Operand::Pred(_) => [0; WARP_SIZE],
        })
    }

    /// A source, after any `~`.
    pub(super) fn bits(&self, index: usize) -> Result<Lanes> {
        let mut lanes = self.word(index, 0)?;
        if self.src(index).not {
            lanes.iter_mut().for_each(|bits| *bits = !*bits);
        }
        Ok(lanes)
    }

    /// One lane of a source that is a vector of registers.
    pub(super) fn vector(&self, index: usize, lane: usize) -> [u32; 4] {
        match self.src(index).operand {
            Operand::Reg(first) => from_fn(|word| self.warp.register(element(first, word), lane)),
            _ => [0; 4],
        }
    }

    /// A 64-bit source, with no modifier applied. An immediate is the high word, and so on a
    /// Switch is a constant that is not aligned.
    pub(super) fn pair(&self, index: usize) -> Result<WideLanes> {
        match self.src(index).operand {
            Operand::Imm(high) | Operand::LongImm(high) => Ok([u64::from(high) << 32; WARP_SIZE]),
            Operand::Const { offset, .. } if !offset.is_multiple_of(8) => {
                Ok(self.word(index, 0)?.map(|high| u64::from(high) << 32))
            }
            _ => {
                let (low, high) = (self.word(index, 0)?, self.word(index, 1)?);
                Ok(from_fn(|lane| u64::from(high[lane]) << 32 | u64::from(low[lane])))
            }
        }
    }

    pub(super) fn predicate(&self, index: usize) -> Mask {
        let src = self.src(index);
        let Operand::Pred(pred) = src.operand else { return Mask::ALL };
        self.warp.predicates[pred.index()] ^ Mask::all_if(src.not)
    }

    /// The value of `value` in each executing lane.
    #[inline]
    pub(super) fn each<T: Copy + Default>(
        &self,
        mut value: impl FnMut(usize) -> T,
    ) -> [T; WARP_SIZE] {
        let mut values = [T::default(); WARP_SIZE];
        if self.lanes == Mask::ALL {
            for (lane, slot) in values.iter_mut().enumerate() {
                *slot = value(lane);
            }
        } else {
            for lane in self.lanes {
                values[lane] = value(lane);
            }
        }
        values
    }

    #[inline]
    pub(super) fn try_each(&self, mut value: impl FnMut(usize) -> Result<u32>) -> Result<Lanes> {
        let mut values = [0; WARP_SIZE];
        for lane in self.lanes {
            values[lane] = value(lane)?;
        }
        Ok(values)
    }

    fn destination(&self, index: usize, word: usize) -> Option<usize> {
        let Dst::Reg(first) = self.instruction.dst[index] else { return None };
        Some(element(first, word)).filter(|&register| register != Reg::ZERO).map(Reg::index)
    }

    /// Writes one word of the first result.
    pub(super) fn write(&mut self, word: usize, values: &Lanes) {
        let Some(register) = self.destination(0, word) else { return };
        let register = &mut self.warp.registers[register];
        if self.lanes == Mask::ALL {
            *register = *values;
        } else {
            for lane in self.lanes {
                register[lane] = values[lane];
            }
        }
    }

    /// Writes one lane of a result that is a vector.
    pub(super) fn write_vector(&mut self, index: usize, lane: usize, words: &[u32]) {
        for (word, &value) in words.iter().enumerate() {
            if let Some(register) = self.destination(index, word) {
                self.warp.registers[register][lane] = value;
            }
        }
    }

    pub(super) fn write_pair(&mut self, values: &WideLanes) {
        self.write(0, &values.map(|value| value as u32));
        self.write(1, &values.map(|value| (value >> 32) as u32));
    }

    pub(super) fn write_predicate(&mut self, index: usize, value: Mask) {
        if let Dst::Pred(pred) = self.instruction.dst[index]
            && pred != Pred::TRUE
        {
            self.warp.predicates[pred.index()].assign(self.lanes, value);
        }
    }

    pub(super) fn write_flags(&mut self, new: Flags) {
        let flags = &mut self.warp.flags;
        flags.zero.assign(self.lanes, new.zero);
        flags.sign.assign(self.lanes, new.sign);
        flags.carry.assign(self.lanes, new.carry);
        flags.overflow.assign(self.lanes, new.overflow);
    }

    /// The flags of an integer. An `extended` one is the top word of a longer number, which is
    /// zero only if the earlier words were.
    pub(super) fn integer_flags(&self, values: &Lanes, extended: bool) -> Flags {
        let lower_zero = if extended { self.warp.flags.zero } else { Mask::ALL };
        Flags {
            zero: self.lanes.matching(|lane| values[lane] == 0) & lower_zero,
            sign: self.lanes.matching(|lane| values[lane] & SIGN != 0),
            carry: Mask::NONE,
            overflow: Mask::NONE,
        }
    }

    /// Makes `value` the result, as an integer.
    #[inline]
    pub(super) fn give(&mut self, value: impl FnMut(usize) -> u32) -> Result {
        let values = self.each(value);
        self.write(0, &values);
        if self.instruction.sets_cc {
            self.write_flags(self.integer_flags(&values, false));
        }
        Ok(())
    }

    /// Sets the condition code, if asked to, from a float. NaN sets both zero and sign.
    #[inline]
    pub(super) fn flag_float(&mut self, value: impl Fn(usize) -> f64) {
        if self.instruction.sets_cc {
            let nan = self.lanes.matching(|lane| value(lane).is_nan());
            self.write_flags(Flags {
                zero: self.lanes.matching(|lane| value(lane) == 0.0) | nan,
                sign: self.lanes.matching(|lane| value(lane) < 0.0) | nan,
                carry: Mask::NONE,
                overflow: Mask::NONE,
            });
        }
    }
}

//! Immediates, constants and labels.

use super::*;
use crate::back::nvidia::encode::{fits_short_float, fits_short_integer};
use crate::back::nvidia::machine::Label;
use crate::chip::nvidia as isa;

impl Operand {
    /// The immediate, if it need not be listed.
    #[inline(always)]
    pub const fn unlisted(bits: u32) -> Option<Self> {
        if fits_short_integer(bits) {
            Some(Self(LOW_BITS | (bits % (1 << IMMEDIATE_BITS)) << NUMBER_SHIFT))
        } else if fits_short_float(bits) {
            Some(Self(HIGH_BITS | (bits >> DROPPED_BITS) << NUMBER_SHIFT))
        } else {
            None
        }
    }

    /// An integer that is the sign extension of its low 20 bits.
    #[inline(always)]
    pub const fn imm(bits: u32) -> Self {
        debug_assert!(fits_short_integer(bits));
        Self(LOW_BITS | (bits % (1 << IMMEDIATE_BITS)) << NUMBER_SHIFT)
    }

    /// A float with only its high 20 bits set.
    #[inline(always)]
    pub const fn float(number: f32) -> Self {
        debug_assert!(fits_short_float(number.to_bits()) && number != 0.0);
        Self(HIGH_BITS | (number.to_bits() >> DROPPED_BITS) << NUMBER_SHIFT)
    }

    #[inline]
    pub const fn listed(position: usize) -> Self {
        Self(LISTED | (position as u32 % Self::MAX_LISTED) << NUMBER_SHIFT)
    }

    #[inline]
    pub const fn is_immediate(self) -> bool {
        self.0 >= LISTED && self.0 < CONSTANT
    }

    /// Whether it is an immediate that is no integer of 20 bits.
    #[inline]
    pub const fn is_wide_integer(self) -> bool {
        self.is_listed() || self.0 & FORM == HIGH_BITS
    }

    /// Whether it is an immediate with more than its high 20 bits set.
    #[inline]
    pub const fn is_wide_float(self) -> bool {
        self.is_listed() || self.0 & FORM == LOW_BITS && self.number(DROPPED_BITS) != 0
    }

    #[inline]
    pub const fn is_listed(self) -> bool {
        self.0 & FORM == LISTED
    }

    /// A listed immediate, once this many words have been put in front of its list.
    pub const fn listed_after(self, words: usize) -> Self {
        if self.is_listed() { Self(self.0 + ((words as u32) << NUMBER_SHIFT)) } else { self }
    }

    /// An immediate that selects its operation's `32I` form.
    #[inline]
    pub const fn long(self) -> Self {
        Self(self.0 | LONG)
    }

    #[inline]
    pub const fn is_long(self) -> bool {
        self.0 & LONG != 0 && self.is_immediate()
    }

    /// Of an immediate.
    #[inline]
    pub const fn bits(self, list: &[u32]) -> u32 {
        let number = self.number(IMMEDIATE_BITS);
        match self.0 & FORM {
            LOW_BITS => ((number << DROPPED_BITS) as i32 >> DROPPED_BITS) as u32,
            HIGH_BITS => number << DROPPED_BITS,
            _ => list[number as usize],
        }
    }

    /// `c[bank][offset]`. The encoder refuses a bank that the chip does not have.
    #[inline]
    pub const fn constant(bank: u32, offset: u16) -> Self {
        let bank = if bank < LAST_BANK { bank } else { LAST_BANK };
        Self(CONSTANT | bank << BANK_SHIFT | (offset as u32) << NUMBER_SHIFT)
    }

    #[inline]
    pub const fn is_constant(self) -> bool {
        self.0 & KIND == CONSTANT
    }

    /// Its bank and its offset.
    #[inline]
    pub const fn as_constant(self) -> Option<(u8, u16)> {
        match self.is_constant() {
            true => Some(((self.0 >> BANK_SHIFT & LAST_BANK) as u8, self.number(u16::BITS) as u16)),
            false => None,
        }
    }

    pub const fn label(label: Label) -> Self {
        Self(label.index() as u32 + 1)
    }

    #[inline]
    pub const fn as_label(self) -> Option<Label> {
        let number = self.0.wrapping_sub(1);
        if number < LISTED - 1 { Some(Label::new(number as usize)) } else { None }
    }

    /// As the instruction set has it, without its modifiers. A label or a virtual register is nothing there.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn unpacked(self, list: &[u32]) -> isa::Operand {
        if let Some(register) = self.as_reg() {
            isa::Operand::Reg(register)
        } else if let Some((bank, offset)) = self.as_constant() {
            isa::Operand::Const { bank, offset }
        } else if self.is_immediate() {
            let bits = self.bits(list);
            if self.is_long() { isa::Operand::LongImm(bits) } else { isa::Operand::Imm(bits) }
        } else {
            self.as_pred().map_or(isa::Operand::None, isa::Operand::Pred)
        }
    }
}

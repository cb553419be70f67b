//! Moves between a register and the predicates or the condition code.

use super::super::lanes::Mask;
use super::operands::part_shift;
use super::{Execution, Result};
use crate::chip::nvidia::{Flags, Part};
use crate::reference::nvidia::effects::{Location, flag_at};

impl Execution<'_, '_> {
    fn flag(&mut self, flags: Flags, bit: u32) -> Option<&mut Mask> {
        match flag_at(self.isa, flags, bit)? {
            Location::Pred(pred) => self.warp.predicates.get_mut(pred.index()),
            _ => self.warp.flags.in_order().into_iter().nth(bit as usize % 4),
        }
    }

    /// How many bits of a mask count.
    fn flag_bits(&self) -> u32 {
        if self.isa.is_maxwell() { u8::BITS } else { u16::BITS }
    }

    pub(super) fn p2r(&mut self, flags: Flags, byte: Part) -> Result {
        let (mut values, mask) = (self.word(0, 0)?, self.word(1, 0)?);
        for bit in 0..self.flag_bits() {
            let set = self.flag(flags, bit).map_or(Mask::NONE, |flag| *flag);
            let place = 1 << bit << part_shift(byte);
            for lane in self.lanes.matching(|lane| mask[lane] >> bit & 1 != 0) {
                values[lane] = values[lane] & !place | if set.contains(lane) { place } else { 0 };
            }
        }
        self.give(|lane| values[lane])
    }

    pub(super) fn r2p(&mut self, flags: Flags) -> Result {
        let (a, mask, lanes) = (self.word(0, 0)?, self.word(1, 0)?, self.lanes);
        let shift = part_shift(self.src(0).part);
        for bit in 0..self.flag_bits() {
            let Some(flag) = self.flag(flags, bit) else { continue };
            let named = lanes.matching(|lane| mask[lane] >> bit & 1 != 0);
            flag.assign(named, lanes.matching(|lane| a[lane] >> shift >> bit & 1 != 0));
        }
        Ok(())
    }
}

//! Moves between a register and the predicates or the condition code.

use super::super::lanes::Mask;
use super::operands::part_shift;
use super::{Execution, Result};
use crate::chip::nvidia::{Flags, Part, Pred};

const BYTE: u32 = 0xff;

impl Execution<'_, '_> {
    /// The flag that has this bit of the byte, if any has.
    fn flag(&mut self, flags: Flags, bit: usize) -> Option<&mut Mask> {
        match flags {
            Flags::Predicates => self.warp.predicates[..Pred::TRUE.index()].get_mut(bit),
            Flags::ConditionCode => self.warp.flags.in_order().into_iter().nth(bit),
        }
    }

    pub(super) fn p2r(&mut self, flags: Flags, byte: Part) -> Result {
        let (a, mask, shift) = (self.word(0, 0)?, self.word(1, 0)?, part_shift(byte));
        let set: [Mask; u8::BITS as usize] =
            core::array::from_fn(|bit| self.flag(flags, bit).map_or(Mask::NONE, |flag| *flag));
        self.give(|lane| {
            let bits = set.iter().rfold(0, |bits, flag| bits << 1 | u32::from(flag.contains(lane)));
            let mask = (mask[lane] & BYTE) << shift;
            a[lane] & !mask | bits << shift & mask
        })
    }

    pub(super) fn r2p(&mut self, flags: Flags) -> Result {
        let (a, mask, lanes) = (self.word(0, 0)?, self.word(1, 0)?, self.lanes);
        let shift = part_shift(self.src(0).part);
        for bit in 0..u8::BITS as usize {
            let Some(flag) = self.flag(flags, bit) else { break };
            let named = lanes.matching(|lane| mask[lane] >> bit & 1 != 0);
            flag.assign(named, lanes.matching(|lane| a[lane] >> shift >> bit & 1 != 0));
        }
        Ok(())
    }
}

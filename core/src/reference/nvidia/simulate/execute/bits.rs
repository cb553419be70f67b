//! Logic, shifts, bit fields and moves.

use super::super::lanes::{Lanes, Mask};
use super::operands::{SIGN, extend};
use super::{Execution, Result};
use crate::chip::nvidia::{FunnelType, LogicOp, Operand, PermuteMode, ResultTest};

fn shift_count(count: u32, width: u32, wrap: bool) -> u32 {
    if wrap { count % width } else { count.min(width) }
}

/// The position and the width of a bit field.
fn field(packed: u32) -> (u32, u32) {
    (packed & 0xff, packed >> 8 & 0xff)
}

fn low_bits(count: u32) -> u32 {
    !u32::MAX.unbounded_shl(count)
}

/// The nibbles that choose `PRMT`'s four bytes.
fn permutation(mode: PermuteMode, selector: u32) -> u32 {
    let table = match mode {
        PermuteMode::Index => return selector,
        PermuteMode::Forward4 => [0x3210, 0x4321, 0x5432, 0x6543],
        PermuteMode::Backward4 => [0x5670, 0x6701, 0x7012, 0x0123],
        PermuteMode::Replicate8 => [0x0000, 0x1111, 0x2222, 0x3333],
        PermuteMode::ClampLeft => [0x3210, 0x3211, 0x3222, 0x3333],
        PermuteMode::ClampRight => [0x0000, 0x1110, 0x2210, 0x3210],
        PermuteMode::Replicate16 => [0x1010, 0x3232, 0x1010, 0x3232],
    };
    table[selector as usize % 4]
}

impl Execution<'_, '_> {
    fn give_logic(&mut self, values: &Lanes, test: ResultTest, extended: bool) -> Result {
        self.write(0, values);
        if test == ResultTest::False && !self.instruction.sets_cc {
            self.write_predicate(1, Mask::NONE);
            return Ok(());
        }
        let flags = self.integer_flags(values, extended);
        let holds = match test {
            ResultTest::False => Mask::NONE,
            ResultTest::True => Mask::ALL,
            ResultTest::Zero => flags.zero,
            ResultTest::NonZero => !flags.zero,
        };
        self.write_predicate(1, holds);
        if self.instruction.sets_cc {
            self.write_flags(flags);
        }
        Ok(())
    }

    pub(super) fn lop(&mut self, op: LogicOp, test: ResultTest, extended: bool) -> Result {
        let (a, b) = (self.bits(0)?, self.bits(1)?);
        let values = match op {
            LogicOp::And => self.each(|lane| a[lane] & b[lane]),
            LogicOp::Or => self.each(|lane| a[lane] | b[lane]),
            LogicOp::Xor => self.each(|lane| a[lane] ^ b[lane]),
            LogicOp::PassB => b,
        };
        self.give_logic(&values, test, extended)
    }

    pub(super) fn lop3(&mut self, table: u8, test: ResultTest, extended: bool) -> Result {
        let (a, b, c) = (self.bits(0)?, self.bits(1)?, self.bits(2)?);
        let row: [u32; 8] = core::array::from_fn(|row| u32::from(table >> row & 1).wrapping_neg());
        let choose = |selector: u32, clear: u32, set: u32| !selector & clear | selector & set;
        let values = self.each(|lane| {
            let by_c = |first: usize| choose(c[lane], row[first], row[first + 1]);
            let by_b = |first: usize| choose(b[lane], by_c(first), by_c(first + 2));
            choose(a[lane], by_b(0), by_b(4))
        });
        self.give_logic(&values, test, extended)
    }

    pub(super) fn shl(&mut self, wrap: bool) -> Result {
        let (a, count) = (self.bits(0)?, self.bits(1)?);
        self.give(|lane| a[lane].unbounded_shl(shift_count(count[lane], 32, wrap)))
    }

    fn reversed_if(&self, reverse: bool) -> Result<Lanes> {
        let a = self.bits(0)?;
        Ok(if reverse { a.map(u32::reverse_bits) } else { a })
    }

    pub(super) fn shr(&mut self, signed: bool, wrap: bool, reverse: bool) -> Result {
        let (a, count) = (self.reversed_if(reverse)?, self.bits(1)?);
        self.give(|lane| (extend(a[lane], 32, signed) >> shift_count(count[lane], 32, wrap)) as u32)
    }

    pub(super) fn shf(&mut self, right: bool, ty: FunnelType, wrap: bool, high: bool) -> Result {
        let (low, count, upper) = (self.bits(0)?, self.bits(1)?, self.bits(2)?);
        let width = if ty == FunnelType::U32 { 32 } else { 64 };
        self.give(|lane| {
            let upper = i128::from(extend(upper[lane], 32, ty == FunnelType::S64));
            let (value, count) =
                (upper << 32 | i128::from(low[lane]), shift_count(count[lane], width, wrap));
            let shifted = if right { value >> count } else { value << count };
            (if high || !right { shifted >> 32 } else { shifted }) as u32
        })
    }

    pub(super) fn bfe(&mut self, signed: bool, reverse: bool) -> Result {
        let (a, packed) = (self.reversed_if(reverse)?, self.bits(1)?);
        self.give(|lane| match field(packed[lane]) {
            (_, 0) => 0,
            (position, width) => {
                let shifted = extend(a[lane], 32, signed) >> position.min(32);
                extend(shifted as u32, width.min(32), signed) as u32
            }
        })
    }

    pub(super) fn bfi(&mut self) -> Result {
        let (insert, packed, base) = (self.bits(0)?, self.bits(1)?, self.bits(2)?);
        self.give(|lane| {
            let (position, width) = field(packed[lane]);
            let mask = low_bits(width).unbounded_shl(position);
            base[lane] & !mask | insert[lane].unbounded_shl(position) & mask
        })
    }

    pub(super) fn flo(&mut self, signed: bool, shift_amount: bool) -> Result {
        let a = self.bits(0)?;
        self.give(|lane| {
            let bits = if signed && a[lane] & SIGN != 0 { !a[lane] } else { a[lane] };
            bits.checked_ilog2().map_or(u32::MAX, |top| if shift_amount { 31 - top } else { top })
        })
    }

    pub(super) fn popc(&mut self) -> Result {
        let a = self.bits(0)?;
        let b = if self.src(1).operand == Operand::None { a } else { self.bits(1)? };
        self.give(|lane| (a[lane] & b[lane]).count_ones())
    }

    pub(super) fn prmt(&mut self, mode: PermuteMode) -> Result {
        let (low, selector, high) = (self.bits(0)?, self.bits(1)?, self.bits(2)?);
        self.give(|lane| {
            let bytes = (u64::from(high[lane]) << 32 | u64::from(low[lane])).to_le_bytes();
            let nibbles = permutation(mode, selector[lane]);
            u32::from_le_bytes([0, 4, 8, 12].map(|shift| {
                let byte = bytes[(nibbles >> shift & 7) as usize];
                let wants_sign = nibbles >> shift & 8 != 0;
                if wants_sign { (byte as i8 >> 7) as u8 } else { byte }
            }))
        })
    }

    pub(super) fn mov(&mut self, quad_lanes: u8) -> Result {
        self.lanes &= Mask::in_each_quad(quad_lanes);
        self.write(0, &self.bits(0)?);
        Ok(())
    }
}

//! Integer arithmetic. Nearly all of it ends in one adder, with a carry in and out.

use super::super::lanes::{Lanes, Mask};
use super::super::warp::Flags;
use super::operands::{extend, part_shift};
use super::{Execution, Result};
use crate::chip::nvidia::{AddShift, MinMaxStep, Part, XmadAddend};

/// The modifiers of the adder.
#[derive(Clone, Copy, Default)]
struct Adder {
    negate: [bool; 2],
    extended: bool,
    plus_one: bool,
    saturate: bool,
}

/// A negation is a complement and a carry in. In a later word of a long sum, the carry out of the
/// word below takes that carry's place.
fn carry_in(negations: u64, extended: bool, carry: bool) -> u64 {
    if extended { carry.into() } else { negations }
}

fn complement_if(negate: bool, value: u32) -> u32 {
    if negate { !value } else { value }
}

impl Execution<'_, '_> {
    fn adder(&self, a: usize, b: usize, extended: bool) -> Adder {
        Adder { negate: [self.src(a).neg, self.src(b).neg], extended, ..Adder::default() }
    }

    /// Adds, and sets the condition code if asked to.
    fn sum(&mut self, a: &Lanes, b: &Lanes, adder: Adder) -> Lanes {
        let Adder { negate: [negate_a, negate_b], extended, plus_one, saturate } = adder;
        let ones = u64::from(negate_a) + u64::from(negate_b) + u64::from(plus_one);
        let carry = self.warp.flags.carry;
        let exact = |lane: usize, signed: bool| {
            let (a, b) = (complement_if(negate_a, a[lane]), complement_if(negate_b, b[lane]));
            let carry = carry_in(ones, extended, carry.contains(lane));
            extend(a, 32, signed) + extend(b, 32, signed) + carry as i64
        };
        let sums = if saturate {
            self.each(|lane| exact(lane, true).clamp(i32::MIN.into(), i32::MAX.into()) as u32)
        } else {
            self.each(|lane| exact(lane, false) as u32)
        };
        if self.instruction.sets_cc {
            self.write_flags(Flags {
                carry: self.lanes.matching(|lane| exact(lane, false) > u32::MAX.into()),
                overflow: self.lanes.matching(|lane| i32::try_from(exact(lane, true)).is_err()),
                ..self.integer_flags(&sums, extended)
            });
        }
        sums
    }

    fn give_sum(&mut self, a: &Lanes, b: &Lanes, adder: Adder) -> Result {
        let sums = self.sum(a, b, adder);
        self.write(0, &sums);
        Ok(())
    }

    pub(super) fn iadd(&mut self, saturate: bool, extended: bool, plus_one: bool) -> Result {
        let adder = Adder { saturate, plus_one, ..self.adder(0, 1, extended) };
        self.give_sum(&self.bits(0)?, &self.bits(1)?, adder)
    }

    /// A source of `IADD3`, whose halves are unsigned.
    fn term(&self, index: usize) -> Result<Lanes> {
        let (bits, src) = (self.bits(index)?, self.src(index));
        let mask = if src.part == Part::Whole { u32::MAX } else { 0xffff };
        Ok(self.each(|lane| bits[lane] >> part_shift(src.part) & mask))
    }

    /// It is two additions. A Switch leaves the first one's carry in the overflow flag (nxgpucatch),
    /// which is where `.X` must find it for ptxas's 64-bit sums to be right.
    pub(super) fn iadd3(&mut self, shift: AddShift, extended: bool) -> Result {
        let (a, b, c) = (self.term(0)?, self.term(1)?, self.term(2)?);
        let [negate_a, negate_b, negate_c] = [0, 1, 2].map(|index| self.src(index).neg);
        let ones = u64::from(negate_a) + u64::from(negate_b);
        let first = self.each(|lane| {
            u64::from(complement_if(negate_a, a[lane]))
                + u64::from(complement_if(negate_b, b[lane]))
                + carry_in(ones, extended, self.warp.flags.overflow.contains(lane))
        });
        let shifted = self.each(|lane| match shift {
            AddShift::None => first[lane] as u32,
            AddShift::Right => (first[lane] >> 16) as u32,
            AddShift::Left => (first[lane] << 16) as u32,
        });
        self.give_sum(
            &shifted,
            &c,
            Adder { negate: [false, negate_c], extended, ..Adder::default() },
        )?;
        if self.instruction.sets_cc && shift == AddShift::None {
            let carried = self.lanes.matching(|lane| first[lane] > u32::MAX.into());
            self.warp.flags.overflow.assign(self.lanes, carried);
        }
        Ok(())
    }

    pub(super) fn iscadd(&mut self, shift: u8, plus_one: bool) -> Result {
        let a = self.bits(0)?;
        let shifted = self.each(|lane| a[lane].unbounded_shl(shift.into()));
        self.give_sum(&shifted, &self.bits(1)?, Adder { plus_one, ..self.adder(0, 1, false) })
    }

    pub(super) fn lea(&mut self, shift: u8, high: bool, extended: bool) -> Result {
        let (low, upper) = (self.bits(0)?, self.bits(2)?);
        let shifted = self.each(|lane| {
            let offset = (u64::from(upper[lane]) << 32 | u64::from(low[lane])) << (shift % 32);
            (if high { offset >> 32 } else { offset }) as u32
        });
        let low_word_in_window = self.warp.flags.overflow;
        let sums = self.sum(&shifted, &self.bits(1)?, self.adder(0, 1, extended));
        self.write(0, &sums);
        // ptxas tests a 64-bit address with two of these, so the first must pass on what it finds
        // in the condition code. The overflow flag is the one that a sum has no use for.
        let in_window = match extended {
            true => low_word_in_window & self.lanes.matching(|lane| sums[lane] == 0),
            false => self.lanes.matching(|lane| self.is_in_shared_window(sums[lane])),
        };
        self.write_predicate(1, !in_window);
        if self.instruction.sets_cc {
            self.warp.flags.overflow.assign(self.lanes, in_window);
        }
        Ok(())
    }

    fn product(&self, [signed_a, signed_b]: [bool; 2], high: bool, negate: bool) -> Result<Lanes> {
        let (a, b) = (self.bits(0)?, self.bits(1)?);
        Ok(self.each(|lane| {
            let product = extend(a[lane], 32, signed_a).wrapping_mul(extend(b[lane], 32, signed_b));
            let product = if negate { product.wrapping_neg() } else { product };
            (if high { product >> 32 } else { product }) as u32
        }))
    }

    pub(super) fn imul(&mut self, signed: [bool; 2], high: bool) -> Result {
        let product = self.product(signed, high, false)?;
        self.give(|lane| product[lane])
    }

    pub(super) fn imad(
        &mut self,
        signed: [bool; 2],
        high: bool,
        saturate: bool,
        extended: bool,
        plus_one: bool,
    ) -> Result {
        let negate = self.src(0).neg != self.src(1).neg;
        // With no carry from below, the borrow out of the low word has to come from the product.
        let whole = high && !extended;
        let product = self.product(signed, high, negate && whole)?;
        let adder =
            Adder { negate: [negate && !whole, self.src(2).neg], extended, plus_one, saturate };
        self.give_sum(&product, &self.bits(2)?, adder)
    }

    pub(super) fn xmad(
        &mut self,
        signed: [bool; 2],
        shift_product: bool,
        merge: bool,
        addend: XmadAddend,
        extended: bool,
    ) -> Result {
        let (a, b, c) = (self.bits(0)?, self.bits(1)?, self.bits(2)?);
        let [x, y] = [(0, &a), (1, &b)].map(|(index, bits)| {
            let shift = part_shift(self.src(index).part);
            self.each(|lane| extend(bits[lane] >> shift, 16, signed[index]) as i32)
        });
        let shift = if shift_product { 16 } else { 0 };
        let products = self.each(|lane| (x[lane].wrapping_mul(y[lane]) as u32) << shift);
        let addends = self.each(|lane| match addend {
            XmadAddend::Whole => c[lane],
            XmadAddend::Low => c[lane] & 0xffff,
            XmadAddend::High => c[lane] >> 16,
            XmadAddend::PlusShiftedB => c[lane].wrapping_add(b[lane] << 16),
            // ptxas's signed multiply-high adds its two cross products as unsigned numbers, and
            // counts on this to take off what each negative one adds too much.
            XmadAddend::SignFixUp => {
                let is_negative =
                    |factor: i32, other: u32| u32::from(factor < 0 && other as u16 != 0);
                c[lane].wrapping_sub(
                    (is_negative(x[lane], b[lane]) + is_negative(y[lane], a[lane])) << 16,
                )
            }
        });
        let mut sums = self.sum(&products, &addends, Adder { extended, ..Adder::default() });
        if merge {
            sums = self.each(|lane| sums[lane] & 0xffff | b[lane] << 16);
        }
        self.write(0, &sums);
        Ok(())
    }

    /// In a long comparison the zero flag says that the higher words were equal, and if they were
    /// not the sign flag says that `a`'s were less.
    pub(super) fn imnmx(&mut self, signed: bool, step: MinMaxStep) -> Result {
        let (a, b, minimum) = (self.bits(0)?, self.bits(1)?, self.predicate(2));
        let continues = matches!(step, MinMaxStep::Low | MinMaxStep::Middle);
        let signed = signed && !continues;
        let undecided = if continues { self.warp.flags.zero } else { Mask::ALL };
        let mut less = self.warp.flags.sign;
        let below = |lane: usize| extend(a[lane], 32, signed) < extend(b[lane], 32, signed);
        less.assign(undecided, self.lanes.matching(below));
        self.select(!(less ^ minimum))?;
        if self.instruction.sets_cc && step != MinMaxStep::Whole {
            let zero = undecided & self.lanes.matching(|lane| a[lane] == b[lane]);
            self.write_flags(Flags { zero, sign: less, carry: Mask::NONE, overflow: Mask::NONE });
        }
        Ok(())
    }
}

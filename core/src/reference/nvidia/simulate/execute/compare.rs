//! Comparisons, selections and tests of the condition code.

use core::cmp::Ordering;

use super::super::lanes::Mask;
use super::super::warp::Flags;
use super::operands::extend;
use super::{Execution, Result};
use crate::chip::nvidia::{BoolOp, Condition, Dst, FloatCompare, IntCompare, Op};

/// The lanes in which two values are less, equal and greater. In the rest they are unordered.
#[derive(Clone, Copy, Default)]
pub struct Relation {
    less: Mask,
    equal: Mask,
    greater: Mask,
}

impl Relation {
    #[inline]
    pub fn new(lanes: Mask, order: impl Fn(usize) -> Option<Ordering>) -> Self {
        let mut relation = Self::default();
        for lane in lanes {
            let order = order(lane);
            relation.less.0 |= u32::from(order == Some(Ordering::Less)) << lane;
            relation.equal.0 |= u32::from(order == Some(Ordering::Equal)) << lane;
            relation.greater.0 |= u32::from(order == Some(Ordering::Greater)) << lane;
        }
        relation
    }

    pub fn float(self, compare: FloatCompare) -> Mask {
        let Self { less, equal, greater } = self;
        match compare {
            FloatCompare::False => Mask::NONE,
            FloatCompare::Lt => less,
            FloatCompare::Eq => equal,
            FloatCompare::Le => less | equal,
            FloatCompare::Gt => greater,
            FloatCompare::Ne => less | greater,
            FloatCompare::Ge => greater | equal,
            FloatCompare::Num => less | equal | greater,
            FloatCompare::Nan => !(less | equal | greater),
            FloatCompare::Ltu => !(greater | equal),
            FloatCompare::Equ => !(less | greater),
            FloatCompare::Leu => !greater,
            FloatCompare::Gtu => !(less | equal),
            FloatCompare::Neu => !equal,
            FloatCompare::Geu => !less,
            FloatCompare::True => Mask::ALL,
        }
    }

    pub fn integer(self, compare: IntCompare) -> Mask {
        match compare {
            IntCompare::False => Mask::NONE,
            IntCompare::Lt => self.less,
            IntCompare::Eq => self.equal,
            IntCompare::Le => !self.greater,
            IntCompare::Gt => self.greater,
            IntCompare::Ne => !self.equal,
            IntCompare::Ge => !self.less,
            IntCompare::True => Mask::ALL,
        }
    }
}

pub fn combined(op: BoolOp, a: Mask, b: Mask) -> Mask {
    match op {
        BoolOp::And => a & b,
        BoolOp::Or => a | b,
        BoolOp::Xor => a ^ b,
    }
}

impl Execution<'_, '_> {
    fn compare_singles(&self, compare: FloatCompare, ftz: bool) -> Result<Mask> {
        let (a, b) = (self.singles(0, ftz)?, self.singles(1, ftz)?);
        Ok(Relation::new(self.lanes, |lane| a[lane].partial_cmp(&b[lane])).float(compare))
    }

    fn compare_doubles(&self, compare: FloatCompare) -> Result<Mask> {
        let (a, b) = (self.doubles(0)?, self.doubles(1)?);
        Ok(Relation::new(self.lanes, |lane| a[lane].partial_cmp(&b[lane])).float(compare))
    }

    fn compare_integers(&self, compare: IntCompare, signed: bool, extended: bool) -> Result<Mask> {
        let (a, b) = (self.bits(0)?, self.bits(1)?);
        // After the lower words it is the top of a long subtraction, which takes their borrow, and
        // is zero only if they were.
        let flags = self.warp.flags;
        let (borrow, lower_zero) =
            if extended { (!flags.carry, flags.zero) } else { (Mask::NONE, Mask::ALL) };
        let difference = self.each(|lane| {
            extend(a[lane], 32, signed)
                - extend(b[lane], 32, signed)
                - i64::from(borrow.contains(lane))
        });
        let less = self.lanes.matching(|lane| difference[lane] < 0);
        let equal = self.lanes.matching(|lane| difference[lane] as u32 == 0) & lower_zero;
        Ok(Relation { less, equal, greater: !(less | equal) }.integer(compare))
    }

    /// The lanes whose condition code passes a test. A float's NaN sets both zero and sign.
    pub(super) fn condition(&self, condition: Condition) -> Result<Mask> {
        let Flags { zero, sign, carry, overflow } = self.warp.flags;
        // These agree with a Switch on all 16 values of the flags (nxgpucatch).
        let (less, equal) = ((sign & !zero) ^ overflow, zero & !sign);
        let (at_most, greater) = (sign ^ (zero | overflow), !(sign ^ overflow) & !zero);
        Ok(match condition {
            Condition::True => Mask::ALL,
            Condition::False => Mask::NONE,
            Condition::Lt => less,
            Condition::Geu => !less,
            Condition::Eq => equal,
            Condition::Neu => !equal,
            Condition::Le => at_most,
            Condition::Gtu => !at_most,
            Condition::Gt => greater,
            Condition::Leu => !greater,
            Condition::Ne => !zero,
            Condition::Equ => zero,
            Condition::Ge => !(sign ^ overflow),
            Condition::Ltu => sign ^ overflow,
            Condition::Num => !(sign & zero),
            Condition::Nan => sign & zero,
            Condition::NoOverflow => !overflow,
            Condition::Overflow => overflow,
            Condition::NoSign => !sign,
            Condition::Sign => sign,
            Condition::Lower => !carry,
            Condition::HigherOrSame => carry,
            Condition::LowerOrSame => !carry | zero,
            Condition::Higher => carry & !zero,
            Condition::Rle => sign | zero,
            Condition::Rgt => !(sign | zero),
            _ => return self.unsupported(),
        })
    }

    /// Every `SET` and `SETP`.
    pub(super) fn set(&mut self) -> Result {
        let (outcome, combine, last) = match self.instruction.op {
            Op::Fset { compare, combine, ftz, .. } | Op::Fsetp { compare, combine, ftz } => {
                (self.compare_singles(compare, ftz)?, combine, 2)
            }
            Op::Dset { compare, combine, .. } | Op::Dsetp { compare, combine } => {
                (self.compare_doubles(compare)?, combine, 2)
            }
            Op::Iset { compare, signed, combine, extended, .. }
            | Op::Isetp { compare, signed, combine, extended } => {
                (self.compare_integers(compare, signed, extended)?, combine, 2)
            }
            Op::Vsetp { video, compare, combine } => {
                (self.compare_parts(video, compare)?, combine, 2)
            }
            Op::Pset { op, combine, .. } | Op::Psetp { op, combine } => {
                (combined(op, self.predicate(0), self.predicate(1)), combine, 2)
            }
            Op::Cset { condition, combine, .. } | Op::Csetp { condition, combine } => {
                (self.condition(condition)?, combine, 0)
            }
            _ => return self.unsupported(),
        };
        let opposite = match self.instruction.op {
            // It inverts only its first source (nxgpucatch).
            Op::Psetp { op, .. } => combined(op, !self.predicate(0), self.predicate(1)),
            _ => !outcome,
        };
        let [holds, fails] =
            [outcome, opposite].map(|it| combined(combine, it, self.predicate(last)));
        if let Dst::Pred(_) = self.instruction.dst[0] {
            self.write_predicate(0, holds);
            self.write_predicate(1, fails);
            return Ok(());
        }
        let truth = match self.instruction.op {
            Op::Fset { float_result: true, .. }
            | Op::Dset { float_result: true, .. }
            | Op::Iset { float_result: true, .. }
            | Op::Pset { float_result: true, .. }
            | Op::Cset { float_result: true, .. } => 1f32.to_bits(),
            _ => u32::MAX,
        };
        self.give(|lane| if holds.contains(lane) { truth } else { 0 })
    }

    /// Gives the first source in the lanes of `first`, and the second in the rest.
    pub(super) fn select(&mut self, first: Mask) -> Result {
        let (a, b) = (self.bits(0)?, self.bits(1)?);
        self.give(|lane| if first.contains(lane) { a[lane] } else { b[lane] })
    }

    pub(super) fn fcmp(&mut self, compare: FloatCompare, ftz: bool) -> Result {
        let c = self.singles(2, ftz)?;
        self.select(Relation::new(self.lanes, |lane| c[lane].partial_cmp(&0.0)).float(compare))
    }

    pub(super) fn icmp(&mut self, compare: IntCompare, signed: bool) -> Result {
        let c = self.bits(2)?;
        let relation = Relation::new(self.lanes, |lane| Some(extend(c[lane], 32, signed).cmp(&0)));
        self.select(relation.integer(compare))
    }
}

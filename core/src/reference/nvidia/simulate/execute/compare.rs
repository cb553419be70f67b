//! Comparisons, selections and tests of the condition code.

use core::cmp::Ordering;

use super::super::lanes::Mask;
use super::operands::extend;
use super::{Execution, Result};
use crate::chip::nvidia::{BoolOp, Condition, Dst, FloatCompare, IntCompare, Op};

/// The lanes in which two values are less, equal and greater. In the rest they are unordered.
#[derive(Clone, Copy, Default)]
struct Relation {
    less: Mask,
    equal: Mask,
    greater: Mask,
}

impl Relation {
    #[inline]
    fn new(lanes: Mask, order: impl Fn(usize) -> Option<Ordering>) -> Self {
        let mut relation = Self::default();
        for lane in lanes {
            let order = order(lane);
            relation.less.0 |= u32::from(order == Some(Ordering::Less)) << lane;
            relation.equal.0 |= u32::from(order == Some(Ordering::Equal)) << lane;
            relation.greater.0 |= u32::from(order == Some(Ordering::Greater)) << lane;
        }
        relation
    }

    fn float(self, compare: FloatCompare) -> Mask {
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

    fn integer(self, compare: IntCompare) -> Mask {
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

fn combined(op: BoolOp, a: Mask, b: Mask) -> Mask {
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
        let order = |lane: usize| extend(a[lane], 32, signed).cmp(&extend(b[lane], 32, signed));
        let mut relation = Relation::new(self.lanes, |lane| Some(order(lane)));
        if extended {
            // The flags of subtracting the lower words break a tie.
            let (tie, flags) = (relation.equal, self.warp.flags);
            relation.less |= tie & !flags.carry;
            relation.greater |= tie & flags.carry & !flags.zero;
            relation.equal &= flags.carry & flags.zero;
        }
        Ok(relation.integer(compare))
    }

    /// The lanes whose condition code passes a test.
    pub(super) fn condition(&self, condition: Condition) -> Result<Mask> {
        let flags = self.warp.flags;
        let negative = flags.sign ^ flags.overflow;
        let relation = Relation {
            less: negative & !flags.zero,
            equal: flags.zero & !flags.sign,
            greater: !negative & !flags.zero,
        };
        Ok(match condition {
            Condition::True => Mask::ALL,
            Condition::False => Mask::NONE,
            Condition::Lt => relation.float(FloatCompare::Lt),
            Condition::Eq => relation.float(FloatCompare::Eq),
            Condition::Le => relation.float(FloatCompare::Le),
            Condition::Gt => relation.float(FloatCompare::Gt),
            Condition::Ne => relation.float(FloatCompare::Ne),
            Condition::Ge => relation.float(FloatCompare::Ge),
            Condition::Num => relation.float(FloatCompare::Num),
            Condition::Nan => relation.float(FloatCompare::Nan),
            Condition::Ltu => relation.float(FloatCompare::Ltu),
            Condition::Equ => relation.float(FloatCompare::Equ),
            Condition::Leu => relation.float(FloatCompare::Leu),
            Condition::Gtu => relation.float(FloatCompare::Gtu),
            Condition::Neu => relation.float(FloatCompare::Neu),
            Condition::Geu => relation.float(FloatCompare::Geu),
            Condition::NoOverflow => !flags.overflow,
            Condition::Overflow => flags.overflow,
            Condition::NoSign => !flags.sign,
            Condition::Sign => flags.sign,
            Condition::Lower => !flags.carry,
            Condition::HigherOrSame => flags.carry,
            Condition::LowerOrSame => !flags.carry | flags.zero,
            Condition::Higher => flags.carry & !flags.zero,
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
            Op::Pset { op, combine, .. } | Op::Psetp { op, combine } => {
                (combined(op, self.predicate(0), self.predicate(1)), combine, 2)
            }
            Op::Cset { condition, combine, .. } | Op::Csetp { condition, combine } => {
                (self.condition(condition)?, combine, 0)
            }
            _ => return self.unsupported(),
        };
        let [holds, fails] =
            [outcome, !outcome].map(|it| combined(combine, it, self.predicate(last)));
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

//! Comparisons, Boolean logic and selects.

use super::operands::Kind;
use super::{Selector, not_lowered};
use crate::back::nvidia::machine::{Place, Source};
use crate::back::nvidia::operations::test_predicates;
use crate::chip::nvidia::{self as isa, BoolOp, FloatCompare, IntCompare};
use crate::error::Result;
use crate::ir::{Comparison, Nan, Op, Sign, Type, Value};

/// A comparison whose operands suit its instruction.
#[derive(Clone, Copy)]
struct Test {
    kind: TestKind,
    a: Source,
    b: Source,
}

#[derive(Clone, Copy)]
enum TestKind {
    Float(FloatCompare),
    Double(FloatCompare),
    Integer { compare: IntCompare, signed: bool },
}

impl Selector<'_, '_, '_> {
    /// The comparison behind a condition, and whether the condition is its opposite.
    fn comparison_of(&self, condition: Value) -> Option<(Value, bool)> {
        let (inner, inverse) = self
            .only_use_of(condition, Op::Not)
            .map_or((condition, false), |[inner]| (inner, true));
        matches!(self.body.op(inner), Op::FCmp(..) | Op::ICmp(..)).then_some((inner, inverse))
    }

    fn test(&mut self, value: Value, inverse: bool) -> Result<Test> {
        let (op, args) = (self.body.op(value), self.body.args(value));
        if matches!(op, Op::FCmp(..)) && self.body.ty(args[0]) == Type::B64 {
            let ([a, b], swapped) = self.double_operands([args[0], args[1]], true)?;
            let TestKind::Float(compare) = test_kind(op, inverse, swapped) else {
                return Err(not_lowered());
            };
            return Ok(Test { kind: TestKind::Double(compare), a, b });
        }
        let (mut a, mut b, immediates) = match op {
            Op::FCmp(..) => {
                (self.float_operand(args[0])?, self.float_operand(args[1])?, Kind::Float)
            }
            _ => (self.word(args[0])?, self.word(args[1])?, Kind::Integer),
        };
        let swapped = !a.place.is_register() && b.place.is_register();
        if swapped {
            (a, b) = (b, a);
        }
        Ok(Test {
            kind: test_kind(op, inverse, swapped),
            a: self.in_register(a)?,
            b: self.short(b, immediates)?,
        })
    }

    pub(super) fn compare(
        &mut self,
        condition: Value,
        combine: BoolOp,
        with: Source,
    ) -> Result<Place> {
        let (comparison, inverse) = self.comparison_of(condition).ok_or_else(not_lowered)?;
        let Test { kind, a, b } = self.test(comparison, inverse)?;
        let op = match kind {
            TestKind::Float(compare) => isa::Op::Fsetp { compare, combine, ftz: false },
            TestKind::Double(compare) => isa::Op::Dsetp { compare, combine },
            TestKind::Integer { compare, signed } => {
                isa::Op::Isetp { compare, signed, combine, extended: false }
            }
        };
        self.emit_test(op, &[a, b, with])
    }

    pub(super) fn boolean(&mut self, op: Op, a: Value, b: Value) -> Result<Place> {
        let op = match op {
            Op::And => BoolOp::And,
            Op::Or => BoolOp::Or,
            _ => BoolOp::Xor,
        };
        for (condition, other) in [(b, a), (a, b)] {
            if self.comparison_of(condition).is_some_and(|(comparison, _)| {
                self.uses[comparison] == 1 && self.maker(comparison).is_some()
            }) {
                let other = self.predicate(other)?;
                return self.compare(condition, op, other);
            }
        }
        let (a, b) = (self.predicate(a)?, self.predicate(b)?);
        self.emit_test(test_predicates(op), &[a, b, Source::TRUE])
    }

    pub(super) fn choose(
        &mut self,
        condition: Value,
        if_true: Value,
        if_false: Value,
    ) -> Result<Place> {
        if self.body.ty(if_true) == Type::Bool {
            let [condition, a, b] =
                [self.predicate(condition)?, self.predicate(if_true)?, self.predicate(if_false)?];
            let first =
                self.emit_test(test_predicates(BoolOp::And), &[condition, a, Source::TRUE])?;
            let op = isa::Op::Psetp { op: BoolOp::And, combine: BoolOp::Or };
            return self.emit_test(op, &[condition.inverted(), b, first.into()]);
        }
        let (a, b) = (self.word(if_true)?, self.word(if_false)?);
        if let Some(result) = self.compare_to_word(condition, a.place, b.place)? {
            return Ok(result);
        }
        // Only the second operand can be a constant, so the condition is inverted to put one there.
        let inverse = !a.place.is_register() && b.place.is_register();
        let (a, b) = if inverse { (b, a) } else { (a, b) };
        let (a, b) = (self.in_register(a)?, self.short(b, Kind::Integer)?);
        if let Some(result) = self.choose_by_sign(condition, inverse, a, b)? {
            return Ok(result);
        }
        let condition = self.predicate(condition)?;
        self.emit(isa::Op::Sel, &[a, b, if inverse { condition.inverted() } else { condition }])
    }

    /// `SET` gives 0 or either all ones or 1.0, without the wait that a predicate needs.
    fn compare_to_word(&mut self, condition: Value, a: Place, b: Place) -> Result<Option<Place>> {
        const ONE: u32 = 1f32.to_bits();
        let (bits, flipped) = match (a, b) {
            (Place::Imm(bits @ (ONE | u32::MAX)), Place::ZERO) => (bits, false),
            (Place::ZERO, Place::Imm(bits @ (ONE | u32::MAX))) => (bits, true),
            _ => return Ok(None),
        };
        let (combine, float_result) = (BoolOp::And, bits == ONE);
        let Some((comparison, inverse)) =
            self.comparison_of(condition).filter(|&(value, _)| self.maker(value).is_some())
        else {
            if !self.chip.predicate_to_word {
                return Ok(None);
            }
            let condition = self.predicate(condition)?;
            let sources = [
                if flipped { condition.inverted() } else { condition },
                Source::TRUE,
                Source::TRUE,
            ];
            return self
                .emit(isa::Op::Pset { op: BoolOp::And, combine, float_result }, &sources)
                .map(Some);
        };
        let Test { kind, a, b } = self.test(comparison, inverse != flipped)?;
        let op = match kind {
            TestKind::Float(compare) => {
                isa::Op::Fset { compare, combine, ftz: false, float_result }
            }
            TestKind::Double(compare) => isa::Op::Dset { compare, combine, float_result },
            TestKind::Integer { compare, signed } => {
                isa::Op::Iset { compare, signed, combine, extended: false, float_result }
            }
        };
        self.emit(op, &[a, b, Source::TRUE]).map(Some)
    }

    /// `FCMP` and `ICMP` select by a comparison with zero of their own.
    fn choose_by_sign(
        &mut self,
        condition: Value,
        flipped: bool,
        a: Source,
        b: Source,
    ) -> Result<Option<Place>> {
        let Some((comparison, inverse)) = self.comparison_of(condition) else { return Ok(None) };
        let &[tested, zero] = self.body.args(comparison) else { return Ok(None) };
        let is_in_register =
            self.places[tested].first().is_some() && self.body.ty(tested) == Type::B32;
        if self.body.constant(zero) != Some(0)
            || !is_in_register
            || self.maker(comparison).is_none()
        {
            return Ok(None);
        }
        let op = match test_kind(self.body.op(comparison), inverse != flipped, false) {
            TestKind::Integer { compare, signed } => isa::Op::Icmp { compare, signed },
            TestKind::Float(compare) if !Kind::Float.is_long(b) => {
                isa::Op::Fcmp { compare, ftz: false }
            }
            _ => return Ok(None),
        };
        self.emit(op, &[a, b, self.places[tested].into()]).map(Some)
    }
}

fn test_kind(op: Op, inverse: bool, swapped: bool) -> TestKind {
    use Comparison::{Eq, Ge, Gt, Le, Lt, Ne};
    let adjust = |comparison: Comparison| {
        let comparison = if inverse { comparison.inverse() } else { comparison };
        if swapped { comparison.swapped() } else { comparison }
    };
    match op {
        Op::FCmp(comparison, nan) => {
            let (ordered, unordered) = match adjust(comparison) {
                Eq => (FloatCompare::Eq, FloatCompare::Equ),
                Ne => (FloatCompare::Ne, FloatCompare::Neu),
                Lt => (FloatCompare::Lt, FloatCompare::Ltu),
                Le => (FloatCompare::Le, FloatCompare::Leu),
                Gt => (FloatCompare::Gt, FloatCompare::Gtu),
                Ge => (FloatCompare::Ge, FloatCompare::Geu),
            };
            TestKind::Float(if (nan == Nan::Passes) != inverse { unordered } else { ordered })
        }
        Op::ICmp(comparison, sign) => {
            let compare = match adjust(comparison) {
                Eq => IntCompare::Eq,
                Ne => IntCompare::Ne,
                Lt => IntCompare::Lt,
                Le => IntCompare::Le,
                Gt => IntCompare::Gt,
                Ge => IntCompare::Ge,
            };
            TestKind::Integer { compare, signed: sign == Sign::Signed }
        }
        _ => TestKind::Float(FloatCompare::False),
    }
}

//! Comparisons, Boolean logic and selects.

use super::Selector;
use super::operands::Kind;
use crate::back::nvidia::machine::Operand;
use crate::back::nvidia::operations::test_predicates;
use crate::chip::nvidia::{self as isa, BoolOp, FloatCompare, IntCompare};
use crate::ir::{Comparison, Nan, Op, Sign, Type, Value};

/// A comparison whose operands suit its instruction.
#[derive(Clone, Copy)]
struct Test {
    kind: TestKind,
    a: Operand,
    b: Operand,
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

    fn test(&mut self, value: Value, inverse: bool) -> Test {
        let (op, args) = (self.body.op(value), self.body.args(value));
        if matches!(op, Op::FCmp(..)) && self.body.ty(args[0]) == Type::B64 {
            let ([a, b], swapped) = self.double_operands([args[0], args[1]], true);
            let kind = match test_kind(op, inverse, swapped) {
                TestKind::Float(compare) => TestKind::Double(compare),
                other => other,
            };
            return Test { kind, a, b };
        }
        let (mut a, mut b, immediates) = match op {
            Op::FCmp(..) => (self.float_operand(args[0]), self.float_operand(args[1]), Kind::Float),
            _ => (self.word(args[0]), self.word(args[1]), Kind::Integer),
        };
        let swapped = !a.is_register() && b.is_register();
        if swapped {
            (a, b) = (b, a);
        }
        Test {
            kind: test_kind(op, inverse, swapped),
            a: self.in_register(a),
            b: self.short(b, immediates),
        }
    }

    pub(super) fn compare(&mut self, condition: Value, combine: BoolOp, with: Operand) -> Operand {
        let Some((comparison, inverse)) = self.comparison_of(condition) else {
            return self.not_lowered();
        };
        let Test { kind, a, b } = self.test(comparison, inverse);
        let op = match kind {
            TestKind::Float(compare) => isa::Op::Fsetp { compare, combine, ftz: self.ftz },
            TestKind::Double(compare) => isa::Op::Dsetp { compare, combine },
            TestKind::Integer { compare, signed } => {
                isa::Op::Isetp { compare, signed, combine, extended: false }
            }
        };
        self.emit_test(op, &[a, b, with])
    }

    #[inline(never)]
    pub(super) fn boolean(&mut self, op: Op, a: Value, b: Value) -> Operand {
        let op = match op {
            Op::And => BoolOp::And,
            Op::Or => BoolOp::Or,
            _ => BoolOp::Xor,
        };
        for (condition, other) in [(b, a), (a, b)] {
            if self.comparison_of(condition).is_some_and(|(comparison, _)| {
                self.uses[comparison] == 1 && self.maker(comparison).is_some()
            }) {
                let other = self.predicate(other);
                return self.compare(condition, op, other);
            }
        }
        let (a, b) = (self.predicate(a), self.predicate(b));
        self.emit_test(test_predicates(op), &[a, b, Operand::TRUE])
    }

    #[inline(never)]
    pub(super) fn choose(&mut self, condition: Value, if_true: Value, if_false: Value) -> Operand {
        if self.body.ty(if_true) == Type::Bool {
            let [condition, a, b] =
                [self.predicate(condition), self.predicate(if_true), self.predicate(if_false)];
            let first =
                self.emit_test(test_predicates(BoolOp::And), &[condition, a, Operand::TRUE]);
            let op = isa::Op::Psetp { op: BoolOp::And, combine: BoolOp::Or };
            return self.emit_test(op, &[condition.inverted(), b, first]);
        }
        let (a, b) = (self.word(if_true), self.word(if_false));
        if let Some(result) = self.compare_to_word(condition, a, b) {
            return result;
        }
        // Only the second operand can be a constant, so the condition is inverted to put one there.
        let inverse = !a.is_register() && b.is_register();
        let (a, b) = if inverse { (b, a) } else { (a, b) };
        let (a, b) = (self.in_register(a), self.short(b, Kind::Integer));
        if let Some(result) = self.choose_by_sign(condition, inverse, a, b) {
            return result;
        }
        let condition = self.predicate(condition);
        self.emit(isa::Op::Sel, &[a, b, condition.inverted_if(inverse)])
    }

    /// `SET` gives 0 or either all ones or 1.0, without the wait that a predicate needs.
    fn compare_to_word(&mut self, condition: Value, a: Operand, b: Operand) -> Option<Operand> {
        const ONE: Operand = Operand::float(1.0);
        const ALL_ONES: Operand = Operand::imm(u32::MAX);
        let (truth, flipped) = match (a, b) {
            (ONE | ALL_ONES, Operand::ZERO) => (a, false),
            (Operand::ZERO, ONE | ALL_ONES) => (b, true),
            _ => return None,
        };
        let (combine, float_result) = (BoolOp::And, truth == ONE);
        let Some((comparison, inverse)) =
            self.comparison_of(condition).filter(|&(value, _)| self.maker(value).is_some())
        else {
            if !self.chip.predicate_to_word {
                return None;
            }
            let condition = self.predicate(condition);
            let sources = [condition.inverted_if(flipped), Operand::TRUE, Operand::TRUE];
            return Some(
                self.emit(isa::Op::Pset { op: BoolOp::And, combine, float_result }, &sources),
            );
        };
        let Test { kind, a, b } = self.test(comparison, inverse != flipped);
        let op = match kind {
            TestKind::Float(compare) => {
                isa::Op::Fset { compare, combine, ftz: self.ftz, float_result }
            }
            TestKind::Double(compare) => isa::Op::Dset { compare, combine, float_result },
            TestKind::Integer { compare, signed } => {
                isa::Op::Iset { compare, signed, combine, extended: false, float_result }
            }
        };
        Some(self.emit(op, &[a, b, Operand::TRUE]))
    }

    /// `FCMP` and `ICMP` select by a comparison with zero of their own.
    fn choose_by_sign(
        &mut self,
        condition: Value,
        flipped: bool,
        a: Operand,
        b: Operand,
    ) -> Option<Operand> {
        let (comparison, inverse) = self.comparison_of(condition)?;
        let &[tested, zero] = self.body.args(comparison) else { return None };
        let is_in_register =
            self.places[tested].first().is_some() && self.body.ty(tested) == Type::B32;
        if self.body.constant(zero) != Some(0)
            || !is_in_register
            || self.maker(comparison).is_none()
        {
            return None;
        }
        let op = match test_kind(self.body.op(comparison), inverse != flipped, false) {
            TestKind::Integer { compare, signed } => isa::Op::Icmp { compare, signed },
            TestKind::Float(compare) if !Kind::Float.is_long(b) => {
                isa::Op::Fcmp { compare, ftz: self.ftz }
            }
            _ => return None,
        };
        Some(self.emit(op, &[a, b, self.places[tested]]))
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

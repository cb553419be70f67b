//! Comparisons, and the selects, branches and kills that have one built in. A Boolean is 0 or all ones.

use super::Selector;
use crate::back::terascale::machine::{Arg, Compute, Order, Purpose, Row};
use crate::chip::terascale::AluOp;
use crate::error::Result;
use crate::interface::SystemValue;
use crate::ir::{Comparison, Nan, Op, Sign, Type, Value};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Domain {
    Float,
    Signed,
    Unsigned,
}

/// The four that the hardware has. Among floats, only `Ne` holds for a NaN.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Relation {
    Eq,
    Ne,
    Gt,
    Ge,
}

#[derive(Clone, Copy)]
pub(super) struct Test {
    domain: Domain,
    relation: Relation,
    pub operands: [Value; 2],
    /// The condition holds when the relation does not.
    pub inverted: bool,
}

/// One kind of instruction, by domain and relation.
type Family = [[AluOp; 4]; 3];

const SETS: Family = {
    use AluOp::*;
    [
        [SeteDx10, SetneDx10, SetgtDx10, SetgeDx10],
        [SeteInt, SetneInt, SetgtInt, SetgeInt],
        [SeteInt, SetneInt, SetgtUint, SetgeUint],
    ]
};

const BRANCHES: Family = {
    use AluOp::*;
    [
        [PredSete, PredSetne, PredSetgt, PredSetge],
        [PredSeteInt, PredSetneInt, PredSetgtInt, PredSetgeInt],
        [PredSeteInt, PredSetneInt, PredSetgtUint, PredSetgeUint],
    ]
};

const KILLS: Family = {
    use AluOp::*;
    [
        [Kille, Killne, Killgt, Killge],
        [KilleInt, KillneInt, KillgtInt, KillgeInt],
        [KilleInt, KillneInt, KillgtUint, KillgeUint],
    ]
};

impl Test {
    /// Lowering has removed the two float comparisons that need two relations.
    #[inline]
    pub fn of(op: Op, [a, b]: [Value; 2]) -> Option<Self> {
        let (domain, comparison, inverted) = match op {
            Op::ICmp(comparison, Sign::Signed) => (Domain::Signed, comparison, false),
            Op::ICmp(comparison, Sign::Unsigned) => (Domain::Unsigned, comparison, false),
            Op::FCmp(Comparison::Ne, Nan::Fails) | Op::FCmp(Comparison::Eq, Nan::Passes) => {
                return None;
            }
            Op::FCmp(comparison @ Comparison::Ne, _) | Op::FCmp(comparison, Nan::Fails) => {
                (Domain::Float, comparison, false)
            }
            Op::FCmp(comparison, Nan::Passes) => (Domain::Float, comparison.inverse(), true),
            _ => return None,
        };
        let (relation, operands) = match comparison {
            Comparison::Eq => (Relation::Eq, [a, b]),
            Comparison::Ne => (Relation::Ne, [a, b]),
            Comparison::Gt => (Relation::Gt, [a, b]),
            Comparison::Ge => (Relation::Ge, [a, b]),
            Comparison::Lt => (Relation::Gt, [b, a]),
            Comparison::Le => (Relation::Ge, [b, a]),
        };
        Some(Self { domain, relation, operands, inverted })
    }

    /// Of four instructions, in the order equal, unequal, greater, and greater or equal.
    pub fn pick(&self, ops: [AluOp; 4]) -> AluOp {
        ops[self.relation as usize]
    }

    fn op(&self, family: &Family) -> AluOp {
        self.pick(family[self.domain as usize])
    }
}

impl Selector<'_, '_> {
    #[inline]
    fn test(&self, value: Value) -> Option<Test> {
        let operands: [Value; 2] = self.body.args(value).try_into().ok()?;
        Test::of(self.body.op(value), operands).filter(|_| self.body.ty(operands[0]) == Type::B32)
    }

    /// A comparison from another block stays there, lest its operands live longer than its result would.
    fn nearby_test(&self, value: Value) -> Option<Test> {
        if value >= self.block_start { self.test(value) } else { None }
    }

    fn operands(&mut self, test: &Test) -> [Arg; 2] {
        let [a, b] = test.operands;
        match test.domain {
            Domain::Float => [self.float(a), self.float(b)],
            _ => [self.word(a), self.word(b)],
        }
    }

    /// A Boolean operand, and whether the condition is its opposite.
    fn boolean(&mut self, condition: Value) -> (Arg, bool) {
        match self.producer(condition).filter(|it| it.compute.op == AluOp::NotInt) {
            Some(not) => (not.sources[0], true),
            None => (self.word(condition), false),
        }
    }

    pub(super) fn comparison(&mut self, value: Value) -> Result<Arg> {
        let test = self.test(value).ok_or(super::arithmetic::not_lowered())?;
        let operands = self.operands(&test);
        let result = self.alu(test.op(&SETS), operands);
        if test.inverted { Ok(self.alu(AluOp::NotInt, [result])) } else { Ok(result) }
    }

    /// The instruction of a family that tests a condition, and its operands.
    fn decision(&mut self, condition: Value, family: &Family) -> (AluOp, [Arg; 2]) {
        use AluOp::{KillgeInt, KillgeUint, KillgtUint, Killne, PredSetgeUint, PredSetgtUint};
        let is_translated = |test: &Test| {
            !matches!(
                test.op(family),
                Killne | KillgeInt | KillgtUint | KillgeUint | PredSetgtUint | PredSetgeUint
            )
        };
        let test = self.nearby_test(condition);
        match test.filter(|test| !test.inverted) {
            Some(test) if !self.chip.is_latte() || is_translated(&test) => {
                (test.op(family), self.operands(&test))
            }
            _ => {
                let (boolean, inverted) = self.boolean(condition);
                let relation = if inverted { Relation::Eq } else { Relation::Ne };
                (family[Domain::Signed as usize][relation as usize], [boolean, Arg::ZERO])
            }
        }
    }

    pub(super) fn predicate_test(&mut self, condition: Value) -> (AluOp, [Arg; 2]) {
        self.decision(condition, &BRANCHES)
    }

    fn act_on(&mut self, condition: Value, family: &Family, purpose: Purpose) {
        let (op, [a, b]) = self.decision(condition, family);
        let order = if purpose == Purpose::Branch { Order::Free } else { Order::Exclusive };
        self.function.push_alu(
            &Compute::new(op, purpose),
            order,
            &Row::new(Arg::UNUSED, [a, b, Arg::UNUSED]),
        );
    }

    pub(super) fn branch(&mut self, condition: Value) {
        self.act_on(condition, &BRANCHES, Purpose::Branch)
    }

    /// Cemu turns a kill into GLSL's `discard`, after which the lane serves no derivatives. The Wii U has
    /// no stores, so only the test for a helper could tell that the kill comes last.
    pub(super) fn put_off_kills(&mut self) {
        let survey = &self.survey;
        if self.chip.for_cemu && survey.derives_after_kill && !survey.reads(SystemValue::Helper) {
            let flag = self.function.var(None);
            self.function.push_move(Purpose::Plain, flag, Arg::ZERO);
            self.discarded = flag.into();
        }
    }

    pub(super) fn demote(&mut self, condition: Value) {
        if !self.discarded.is_used() {
            return self.act_on(condition, &KILLS, Purpose::Plain);
        }
        let holds = match self.boolean(condition) {
            (fails, true) => self.alu(AluOp::NotInt, [fails]),
            (holds, false) => holds,
        };
        self.function.push_pair(
            AluOp::OrInt,
            Purpose::Plain,
            self.discarded,
            [self.discarded, holds],
        );
    }

    pub(super) fn kill_discarded(&mut self) {
        if self.discarded.is_used() {
            let row = Row::new(Arg::UNUSED, [self.discarded, Arg::ZERO, Arg::UNUSED]);
            let kill = Compute::new(AluOp::KillneInt, Purpose::Plain);
            self.function.push_alu(&kill, Order::Exclusive, &row);
        }
    }

    pub(super) fn select_value(&mut self, args: &[Value]) -> Arg {
        let mut arms = [self.lows[args[1]], self.lows[args[2]]];
        if let Some(test) = self.nearby_test(args[0]) {
            let mut arms = arms;
            if test.inverted {
                arms.reverse();
            }
            if test.domain == Domain::Float && arms == [Arg::ONE, Arg::ZERO] {
                let operands = self.operands(&test);
                let op = test.pick([AluOp::Sete, AluOp::Setne, AluOp::Setgt, AluOp::Setge]);
                return self.alu(op, operands);
            }
            if let Some(chosen) = self.select_by_sign(&test, arms) {
                return chosen;
            }
        }
        let (boolean, inverted) = self.boolean(args[0]);
        if !inverted {
            arms.reverse();
        }
        match arms {
            [Arg::ZERO, kept] if kept.is_plain() => self.alu(AluOp::AndInt, [boolean, kept]),
            [a, b] if a.is_plain() && b.is_plain() => self.alu(AluOp::CndeInt, [boolean, a, b]),
            // All ones is a NaN, which equals nothing, and the float form takes modifiers.
            [a, b] => {
                let sources = [boolean, self.signed(a), self.signed(b)];
                self.alu(AluOp::Cnde, sources)
            }
        }
    }

    /// The conditional moves compare their first operand with zero.
    fn select_by_sign(&mut self, test: &Test, [mut yes, mut no]: [Arg; 2]) -> Option<Arg> {
        let is_zero = |value| self.body.constant(value) == Some(0);
        let (value, zero_is_first) = match test.operands {
            [value, zero] if is_zero(zero) => (value, false),
            [zero, value] if is_zero(zero) => (value, true),
            _ => return None,
        };
        let is_order = matches!(test.relation, Relation::Gt | Relation::Ge);
        let mut tested = self.lows[value];
        let mut swaps = test.relation == Relation::Ne;
        let op = match test.domain {
            Domain::Float if tested.is_absolute() => return None,
            Domain::Float => {
                tested = tested.negated_if(zero_is_first);
                test.pick([AluOp::Cnde, AluOp::Cnde, AluOp::Cndgt, AluOp::Cndge])
            }
            Domain::Unsigned if is_order => return None,
            _ if ![tested, yes, no].iter().all(|arg| arg.is_plain()) => return None,
            _ if zero_is_first && is_order => {
                swaps = true;
                if test.relation == Relation::Gt { AluOp::CndgeInt } else { AluOp::CndgtInt }
            }
            _ => test.pick([AluOp::CndeInt, AluOp::CndeInt, AluOp::CndgtInt, AluOp::CndgeInt]),
        };
        if swaps {
            (yes, no) = (no, yes);
        }
        let sources = [tested, self.signed(yes), self.signed(no)];
        Some(self.alu(op, sources))
    }
}

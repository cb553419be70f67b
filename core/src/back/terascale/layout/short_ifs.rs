//! Predicates the arms of an if, where they are a few ALU groups.
//!
//! The ifs that `flatten` leaves have an effect in them, such as a write to an array or to the LDS. As a
//! branch, one takes a push, a `JUMP`, a clause for each arm and another after them, and each new clause
//! makes the wavefront wait. Predicated, all of it joins the clause that tests the condition:
//!
//! ```text
//! ALU_PUSH_BEFORE  PRED_SETGT a, b        ALU  PRED_SETGT a, b
//! JUMP                                         LDS_WRITE p, a   PRED_SEL_ONE
//! ALU_POP_AFTER    LDS_WRITE p, a              ADD c, a, b
//! ALU              ADD c, a, b
//! ```
//!
//! The groups and the registers stay as they are, and each write reaches the same lanes. So what was proved
//! of the allocation still holds. Each arm began a clause, so no result is forwarded into or out of one.

use crate::back::terascale::machine::{Function, Kind, Marker, Purpose, Row, Work};
use crate::back::terascale::schedule::{CLAUSE_UNITS, Locks, Schedule, Step};
use crate::chip::capabilities::terascale::Chip;
use crate::chip::terascale::{AluOp, PredicateSelect};

/// A branch can skip an arm that no lane takes, which is worth more than its clauses past this many groups.
const MOST_GROUPS: usize = 10;

pub fn predicate_short_ifs(function: &mut Function, schedule: &mut Schedule, chip: &Chip) {
    let Schedule { steps, locks, .. } = schedule;
    let (mut next, mut next_clause) = (0, 0);
    let (mut kept, mut kept_clauses, mut clause_start) = (0, 0, 0);
    while let Some(&step) = steps.get(next) {
        next += 1;
        if marker(function, &step) == Some(Marker::If) {
            let mut joined = Joined { function, chip, locks: locks[kept_clauses - 1], units: 0 };
            if let Some(length) = joined.take_if(&steps[clause_start..kept], &steps[next..]) {
                locks[kept_clauses - 1] = joined.locks;
                guard(function, &steps[clause_start..kept], &steps[next..next + length]);
                for _ in 0..length {
                    steps[kept] = steps[next];
                    kept += usize::from(matches!(steps[next], Step::Slot { .. }));
                    next_clause += usize::from(matches!(steps[next], Step::AluClause));
                    next += 1;
                }
                continue;
            }
        }
        steps[kept] = step;
        kept += 1;
        if let Step::AluClause = step {
            locks[kept_clauses] = locks[next_clause];
            (clause_start, kept_clauses, next_clause) = (kept, kept_clauses + 1, next_clause + 1);
        }
    }
    steps.truncate(kept);
    locks.truncate(kept_clauses);
}

#[inline]
fn marker(function: &Function, step: &Step) -> Option<Marker> {
    let Step::Node(node) = *step else { return None };
    function.nodes[node].marker()
}

/// The slots of the ALU clause that some steps start with, if they do, and the steps after them.
#[inline]
fn split_clause(steps: &[Step]) -> (&[Step], &[Step]) {
    let [Step::AluClause, rest @ ..] = steps else { return (&[], steps) };
    rest.split_at(rest.iter().take_while(|step| matches!(step, Step::Slot { .. })).count())
}

fn groups(slots: &[Step]) -> impl Iterator<Item = &[Step]> {
    slots.split_inclusive(|step| matches!(step, Step::Slot { last: true, .. }))
}

/// Makes the branch that ends `test` set only the predicate, and the arms that follow obey it.
fn guard(function: &mut Function, test: &[Step], following: &[Step]) {
    let mut predicate = PredicateSelect::One;
    for (index, step) in test.iter().chain(following).enumerate() {
        match (*step, marker(function, step)) {
            (_, Some(Marker::Else)) => predicate = PredicateSelect::Zero,
            (_, Some(_)) => return,
            (Step::Slot { node, .. }, _) => match &mut function.nodes[node].work {
                Work::Alu(it) if it.purpose == Purpose::Branch => it.purpose = Purpose::Predicate,
                Work::Alu(it) if index >= test.len() => it.predicate = predicate,
                _ => {}
            },
            _ => {}
        }
    }
}

/// Several clauses, as they become one.
#[derive(Clone, Copy)]
struct Joined<'a> {
    function: &'a Function<'a>,
    chip: &'a Chip,
    locks: Locks,
    units: usize,
}

impl Joined<'_> {
    /// How many of the steps after an `If` join the clause of its test: the arms, and the next clause
    /// too if that fits.
    fn take_if(&mut self, test: &[Step], following: &[Step]) -> Option<usize> {
        let starts_with = |steps: &[Step], wanted| {
            steps.first().and_then(|step| marker(self.function, step)) == Some(wanted)
        };
        let (first, rest) = split_clause(following);
        let (second, rest) = if starts_with(rest, Marker::Else) {
            split_clause(&rest[1..])
        } else {
            (&[][..], rest)
        };
        let is_short = starts_with(rest, Marker::EndIf)
            && groups(first).chain(groups(second)).count() <= MOST_GROUPS
            && first.iter().chain(second).all(|step| self.can_be_predicated(step));
        if !is_short || ![test, first, second].iter().all(|slots| self.add(slots)) {
            return None;
        }
        let ((after, beyond), mut longer) = (split_clause(&rest[1..]), *self);
        if !longer.add(after) {
            return Some(following.len() - rest.len() + 1);
        }
        *self = longer;
        Some(following.len() - beyond.len())
    }

    /// These are what LLVM predicates (`R600InstrInfo.cpp`): nothing that takes several slots or ends
    /// its clause. Nor is there a second predicate.
    fn can_be_predicated(&self, step: &Step) -> bool {
        let Step::Slot { node, part, .. } = *step else { return false };
        let node = &self.function.nodes[node];
        let has_result = self.function.row(node).result.is_used();
        node.compute().is_some_and(|compute| match compute.op {
            _ if part != 0 || compute.predicate != PredicateSelect::Off => false,
            // That includes the accesses to the LDS.
            AluOp::Nop => true,
            // With a result, it loads an index register, which is one to a wavefront.
            AluOp::MovaInt => !has_result,
            _ => has_result,
        })
    }

    /// Gives whether the clause has the room and the locks for some more groups.
    fn add(&mut self, slots: &[Step]) -> bool {
        let (mut literals, sets) = (0usize, self.chip.lock_sets());
        for step in slots {
            let &Step::Slot { node, last, .. } = step else { continue };
            for Row { sources, .. } in self.function.rows(&self.function.nodes[node]) {
                literals += sources.iter().filter(|arg| arg.is(Kind::Literal)).count();
                if !self.locks.add_all(sources, sets) {
                    return false;
                }
            }
            self.units +=
                1 + if last { core::mem::take(&mut literals).min(4).div_ceil(2) } else { 0 };
        }
        self.units <= CLAUSE_UNITS as usize
    }
}

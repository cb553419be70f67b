//! Which instructions may share a group, and in which slots.

use core::ops::Range;

use super::super::code::{Group, SCALAR_SLOT, Slot};
use super::super::operations::{Kind, is_double, kind};
use super::Checker;
use crate::chip::terascale::{AluOp, BankSwizzle, Generation, Operand, PredicateSelect};

impl Checker<'_> {
    pub(super) fn group(&mut self, group: &Group) {
        let slots = &group.slots;
        let has_room = self.chip.generation != Generation::Cayman || slots.len() <= SCALAR_SLOT;
        let is_ordered = slots.is_sorted_by(|before, after| before.number < after.number);
        self.require(
            has_room && is_ordered,
            "slot",
            "the instructions do not take x, y, z, w, t in order",
        );

        let writers = || slots.iter().map(|slot| &slot.alu).filter(|alu| alu.write);
        let collides = writers().enumerate().any(|(index, first)| {
            writers().skip(index + 1).any(|second| {
                let exclusive = first.predicate != second.predicate
                    && ![first.predicate, second.predicate].contains(&PredicateSelect::Off);
                (first.destination, first.channel) == (second.destination, second.channel)
                    && !exclusive
            })
        });
        self.require(!collides, "write-conflict", "two slots write one channel of one register");

        let count = |counts: fn(&Slot) -> bool| slots.iter().filter(|slot| counts(slot)).count();
        let tests = count(|slot| matches!(kind(&slot.alu), Kind::Predicate | Kind::Kill));
        self.require(tests <= 1, "once-a-group", "a group has one PRED_SET or KILL");
        let shared =
            count(|it| kind(&it.alu) == Kind::Lds || it.alu.op == AluOp::GroupBarrier.into());
        self.require(shared <= 1, "once-a-group", "a group has one LDS operation or barrier");

        for slot in slots {
            self.instruction(slot);
            self.companions(slot, group);
        }
    }

    fn instruction(&mut self, slot: &Slot) {
        let (alu, kind) = (&slot.alu, kind(&slot.alu));
        let needs_doubles = is_double(alu) || alu.op == AluOp::Fma.into();
        self.require(
            self.chip.doubles || !needs_doubles,
            "chip",
            "this chip has no doubles and no FMA",
        );
        let is_predicated_kill = kind == Kind::Kill && alu.predicate != PredicateSelect::Off;
        self.require(!is_predicated_kill, "predicate", "a kill cannot be predicated");
        let updates = alu.update_predicate || alu.update_execute_mask;
        let may_update = matches!(kind, Kind::Predicate | Kind::Kill | Kind::Double(_));
        self.require(
            may_update || !updates,
            "predicate",
            "only PRED_SET updates the predicate or the mask",
        );

        let loads = [AluOp::InterpLoadP0, AluOp::InterpLoadP10, AluOp::InterpLoadP20];
        let expected = match kind {
            Kind::Interpolation(_) => Some(1),
            _ => loads.iter().any(|&op| alu.op == op.into()).then_some(0),
        };
        let is_parameter = |source: &_| matches!(source, Operand::Parameter(_));
        let found = slot.sources().iter().rposition(|source| is_parameter(&source.operand));
        self.require(
            found == expected,
            "operand",
            "interpolation, and nothing else, reads a parameter",
        );
        if let Kind::Interpolation(_) = kind {
            let is_fixed = alu.bank_swizzle == BankSwizzle::Vec210;
            self.require(is_fixed, "bank-swizzle", "interpolation needs VEC_210");
        }
    }

    /// An operation that takes several slots must be in all of them.
    fn companions(&mut self, slot: &Slot, group: &Group) {
        let aligned = |width: usize| -> Range<usize> {
            let first = slot.number / width * width;
            first..first + width
        };
        let (slots, repeats) = match kind(&slot.alu) {
            _ if slot.alu.op == AluOp::InterpX.into() => (0..2, false),
            _ if slot.alu.op == AluOp::InterpZ.into() => (2..4, false),
            Kind::Reduction => (0..4, false),
            Kind::Interpolation(width) | Kind::Double(width) => (aligned(width), false),
            Kind::Repeated(width) if self.chip.generation == Generation::Cayman => (0..width, true),
            _ => return,
        };
        let is_whole = (repeats || slots.contains(&slot.number))
            && slots.into_iter().all(|number| {
                group.slot(number).is_some_and(|other| {
                    (other.alu.op, other.alu.predicate) == (slot.alu.op, slot.alu.predicate)
                        && (!repeats || other.sources() == slot.sources())
                })
            });
        self.require(is_whole, "multi-slot", "the operation is not in all the slots that it takes");
    }
}

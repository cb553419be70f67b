//! Replaces selects on one condition by predicated instructions, where that saves slots.
//!
//! A select needs no slot of its own if one arm is not needed afterwards, and the other arm's last
//! instruction can overwrite it in the lanes that want it:
//!
//! ```text
//! c = SETGT p, q                  PRED_SETGT p, q
//! t = ADD a, k                    a = ADD a, k   PRED_SEL_ONE
//! r = CNDE c, a, t
//! ```
//!
//! A group has one predicate selection (LLVM's `R600Packetizer.cpp`), so the slots that such
//! instructions leave empty are lost, and so is forwarding. On the corpus it pays only if:
//!
//! - the selects are all that reads the condition, so that `PRED_SET` takes the comparison's slot;
//! - each is a conditional update, whose old value has other readers and so needs its register anyway;
//! - they fit one group, with its ports for constants;
//! - none is a link in a chain of selects, whose results would have to keep one channel all along it.

use super::Selector;
use super::operands::Producer;
use crate::back::terascale::machine::{Arg, Compute, Kind, Order, Purpose, Row, Work};
use crate::back::terascale::operations::{Unit, traits};
use crate::back::terascale::schedule::{Constants, Locks};
use crate::chip::terascale::PredicateSelect;
use crate::ir::{Op, Type, Value};

/// How far after the first select the others may lie, and how far before it an arm's other readers.
const LOOKAHEAD: usize = 12;
const LOOKBEHIND: usize = 64;

const SLOTS: usize = 5;

/// One select would save a slot, and lose the rest of a group.
const FEWEST: usize = 2;

/// A select, as the instruction that overwrites one of its arms.
#[derive(Clone, Copy)]
struct Overwrite {
    select: Value,
    kept: Arg,
    compute: Compute,
    /// Those that it lacks are unused.
    sources: [Arg; 3],
}

type Overwrites = heapless::Vec<Overwrite, SLOTS>;

impl Selector<'_, '_> {
    /// Gives whether a select has its result, from this or from an earlier one on its condition.
    #[inline]
    pub(super) fn predicate_selects(&mut self, first: Value) -> bool {
        let &[condition, yes, no] = self.body.args(first) else { return false };
        let readers = self.uses[condition] as usize;
        // The arm that is overwritten has other readers, and the one that overwrites it has none.
        let predicate =
            if self.uses[yes] == 1 { PredicateSelect::One } else { PredicateSelect::Zero };
        if (FEWEST..=self.chip.slots()).contains(&readers)
            && (self.uses[yes] == 1) != (self.uses[no] == 1)
            && !self.lows[first].is_used()
            && !self.may_spill
            && let Some(overwrites) = self.overwrites(first, readers, predicate)
        {
            self.overwrite(condition, overwrites);
        }
        self.lows[first].is_used()
    }

    /// Of all the selects on a condition, from `first` on.
    fn overwrites(
        &self,
        first: Value,
        count: usize,
        predicate: PredicateSelect,
    ) -> Option<Overwrites> {
        let (body, mut overwrites, mut ports) =
            (self.body, Overwrites::new(), Constants::new(self.chip.generation()));
        for select in self.following(first, LOOKAHEAD) {
            if matches!(body.op(select), Op::Select) && body.args(select)[0] == body.args(first)[0]
            {
                let it = self.as_overwrite(select, first, predicate)?;
                let fits = |&arg: &Arg| ports.add(arg, &self.function);
                it.sources.iter().all(fits).then_some(())?;
                overwrites.push(it).ok()?;
            }
        }
        (overwrites.len() == count).then_some(overwrites)
    }

    /// Its arms must come before `first`.
    fn as_overwrite(
        &self,
        select: Value,
        first: Value,
        predicate: PredicateSelect,
    ) -> Option<Overwrite> {
        let (body, arms) = (self.body, &self.body.args(select)[1..]);
        let chosen = usize::from(predicate == PredicateSelect::Zero);
        let (new, old) = (arms[chosen], arms[1 - chosen]);
        let is_update = self.uses[new] == 1 && self.uses[old] > 1 && new.max(old) < first;
        let Producer { compute, sources, .. } = is_update.then(|| self.producer(new))??;
        let can_move = body.ty(select) != Type::B64
            && !matches!(body.op(new), Op::Select)
            && self.lows[new].is_plain()
            && traits(compute.op).unit(self.chip.generation()) != Unit::Transcendental
            && sources.iter().all(|it| !it.is_in_array() && !it.is(Kind::Parameter));
        let compute = Compute { purpose: Purpose::Guarded, predicate, ..*compute };
        (can_move && self.lows[old].plain_var().is_some() && self.ends_at(old, select))
            .then_some(Overwrite { select, kept: self.lows[old], compute, sources })
    }

    /// Whether nothing after `last` reads a value. A wrong answer only costs a move.
    fn ends_at(&self, value: Value, last: Value) -> bool {
        let start = Value::new(last.index().saturating_sub(LOOKBEHIND)).max(value);
        let operands = Value::range(start..last.next()).flat_map(|reader| self.body.args(reader));
        operands.filter(|&&operand| operand == value).count() == self.uses[value] as usize
    }

    /// Each result starts as a copy of the arm that stays, which coalescing takes away.
    fn overwrite(&mut self, condition: Value, mut overwrites: Overwrites) {
        let (test, mut operands) = self.predicate_test(condition);
        let (mut locks, sets) = (Locks::default(), self.chip.lock_sets());
        if !overwrites.iter().all(|it| locks.add_all(&it.sources, sets))
            || !locks.add_all(&operands, sets)
        {
            return;
        }
        self.function.rules_out_spills = true;
        for index in 0..overwrites.len() {
            let Overwrite { select, kept, .. } = overwrites[index];
            let result = self.function.var(None);
            self.function.push_move(Purpose::Edge, result, kept);
            self.lows[select] = result.into();
            // Until the copy is overwritten it serves in place of its source, which so ends here.
            let earlier = overwrites[..=index].iter_mut().flat_map(|it| &mut it.sources);
            for reader in earlier.chain(&mut operands).filter(|it| it.var() == kept.var()) {
                *reader = reader.renamed(result);
            }
        }
        self.function.push_pair(test, Purpose::Predicate, Arg::UNUSED, operands);
        for &Overwrite { select, compute, sources, .. } in &overwrites {
            let rows =
                [Row::new(self.lows[select], sources), Row::of(Arg::UNUSED, self.lows[select])];
            self.function.push(Work::Alu(compute), Order::Free, 1, &rows);
        }
        for overwrite in &overwrites {
            self.function.push_join(self.lows[overwrite.select]);
        }
    }
}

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
use crate::back::terascale::machine::{Arg, Compute, Kind, Order, Purpose, Work};
use crate::back::terascale::schedule::{Constants, Locks, is_transcendental};
use crate::chip::terascale::{AluOp, PredicateSelect};
use crate::error::Result;
use crate::ir::{Effect, Op, Type, Value};

/// How far after the first select the others may lie, and how far before it an arm's other readers.
const LOOKAHEAD: usize = 12;
const LOOKBEHIND: usize = 64;

const SLOTS: usize = 5;

/// One select would save a slot, and lose the rest of a group.
const FEWEST: usize = 2;

/// A select, as the instruction that overwrites one of its arms.
struct Overwrite {
    select: Value,
    kept: Arg,
    compute: Compute,
    sources: heapless::Vec<Arg, 4>,
}

type Overwrites = heapless::Vec<Overwrite, SLOTS>;

impl Selector<'_, '_> {
    /// Gives whether a select has its result, from this or from an earlier one on its condition.
    pub(super) fn predicate_selects(&mut self, first: Value) -> Result<bool> {
        let condition = self.body.args(first)[0];
        let readers = self.uses[condition] as usize;
        let slots = 4 + usize::from(self.chip.has_t_slot());
        if (FEWEST..=slots).contains(&readers) && !self.lows[first].is_used() && !self.may_spill {
            let mut choices = [PredicateSelect::One, PredicateSelect::Zero]
                .into_iter()
                .map(|it| self.overwrites(first, it));
            if let Some(overwrites) = choices.find(|overwrites| overwrites.len() == readers) {
                self.overwrite(condition, overwrites)?;
            }
        }
        Ok(self.lows[first].is_used())
    }

    /// Of the selects from `first` on, whose arms must be there already.
    fn overwrites(&self, first: Value, predicate: PredicateSelect) -> Overwrites {
        let body = self.body;
        let following = body.values().skip(first.index()).take(LOOKAHEAD);
        let in_block = following.take_while(|&value| body.op(value).effect() != Effect::Control);
        let alike = in_block.filter(|&value| {
            body.op(value) == Op::Select
                && body.ty(value) != Type::B64
                && body.args(value)[0] == body.args(first)[0]
                && body.args(value).iter().all(|&arg| arg < first)
                && !self.lows[value].is_used()
        });
        let overwrite = |select: Value| {
            let arms = &body.args(select)[1..];
            let chosen = usize::from(predicate == PredicateSelect::Zero);
            let (new, old) = (arms[chosen], arms[1 - chosen]);
            let (_, node, compute) = self.producer(new)?;
            let sources = self.function.sources(&self.function.nodes[node]);
            let can_move = self.uses[new] == 1
                && self.uses[old] > 1
                && body.op(new) != Op::Select
                && self.lows[new].is_plain()
                && !is_transcendental(compute, self.chip)
                && sources.iter().all(|it| !it.is_in_array() && it.kind != Kind::Parameter);
            (can_move && self.lows[old].plain_var().is_some() && self.ends_at(old, select)).then(
                || Overwrite {
                    select,
                    kept: self.lows[old],
                    compute: Compute { purpose: Purpose::Guarded, predicate, ..compute },
                    sources: sources.iter().copied().collect(),
                },
            )
        };
        let mut ports = Constants::default();
        let fits =
            |it: &Overwrite| it.sources.iter().all(|&arg| ports.add(arg, self.chip.generation));
        alike.filter_map(overwrite).take_while(fits).take(SLOTS).collect()
    }

    /// Whether nothing after `last` reads a value. A wrong answer only costs a move.
    fn ends_at(&self, value: Value, last: Value) -> bool {
        let start = Value::new(last.index().saturating_sub(LOOKBEHIND)).max(value);
        let operands = Value::range(start..last.next()).flat_map(|reader| self.body.args(reader));
        operands.filter(|&&operand| operand == value).count() == self.uses[value] as usize
    }

    /// Each result starts as a copy of the arm that stays, which coalescing takes away.
    fn overwrite(&mut self, condition: Value, mut overwrites: Overwrites) -> Result<()> {
        let (test, mut operands) = self.predicate_test(condition)?;
        let mut locks = Locks::default();
        let sources = overwrites.iter().flat_map(|it| &it.sources).chain(&operands);
        if !locks.add_all(sources, self.chip.lock_sets()) {
            return Ok(());
        }
        for index in 0..overwrites.len() {
            let Overwrite { select, kept, .. } = overwrites[index];
            let result = self.function.var(None)?;
            self.function.push_move(Purpose::Edge, result, kept)?;
            self.lows[select] = result.into();
            // Until the copy is overwritten it serves in place of its source, which so ends here.
            let earlier = overwrites[..=index].iter_mut().flat_map(|it| &mut it.sources);
            for reader in earlier.chain(&mut operands).filter(|it| it.var() == kept.var()) {
                reader.number = result.index() as u32;
            }
        }
        self.set_predicate(test, operands)?;
        for Overwrite { select, compute, sources, .. } in &mut overwrites {
            let result = self.lows[*select];
            sources.extend([result]);
            self.function.push(Work::Alu(*compute), Order::Free, &[result], sources)?;
        }
        for overwrite in &overwrites {
            self.function.push(Work::Join, Order::Free, &[self.lows[overwrite.select]], &[])?;
        }
        Ok(())
    }

    fn set_predicate(&mut self, test: AluOp, operands: [Arg; 2]) -> Result<()> {
        let work = Work::Alu(Compute::new(test, Purpose::Predicate));
        Ok(self.function.push(work, Order::Free, &[Arg::UNUSED], &operands).map(drop)?)
    }
}

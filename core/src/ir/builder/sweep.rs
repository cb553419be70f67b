//! Finds the live instructions, in one walk from the end to the start.
//!
//! An instruction needs its operands and its *owner*, the head of the region that it is in or whose phi it is.
//! Only a loop's phis and a region's breaks can be found after the walk has passed them, and those go on a list.

use crate::ir::{Body, Built, Effect, Inst, Op, RegionId, Value};
use crate::storage::{Arena, List, compact_sort};

pub(super) const NOWHERE: Value = Value::new(u32::MAX as usize);

pub(super) struct Sweep<'f> {
    /// It leaves out the markers that follow a region's head.
    pub live: &'f mut [bool],
    /// How many are live.
    pub constants: usize,
    /// Where the walk is.
    at: Value,
    behind: List<'f, Value>,
    /// Each after its region, in order.
    breaks: List<'f, (RegionId, Value)>,
}

/// Whether a region was given an end. One that nothing breaks from is not.
fn is_closed(body: &Body, id: RegionId) -> bool {
    body.region(id).end != body.region(id).head
}

impl<'f> Sweep<'f> {
    /// `owners` must be full of [`NOWHERE`]. Each of `loop_phis` comes after its loop's head.
    pub fn run(
        body: &Body,
        loop_phis: &[(Value, Value)],
        owners: &mut [Value],
        arena: Arena<'f>,
    ) -> Built<Self> {
        let (live, behind, breaks) =
            (arena.slice(body.len(), false)?, List::new(arena), List::new(arena));
        let mut sweep = Self { live, constants: 0, at: NOWHERE, behind, breaks };
        sweep.find_owners(body, owners)?;
        for &(head, phi) in loop_phis {
            owners[phi] = head;
        }
        sweep.mark(body, owners).map(|()| sweep)
    }

    fn find_owners(&mut self, body: &Body, owners: &mut [Value]) -> Built<()> {
        let Some(first) = body.regions.first() else { return Ok(()) };
        let (mut innermost, mut just_closed) = (NOWHERE, NOWHERE);
        for value in Value::range(first.head..Value::new(body.len())) {
            let inst = body.inst(value);
            owners[value] = innermost;
            if inst.effect != Effect::Control {
                continue;
            }
            match inst.op {
                Op::If(id) | Op::Block(id) | Op::Loop(id) if is_closed(body, id) => {
                    innermost = value
                }
                Op::End(_) => (just_closed, innermost) = (innermost, owners[innermost]),
                Op::Phi => owners[value] = just_closed,
                Op::Break { region, .. } => self.breaks.push((region, value))?,
                _ => {}
            }
        }
        compact_sort(&mut self.breaks);
        Ok(())
    }

    fn mark(&mut self, body: &Body, owners: &[Value]) -> Built<()> {
        let mut end = body.len();
        while let Some(value) = self.mark_plain(&body.insts()[..end], owners) {
            let inst = body.inst(value);
            if self.live[value] || self.never_ends(body, inst) {
                self.live[value] = true;
                self.visit_with_care(body, value, owners)?;
            }
            end = value.index();
        }
        Ok(())
    }

    /// Goes back to the next instruction that may need what lies behind: a marker, or a live phi or one with far operands.
    fn mark_plain(&mut self, insts: &[Inst], owners: &[Value]) -> Option<Value> {
        let (live, owners) = (&mut self.live[..insts.len()], &owners[..insts.len()]);
        for (index, inst) in insts.iter().enumerate().rev() {
            match inst.effect {
                Effect::Control if live[index] || !matches!(inst.op, Op::Phi) => {
                    return Some(Value::new(index));
                }
                Effect::Writes => live[index] = true,
                _ if !live[index] => continue,
                _ => {}
            }
            if inst.fills_slots() {
                inst.slots.iter().for_each(|&arg| live[arg] = true);
            } else if inst.is_constant() {
                self.constants += 1;
                continue;
            } else if inst.near_args().is_none() {
                return Some(Value::new(index));
            }
            if let Some(owner) = live.get_mut(owners[index].index()) {
                *owner = true;
            }
        }
        None
    }

    /// Whether it is a halt, or the head of a loop that nothing leaves.
    fn never_ends(&self, body: &Body, inst: &Inst) -> bool {
        match inst.op {
            Op::Loop(id) => is_closed(body, id) && self.breaks_of(id).is_empty(),
            op => matches!(op, Op::Halt),
        }
    }

    /// Their places in the list.
    fn breaks_of(&self, region: RegionId) -> core::ops::Range<usize> {
        let first = self.breaks.partition_point(|&(other, _)| other < region);
        first
            ..first + self.breaks[first..].iter().take_while(|&&(other, _)| other == region).count()
    }

    /// For an instruction that may need what the walk has passed.
    #[inline(never)]
    fn visit_with_care(&mut self, body: &Body, first: Value, owners: &[Value]) -> Built<()> {
        self.at = first;
        let mut next = Some(first);
        while let Some(value) = next {
            let inst = body.inst(value);
            if inst.is_constant() {
                self.constants += 1;
            } else if owners[value] != NOWHERE {
                self.need(owners[value])?;
            }
            body.args_of(inst).iter().try_for_each(|&arg| self.need(arg))?;
            // A region's breaks are needed exactly when it is.
            if let Op::Block(id) | Op::Loop(id) = inst.op {
                self.breaks_of(id).try_for_each(|index| self.need(self.breaks[index].1))?;
            }
            next = self.behind.pop();
        }
        Ok(())
    }

    fn need(&mut self, value: Value) -> Built<()> {
        let was_live = core::mem::replace(&mut self.live[value], true);
        if value > self.at && !was_live { self.behind.push(value) } else { Ok(()) }
    }
}

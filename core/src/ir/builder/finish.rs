//! Drops dead instructions and regions, and writes the rest out in their final order.

use super::Builder;
use crate::error::{Error, Result};
use crate::ir::{Body, Effect, Op, Region, RegionId, RegionKind, Value};
use crate::storage::{BitSet, Full, List};

const NOWHERE: Value = Value::new(u32::MAX as usize);

impl Builder<'_> {
    /// Replaces the contents of `out`.
    pub fn finish(mut self, out: &mut Body<'_>) -> Result<()> {
        if !self.open.is_empty() {
            return Err(Error::malformed("a region is never closed"));
        }
        self.forward_operands();
        self.variables.misplaced.sort_unstable();
        let table = self.arena.slice(self.body.len(), NOWHERE)?;
        self.find_owners(table);
        let live = self.find_live(table)?;
        table.fill(NOWHERE);
        Ok(self.write_out(&live, table, out)?)
    }

    fn forward_operands(&mut self) {
        if !self.variables.misplaced.is_empty() {
            for index in 0..self.body.args.len() {
                self.body.args[index] = self.forwarded(self.body.args[index]);
            }
        }
    }

    /// The region that a marker belongs to, unless it was left without an end.
    fn closed_region(&self, id: RegionId) -> Option<Region> {
        Some(self.body.region(id)).filter(|region| region.end != region.head)
    }

    /// Finds the region head that must be kept if an instruction is.
    fn find_owners(&self, owners: &mut [Value]) {
        let mut innermost = NOWHERE;
        let mut just_closed = NOWHERE;
        for value in self.body.values() {
            owners[value] = innermost;
            match self.body.op(value) {
                Op::Const(_) => owners[value] = NOWHERE,
                Op::If(id) | Op::Block(id) | Op::Loop(id) if self.closed_region(id).is_some() => {
                    innermost = value
                }
                Op::End(_) => (just_closed, innermost) = (innermost, owners[innermost]),
                Op::Phi => owners[value] = just_closed,
                _ => {}
            }
        }
        for &(head, phi) in self.variables.misplaced.iter() {
            owners[phi] = head;
        }
    }

    fn find_live(&self, owners: &[Value]) -> core::result::Result<BitSet<'_>, Full> {
        let body = &self.body;
        let mut live = BitSet::new(self.arena, body.len())?;
        let mut pending = List::new(self.arena);
        // A region's breaks are needed exactly when it is.
        let mut breaks = List::new(self.arena);
        for value in body.values() {
            if let Op::Break { region, .. } = body.op(value) {
                breaks.push((region, value))?;
            }
        }
        breaks.sort_unstable();
        let breaks_of = |region: RegionId| {
            let rest = &breaks[breaks.partition_point(|&(other, _)| other < region)..];
            rest.iter().take_while(move |(other, _)| *other == region).map(|&(_, value)| value)
        };

        for root in body.values().rev() {
            let needed = match body.op(root) {
                Op::Halt => true,
                Op::Loop(id) => self.closed_region(id).is_some() && breaks_of(id).next().is_none(),
                op => op.effect() == Effect::Writes,
            };
            let mut next = (needed && live.insert(root.index())).then_some(root);
            while let Some(value) = next {
                let mut need = |value: Value| match value != NOWHERE && live.insert(value.index()) {
                    true => pending.push(value),
                    false => Ok(()),
                };
                need(owners[value])?;
                body.args(value).iter().try_for_each(|&arg| need(arg))?;
                if let Op::Block(id) | Op::Loop(id) = body.op(value) {
                    breaks_of(id).try_for_each(need)?;
                }
                next = pending.pop();
            }
        }
        for value in body.values() {
            if matches!(body.op(value), Op::Else(_) | Op::End(_) | Op::Unreachable)
                && (owners[value] == NOWHERE || live.contains(owners[value].index()))
            {
                live.insert(value.index());
            }
        }
        Ok(live)
    }

    fn write_out(
        &self,
        live: &BitSet,
        moved: &mut [Value],
        out: &mut Body<'_>,
    ) -> core::result::Result<(), Full> {
        let body = &self.body;
        let kept = body.values().filter(|value| live.contains(value.index()));
        let (insts, args) = kept
            .clone()
            .fold((0, 0), |(insts, args), value| (insts + 1, args + body.args(value).len()));
        // Lowering usually makes a body a little longer, and the room spares it a second home.
        out.insts.expect(insts + insts / 4);
        out.args.expect(args + args / 4);
        out.insts.clear();
        out.args.clear();
        out.regions.clear();

        let mut copy = |out: &mut Body<'_>, value: Value, op: Op| {
            let inst = body.inst(value);
            if moved[value] == NOWHERE {
                moved[value] = out.push(op, inst.ty, inst.precise, body.args(value))?;
            }
            Ok(moved[value])
        };
        for value in kept.clone().filter(|&value| body.constant(value).is_some()) {
            copy(out, value, body.op(value))?;
        }

        let renamed = self.arena.slice(body.regions.len(), RegionId::new(0))?;
        let mut loop_phis = self
            .variables
            .misplaced
            .iter()
            .filter(|(_, phi)| live.contains(phi.index()))
            .peekable();
        let mut innermost = None;
        for value in kept {
            let here = Value::new(out.len());
            let op = match body.op(value) {
                Op::If(id) | Op::Block(id) | Op::Loop(id) => {
                    let (new, kind) = (RegionId::new(out.regions.len()), body.region(id).kind);
                    let parent = innermost.replace(new);
                    out.regions.push(Region {
                        kind,
                        head: here,
                        middle: here,
                        end: here,
                        parent,
                    })?;
                    renamed[id] = new;
                    match kind {
                        RegionKind::If => Op::If(new),
                        RegionKind::Block => Op::Block(new),
                        RegionKind::Loop => Op::Loop(new),
                    }
                }
                Op::Else(id) => {
                    out.regions[renamed[id]].middle = here;
                    Op::Else(renamed[id])
                }
                Op::End(id) => {
                    let region = &mut out.regions[renamed[id]];
                    region.end = here;
                    if region.kind != RegionKind::If {
                        region.middle = here;
                    }
                    innermost = region.parent;
                    Op::End(renamed[id])
                }
                Op::Break { region, edge } => Op::Break { region: renamed[region], edge },
                op => op,
            };
            copy(out, value, op)?;
            while let Some(&(_, phi)) = loop_phis.next_if(|(head, _)| *head == value) {
                copy(out, phi, Op::Phi)?;
            }
        }
        for arg in out.args.iter_mut() {
            *arg = moved[*arg];
        }
        Ok(())
    }
}

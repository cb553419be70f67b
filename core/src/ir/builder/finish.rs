//! Drops dead instructions and regions, and writes the rest out in their final order.

use super::{Builder, Folding};
use crate::error::{Result, malformed};
use crate::ir::{Body, Effect, Op, Region, RegionId, RegionKind, Value};
use crate::storage::{Full, List, compact_sort};

const NOWHERE: Value = Value::new(u32::MAX as usize);

/// Each break, after its region.
type Breaks<'f> = List<'f, (RegionId, Value)>;

/// A walk from the end to the start that marks what is needed.
struct Sweep<'a, 'f> {
    live: &'f mut [bool],
    count: usize,
    /// Where the walk is.
    at: Value,
    /// What was found to be needed after the walk had passed it.
    behind: List<'f, Value>,
    breaks: &'a [(RegionId, Value)],
}

impl<'a> Sweep<'a, '_> {
    #[inline]
    fn need(&mut self, value: Value) -> core::result::Result<(), Full> {
        let was_live = core::mem::replace(&mut self.live[value], true);
        if value > self.at && !was_live { self.behind.push(value) } else { Ok(()) }
    }

    fn breaks_of(&self, region: RegionId) -> impl Iterator<Item = Value> + use<'a> {
        let rest = &self.breaks[self.breaks.partition_point(|&(other, _)| other < region)..];
        rest.iter().take_while(move |(other, _)| *other == region).map(|&(_, value)| value)
    }

    #[inline]
    fn visit(&mut self, body: &Body, value: Value, owner: Value) -> core::result::Result<(), Full> {
        self.count += 1;
        if owner != NOWHERE {
            self.need(owner)?;
        }
        body.args(value).iter().try_for_each(|&arg| self.need(arg))?;
        // A region's breaks are needed exactly when it is.
        if let Op::Block(id) | Op::Loop(id) = body.inst(value).op {
            self.breaks_of(id).try_for_each(|exit| self.need(exit))?;
        }
        Ok(())
    }
}

impl<'f> Builder<'f> {
    /// Replaces the contents of `out`.
    pub fn finish(mut self, out: &mut Body<'_>) -> Result<()> {
        if !self.open.is_empty() {
            return Err(malformed!("a region is never closed"));
        }
        out.is_simplified = !self.forward_operands() && self.folding != Folding::Off;
        compact_sort(&mut self.variables.misplaced);
        let table = self.arena.slice(self.body.len(), NOWHERE)?;
        let breaks = self.find_owners(table)?;
        let Sweep { live, count, .. } = self.find_live(table, &breaks)?;
        // Lowering usually makes a body a little longer, and the room spares it a second home.
        out.expect(count + count / 4 + 3 * self.body.regions.len());
        out.far_args.expect(self.body.far_args.len());
        out.insts.clear();
        out.far_args.clear();
        out.regions.clear();
        Ok(self.write_out(live, table, out)?)
    }

    /// Returns whether any operand has changed.
    fn forward_operands(&mut self) -> bool {
        let Some(&(_, first_phi)) = self.variables.misplaced.first() else { return false };
        let mut has_changed = false;
        for value in Value::range(first_phi..Value::new(self.body.len())) {
            for index in 0..self.body.args(value).len() {
                let arg = self.body.args(value)[index];
                if matches!(self.body.inst(arg).op, Op::Phi) {
                    let forwarded = self.forwarded(arg);
                    self.body.args_mut(value)[index] = forwarded;
                    has_changed |= forwarded != arg;
                }
            }
        }
        has_changed
    }

    /// Whether a region was given an end. One that nothing breaks from is not.
    fn is_closed(&self, id: RegionId) -> bool {
        self.body.region(id).end != self.body.region(id).head
    }

    /// Finds the region head that must be kept if an instruction is.
    fn find_owners(&self, owners: &mut [Value]) -> core::result::Result<Breaks<'f>, Full> {
        let mut breaks = List::new(self.arena);
        let Some(first) = self.body.regions.first() else { return Ok(breaks) };
        let mut innermost = NOWHERE;
        let mut just_closed = NOWHERE;
        for value in Value::range(first.head..Value::new(self.body.len())) {
            owners[value] = innermost;
            match self.body.inst(value).op {
                Op::Const(_) => owners[value] = NOWHERE,
                Op::If(id) | Op::Block(id) | Op::Loop(id) if self.is_closed(id) => {
                    innermost = value
                }
                Op::End(_) => (just_closed, innermost) = (innermost, owners[innermost]),
                Op::Phi => owners[value] = just_closed,
                Op::Break { region, .. } => breaks.push((region, value))?,
                _ => {}
            }
        }
        for &(head, phi) in self.variables.misplaced.iter() {
            owners[phi] = head;
        }
        compact_sort(&mut breaks);
        Ok(breaks)
    }

    /// Leaves out the markers that follow a region's head.
    fn find_live<'a>(
        &self,
        owners: &[Value],
        breaks: &'a [(RegionId, Value)],
    ) -> core::result::Result<Sweep<'a, 'f>, Full> {
        let body = &self.body;
        let (live, behind) = (self.arena.slice(body.len(), false)?, List::new(self.arena));
        let mut sweep = Sweep { live, count: 0, at: NOWHERE, behind, breaks };
        for value in body.values().rev() {
            let is_root = || match body.op(value) {
                Op::Halt => true,
                Op::Loop(id) => self.is_closed(id) && sweep.breaks_of(id).next().is_none(),
                op => op.effect() == Effect::Writes,
            };
            if !sweep.live[value] && !is_root() {
                continue;
            }
            (sweep.live[value], sweep.at) = (true, value);
            let mut next = Some(value);
            while let Some(value) = next {
                sweep.visit(body, value, owners[value])?;
                next = sweep.behind.pop();
            }
        }
        Ok(sweep)
    }

    /// Each entry of `table` is an instruction's owner until it is written, and then its new name.
    fn write_out(
        &self,
        live: &mut [bool],
        table: &mut [Value],
        out: &mut Body<'_>,
    ) -> core::result::Result<(), Full> {
        let body = &self.body;
        for constant in self.constants.values() {
            if core::mem::take(&mut live[constant]) {
                table[constant] = out.push(body.op(constant), body.ty(constant), false, &[])?;
            }
        }
        let renamed = self.arena.slice(body.regions.len(), RegionId::new(0))?;
        let (mut loop_phis, mut innermost) = (&self.variables.misplaced[..], None);
        for value in body.values() {
            let inst = body.inst(value);
            let is_kept = live[value]
                || matches!(inst.op, Op::Else(_) | Op::End(_) | Op::Unreachable)
                    && (table[value] == NOWHERE || live[table[value]]);
            if !is_kept {
                continue;
            }
            let here = out.push_renamed(body, value, table)?;
            table[value] = here;
            out.insts[here].op = match inst.op {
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
                    loop_phis = &loop_phis[loop_phis.partition_point(|&(head, _)| head < value)..];
                    for &(_, phi) in loop_phis.iter().take_while(|(head, _)| *head == value) {
                        if core::mem::take(&mut live[phi]) {
                            // The value from the loop's end gets its name when that is reached.
                            let &[entry, again] = body.args(phi) else { continue };
                            table[phi] =
                                out.push(Op::Phi, body.ty(phi), false, &[table[entry], again])?;
                        }
                    }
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
                    let Region { head, parent, .. } = *region;
                    innermost = parent;
                    for phi in Value::range(out.phis(head)) {
                        let again = &mut out.args_mut(phi)[1];
                        *again = table[*again];
                    }
                    Op::End(renamed[id])
                }
                Op::Break { region, edge } => Op::Break { region: renamed[region], edge },
                _ => continue,
            };
        }
        Ok(())
    }
}

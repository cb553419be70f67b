//! Drops dead instructions and regions, and puts the rest in their final order.
//!
//! That happens in place. Constants move to the start, and a loop's phis up to its head, so the array is first
//! shifted by their number. Then no instruction is written to a place that has yet to be read.

use super::sweep::{NOWHERE, Sweep};
use super::{Builder, Folding};
use crate::error::{Result, malformed};
use crate::ir::{Body, Built, Effect, Inst, Op, Region, RegionId, RegionKind, Value};
use crate::storage::compact_sort;

struct Compaction<'a> {
    /// The finished instructions start it, and the builder's lie `shift` places up.
    insts: &'a mut [Inst],
    shift: usize,
    count: usize,
    far_args: &'a mut [Value],
    far_count: usize,
    regions: &'a mut [Region],
    region_count: usize,
    innermost: Option<RegionId>,
    live: &'a mut [bool],
    /// Each entry is an instruction's owner until it is written, and then its new name.
    table: &'a mut [Value],
    region_names: &'a mut [RegionId],
    /// Those of the loops that have not been reached, each after its loop's head.
    loop_phis: &'a [(Value, Value)],
}

impl Builder<'_> {
    /// Replaces the contents of `out`.
    pub fn finish(mut self, out: &mut Body<'_>) -> Result<()> {
        if !self.open.is_empty() {
            return Err(malformed!("a region is never closed"));
        }
        out.is_simplified = !self.forward_operands() && self.folding != Folding::Off;
        out.families = self.body.families;
        Ok(self.compact(out)?)
    }

    /// Returns whether any operand has changed.
    fn forward_operands(&mut self) -> bool {
        let mut phis = self.variables.misplaced.iter().map(|&(_, phi)| phi);
        let Some(first) = phis.clone().next() else { return false };
        if phis.all(|phi| !self.body.inst(phi).is_phi_of_one_value()) {
            return false;
        }
        let mut has_changed = false;
        for value in Value::range(first..Value::new(self.body.len())) {
            let may_forward = |&arg: &Value| self.body.inst(arg).is_phi_of_one_value();
            if self.body.inst(value).padded_args().is_some_and(|args| !args.iter().any(may_forward))
            {
                continue;
            }
            for index in 0..self.body.args(value).len() {
                let arg = self.body.args(value)[index];
                let forwarded = self.forwarded(arg);
                if forwarded != arg {
                    self.body.set_arg(value, index, forwarded);
                    has_changed = true;
                }
            }
        }
        has_changed
    }

    fn compact(&mut self, out: &mut Body<'_>) -> Built<()> {
        let (body, arena) = (&mut self.body, self.arena);
        let loop_phis = &mut *self.variables.misplaced;
        compact_sort(loop_phis);
        let table = self.numbering.give_up_list();
        table.clear();
        table.resize(body.len(), NOWHERE)?;
        let Sweep { live, constants, .. } = Sweep::run(body, loop_phis, table, arena)?;

        let shift = constants + loop_phis.iter().filter(|&&(_, phi)| live[phi]).count();
        body.insts.shift(shift)?;
        let mut compaction = Compaction {
            insts: &mut body.insts,
            shift,
            count: constants,
            far_args: &mut body.far_args,
            far_count: 0,
            region_names: arena.slice(body.regions.len(), RegionId::new(0))?,
            regions: &mut body.regions,
            region_count: 0,
            innermost: None,
            live,
            table,
            loop_phis,
        };
        compaction.write_all();
        let Compaction { count: written, far_count, region_count, .. } = compaction;
        body.insts.truncate(written);
        body.far_args.truncate(far_count);
        body.regions.truncate(region_count);

        // Lowering usually makes a body a little longer, and the room spares it a second home.
        out.insts.expect(written + written / 8 + 2 * region_count);
        out.insts.replace_with(&mut body.insts)?;
        out.far_args.replace_with(&mut body.far_args)?;
        out.regions.replace_with(&mut body.regions)
    }
}

impl Compaction<'_> {
    fn old(&self, value: Value) -> Inst {
        self.insts[self.shift + value.index()]
    }

    fn write_all(&mut self) {
        let (mut next, mut constants) = (0, 0);
        while let Some(value) = self.write_plain(next, &mut constants) {
            match self.old(value).effect {
                Effect::Control => self.write_control(value),
                _ => _ = self.write_renamed(value),
            }
            next = value.index() + 1;
        }
    }

    /// Goes on to the next marker, or live instruction with far operands.
    fn write_plain(&mut self, first: usize, constants: &mut usize) -> Option<Value> {
        let (insts, shift, mut count) = (&mut *self.insts, self.shift, self.count);
        let (live, mut stop) = (&*self.live, None);
        let table = &mut self.table[..live.len()];
        for index in first..live.len() {
            let inst = &insts[shift + index];
            let is_marker = inst.effect == Effect::Control && !matches!(inst.op, Op::Phi);
            if is_marker || live[index] && inst.near_args().is_none() {
                stop = Some(Value::new(index));
                break;
            } else if live[index] {
                let next = if inst.is_constant() { &mut *constants } else { &mut count };
                let place = core::mem::replace(next, *next + 1);
                insts[place] = insts[shift + index];
                insts[place].rename(|arg| table[arg]);
                table[index] = Value::new(place);
            }
        }
        self.count = count;
        stop
    }

    fn write_renamed(&mut self, value: Value) -> Value {
        let place = self.write(value);
        let inst = &mut self.insts[place];
        inst.rename(|arg| self.table[arg]);
        if inst.near_args().is_none() {
            let first = self.far_count;
            for index in inst.far_args() {
                self.far_args[self.far_count] = self.table[self.far_args[index]];
                self.far_count += 1;
            }
            inst.set_far_args(first..self.far_count);
        }
        place
    }

    fn write(&mut self, value: Value) -> Value {
        self.insts[self.count] = self.old(value);
        self.table[value] = Value::new(self.count);
        self.count += 1;
        self.table[value]
    }

    #[inline(never)]
    fn write_control(&mut self, value: Value) {
        let (op, owner) = (self.old(value).op, self.table[value]);
        let is_kept = self.live[value]
            || matches!(op, Op::Else(_) | Op::End(_) | Op::Unreachable)
                && (owner == NOWHERE || self.live[owner]);
        if !is_kept {
            return;
        }
        let here = self.write_renamed(value);
        self.insts[here].op = match op {
            Op::If(id) | Op::Block(id) | Op::Loop(id) => self.open(id, here),
            Op::Else(id) => {
                self.regions[self.region_names[id]].middle = here;
                Op::Else(self.region_names[id])
            }
            Op::End(id) => {
                self.close(self.region_names[id], here);
                Op::End(self.region_names[id])
            }
            Op::Break { region, edge } => Op::Break { region: self.region_names[region], edge },
            op => op,
        };
        while let [(head, phi), later @ ..] = self.loop_phis
            && *head <= value
        {
            self.loop_phis = later;
            if core::mem::take(&mut self.live[*phi]) {
                // The value from the loop's end gets its name when that is reached.
                let place = self.write(*phi);
                let entry = &mut self.insts[place].slots[0];
                *entry = self.table[*entry];
            }
        }
    }

    fn open(&mut self, id: RegionId, head: Value) -> Op {
        let (new, kind) = (RegionId::new(self.region_count), self.regions[id].kind);
        let parent = self.innermost.replace(new);
        self.regions[new] = Region { kind, head, middle: head, end: head, parent };
        self.region_count += 1;
        self.region_names[id] = new;
        match kind {
            RegionKind::If => Op::If(new),
            RegionKind::Block => Op::Block(new),
            RegionKind::Loop => Op::Loop(new),
        }
    }

    fn close(&mut self, id: RegionId, end: Value) {
        let region = &mut self.regions[id];
        region.end = end;
        if region.kind != RegionKind::If {
            region.middle = end;
        }
        self.innermost = region.parent;
        let inside = self.insts[region.head.next().index()..end.index()].iter_mut();
        for phi in inside.take_while(|inst| matches!(inst.op, Op::Phi)) {
            let again = self.table[phi.slots[1]];
            phi.slots[1..].fill(again);
        }
    }
}

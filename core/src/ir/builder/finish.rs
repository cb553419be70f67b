//! Drops dead instructions and regions, and puts the rest in their final order.
//!
//! That happens in place. Constants move to the start, and a loop's phis up to its head, so the array is first
//! shifted by their number. Then no instruction is written to a place that has yet to be read.

use core::cell::Cell;

use super::sweep::{NOWHERE, Sweep};
use super::{Builder, Folding};
use crate::error::{Result, malformed};
use crate::ir::{Body, Built, Effect, Inst, Op, Region, RegionId, RegionKind, Value};
use crate::storage::compact_sort;

struct Compaction<'a> {
    /// The builder's instructions, and the start of the same array for the finished ones.
    old: &'a [Cell<Inst>],
    new: &'a [Cell<Inst>],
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
        let Some(&(_, first_phi)) = self.variables.misplaced.first() else { return false };
        let mut has_changed = false;
        for value in Value::range(first_phi..Value::new(self.body.len())) {
            let is_phi = |&arg: &Value| matches!(self.body.op(arg), Op::Phi);
            let args = self.body.args(value);
            let Some(first) = args.iter().position(is_phi) else { continue };
            for index in first..args.len() {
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

    fn compact(self, out: &mut Body<'_>) -> Built<()> {
        let Self { mut body, arena, numbering, variables, .. } = self;
        let mut loop_phis = variables.misplaced;
        compact_sort(&mut loop_phis);
        let mut table = numbering.into_list();
        table.clear();
        table.resize(body.len(), NOWHERE)?;
        let Sweep { live, constants, .. } = Sweep::run(&body, &loop_phis, &mut table, arena)?;

        let shift = constants + loop_phis.iter().filter(|&&(_, phi)| live[phi]).count();
        body.insts.shift(shift)?;
        let new = Cell::from_mut(&mut body.insts[..]).as_slice_of_cells();
        let mut compaction = Compaction {
            old: &new[shift..],
            new,
            count: constants,
            far_args: &mut body.far_args,
            far_count: 0,
            region_names: arena.slice(body.regions.len(), RegionId::new(0))?,
            regions: &mut body.regions,
            region_count: 0,
            innermost: None,
            live,
            table: &mut table,
            loop_phis: &loop_phis,
        };
        compaction.write_all();
        let Compaction { count: written, far_count, region_count, .. } = compaction;
        body.insts.truncate(written);
        body.far_args.truncate(far_count);
        body.regions.truncate(region_count);

        // Lowering usually makes a body a little longer, and the room spares it a second home.
        out.insts.expect(written + written / 8 + 2 * region_count);
        out.insts.replace_with(body.insts)?;
        out.far_args.replace_with(body.far_args)?;
        out.regions.replace_with(body.regions)
    }
}

impl Compaction<'_> {
    fn write_all(&mut self) {
        let mut constants = 0;
        for (index, old) in self.old.iter().enumerate() {
            let (value, mut inst) = (Value::new(index), old.get());
            if inst.effect == Effect::Control {
                self.write_control(value, inst);
            } else if !self.live[value] {
                continue;
            } else if inst.is_constant() {
                self.new[constants].set(inst);
                self.table[value] = Value::new(constants);
                constants += 1;
            } else {
                self.rename(&mut inst);
                self.write(value, inst);
            }
        }
    }

    #[inline(always)]
    fn rename(&mut self, inst: &mut Inst) {
        if inst.fills_slots() {
            let [a, b, c] = inst.slots;
            inst.slots = [self.table[a], self.table[b], self.table[c]];
        } else if inst.near_args().is_none() {
            self.rename_far(inst);
        }
    }

    #[cold]
    fn rename_far(&mut self, inst: &mut Inst) {
        let first = self.far_count;
        for index in inst.far_args() {
            self.far_args[self.far_count] = self.table[self.far_args[index]];
            self.far_count += 1;
        }
        inst.set_far_args(first..self.far_count);
    }

    #[inline(always)]
    fn write(&mut self, value: Value, inst: Inst) {
        self.new[self.count].set(inst);
        self.table[value] = Value::new(self.count);
        self.count += 1;
    }

    #[inline(never)]
    fn write_control(&mut self, value: Value, mut inst: Inst) {
        let owner = self.table[value];
        let is_kept = self.live[value]
            || matches!(inst.op, Op::Else(_) | Op::End(_) | Op::Unreachable)
                && (owner == NOWHERE || self.live[owner]);
        if !is_kept {
            return;
        }
        let here = Value::new(self.count);
        self.rename(&mut inst);
        inst.op = match inst.op {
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
        self.write(value, inst);
        while let [(head, phi), later @ ..] = self.loop_phis
            && *head <= value
        {
            self.loop_phis = later;
            if core::mem::take(&mut self.live[*phi]) {
                // The value from the loop's end gets its name when that is reached.
                let mut inst = self.old[*phi].get();
                inst.slots[0] = self.table[inst.slots[0]];
                self.write(*phi, inst);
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
        for place in &self.new[region.head.next().index()..end.index()] {
            let mut phi = place.get();
            if !matches!(phi.op, Op::Phi) {
                break;
            }
            let again = self.table[phi.slots[1]];
            phi.slots[1..].fill(again);
            place.set(phi);
        }
    }
}

//! The main loop, and control flow. Lanes that part meet again at the end of the region.

use alloc::vec::Vec;

use super::Run;
use super::lanes::{RegionLanes, each};
use crate::ir::{Edge, Op, RegionId, RegionKind, Type, Value};
use crate::reference::world::{Cause, Site, Trap};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    Barrier,
    Finished,
}

impl Run<'_, '_, '_> {
    pub fn run(&mut self) -> Result<Stop, Trap> {
        while self.lanes.next.index() < self.body.len() && self.lanes.alive != 0 {
            let value = self.lanes.next;
            let op = self.body.op(value);
            self.lanes.next = value.next();
            let active = self.lanes.active;
            self.step(value, op).map_err(|cause| cause.at(Site::Value(value.index() as u32)))?;
            if active != 0 && !matches!(op, Op::Else(_) | Op::End(_)) {
                let has_result = self.body.ty(value) != Type::Void;
                let lane = active.trailing_zeros() as usize;
                self.interpreter.witnesses[value] =
                    Some(if has_result { self.lanes.get(value, lane) } else { 0 });
            }
            if op == Op::Barrier && self.lanes.active != 0 {
                return Ok(Stop::Barrier);
            }
        }
        Ok(Stop::Finished)
    }

    #[inline]
    fn step(&mut self, value: Value, op: Op) -> Result<(), Cause> {
        let (active, args) = (self.lanes.active, self.body.args(value));
        match op {
            Op::Const | Op::Phi => return Ok(()),
            Op::Else(id) => return self.begin_else(id),
            Op::End(id) => return self.end(id),
            _ if active == 0 => return self.skip(op),
            _ => {}
        }
        self.lanes.steps += 1;
        self.interpreter.work += u64::from(active.count_ones());
        match op {
            Op::If(id) => self.begin_if(id, args[0]),
            Op::Block(id) | Op::Loop(id) => {
                self.lanes.regions[id] = RegionLanes::default();
                if let Op::Loop(_) = op {
                    self.copy_phis(value, Edge::FIRST);
                }
                Ok(())
            }
            Op::Break { region, edge } => self.arrive(region, Edge::Numbered(edge.into())),
            Op::Halt => self.halt(),
            Op::Barrier => self.forbid(
                if active == self.lanes.alive { 0 } else { active },
                "a barrier in divergent flow",
            ),
            Op::Fence(_) => Ok(()),
            Op::HandleBits => {
                Err(Cause::Unsupported("the handle of a bound texture or image".into()))
            }
            Op::Demote => self.demote(args[0]),
            Op::Load { .. } | Op::Store { .. } | Op::Atomic { .. } | Op::BufferSize => {
                self.access_memory(value, op, args)
            }
            Op::Texture(texture) => self.texture(value, texture, args),
            Op::Image { op, shape, .. } => self.image(value, op, shape, args),
            Op::System(_)
            | Op::Input(_)
            | Op::Interpolate { .. }
            | Op::SamplePosition(_)
            | Op::ReadOutput(_) => self.read_stage(value, op, args),
            Op::Output(attribute) => self.output(value, attribute, args[0]),
            Op::Emit(_) | Op::EndPrimitive(_) => self.emit(op),
            Op::Derivative(..) | Op::Vote(_) | Op::Ballot | Op::Shuffle => {
                self.cross_lanes(value, op, args)
            }
            _ => self.compute(value, op, args),
        }
    }

    /// With no lane active, whole regions are passed over.
    fn skip(&mut self, op: Op) -> Result<(), Cause> {
        if let Op::If(id) | Op::Block(id) | Op::Loop(id) = op {
            self.lanes.next = self.body.region(id).end.next();
        }
        Ok(())
    }

    fn begin_if(&mut self, id: RegionId, condition: Value) -> Result<(), Cause> {
        self.forbid(self.lanes.doubtful(&[condition]), "a branch on an undefined value")?;
        let taken = self.lanes.mask_of(condition);
        self.lanes.regions[id] = RegionLanes { pending: self.lanes.active & !taken, arrived: 0 };
        self.lanes.active = taken;
        if taken == 0 {
            self.lanes.next = self.body.region(id).middle;
        }
        Ok(())
    }

    fn begin_else(&mut self, id: RegionId) -> Result<(), Cause> {
        self.arrive(id, Edge::FIRST)?;
        self.lanes.active = self.lanes.regions[id].pending & self.lanes.alive;
        if self.lanes.active == 0 {
            self.lanes.next = self.body.region(id).end;
        }
        Ok(())
    }

    fn end(&mut self, id: RegionId) -> Result<(), Cause> {
        let region = self.body.region(id);
        if region.kind == RegionKind::Loop && self.lanes.active != 0 {
            self.lanes.steps += 1;
            if self.lanes.steps > self.device.step_limit {
                return Err(Cause::Runaway);
            }
            self.copy_phis(region.head, Edge::Last);
            self.lanes.next = region.head.next();
            return Ok(());
        }
        self.arrive(id, Edge::Last)?;
        self.lanes.active = self.lanes.regions[id].arrived & self.lanes.alive;
        if self.lanes.active == 0 {
            self.lanes.next = match region.parent.map(|parent| self.body.region(parent)) {
                Some(parent) if region.end < parent.middle => parent.middle,
                Some(parent) => parent.end,
                None => Value::new(self.body.len()),
            };
        }
        Ok(())
    }

    /// Sends the active lanes to wait at a region's end.
    fn arrive(&mut self, id: RegionId, edge: Edge) -> Result<(), Cause> {
        if self.lanes.active != 0 {
            self.copy_phis(self.body.region(id).end, edge);
            self.lanes.regions[id].arrived |= core::mem::take(&mut self.lanes.active);
        }
        Ok(())
    }

    /// All operands are read before any phi is written, as a loop's phis may name each other.
    fn copy_phis(&mut self, marker: Value, edge: Edge) {
        let (body, lanes) = (self.body, &mut *self.lanes);
        let phis = Value::range(body.phis(marker));
        let sources = phis.clone().map(|phi| edge.pick(body.args(phi)));
        let mut bits = Vec::new();
        let mut copies = Vec::new();
        for (phi, source) in phis.zip(sources) {
            let shared = lanes.active == lanes.alive && lanes.can_share(phi, &[source]);
            bits.extend(
                each(if shared { 1 } else { lanes.active }).map(|at| lanes.get(source, at)),
            );
            copies.push((phi, shared, lanes.doubt(source)));
        }
        let mut bits = bits.into_iter();
        for (phi, shared, doubt) in copies {
            lanes.set_doubt(phi, doubt);
            if shared {
                lanes.set_shared(phi, bits.next().unwrap_or_default());
            } else {
                each(lanes.active).zip(&mut bits).for_each(|(at, bits)| lanes.set(phi, at, bits));
            }
        }
    }
}

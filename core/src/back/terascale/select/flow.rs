//! Regions, and the moves that give phis their values.

use super::Selector;
use crate::back::terascale::machine::{Arg, Helpers, Marker, Order, Purpose, Work};
use crate::error::Result;
use crate::ir::{Edge, Op, Region, RegionKind, Type, Value};

impl Selector<'_, '_> {
    pub(super) fn control_flow(&mut self, value: Value, op: Op) -> Result<()> {
        match op {
            Op::If(id) => {
                let region = self.body.region(id);
                self.declare_phis(region.end)?;
                if let Some(edge) = self.empty_arm(&region) {
                    self.move_along(region.end, edge, |arg| arg.var().is_none())?;
                }
                self.branch(self.body.args(value)[0])?;
                self.depth += 1;
                self.marker(Marker::If, value)
            }
            Op::Else(id) => {
                self.leave_arm(&self.body.region(id), value, Edge::FIRST)?;
                self.marker(Marker::Else, value)
            }
            Op::Block(id) => {
                self.declare_phis(self.body.region(id).end)?;
                self.depth += 1;
                self.marker(Marker::Block, value)
            }
            Op::Loop(id) => {
                self.declare_phis(self.body.region(id).end)?;
                self.declare_phis(value)?;
                let trips = self.trip_count(&self.body.region(id))?;
                self.move_along(value, Edge::FIRST, |_| true)?;
                self.depth += 1;
                let helpers = self.helper_loops.as_ref().map(|loops| loops.in_loop(value));
                self.marker(Marker::Loop(helpers.unwrap_or(Helpers::Stay)), value)?;
                self.join(value)?;
                trips.map_or(Ok(()), |trips| self.limit_trips(trips, value))
            }
            Op::Break { region, edge } => {
                self.leave(self.body.region(region).end, Edge::Numbered(edge.into()), value)
            }
            Op::End(id) => self.end(&self.body.region(id)),
            _ => Ok(()),
        }
    }

    fn end(&mut self, region: &Region) -> Result<()> {
        match region.kind {
            RegionKind::If => self.leave_arm(region, region.end, Edge::Last)?,
            _ if !self.body.falls_into(region.end) => {}
            RegionKind::Block => self.leave(region.end, Edge::Last, region.end)?,
            RegionKind::Loop => self.repeat(region.head)?,
        }
        self.depth -= 1;
        let is_if = region.kind == RegionKind::If;
        self.marker(if is_if { Marker::EndIf } else { Marker::EndLoop }, region.end)?;
        self.join(region.end)
    }

    fn leave(&mut self, end: Value, edge: Edge, here: Value) -> Result<()> {
        self.move_along(end, edge, |_| true)?;
        self.marker(Marker::Break, here)
    }

    /// An arm with no instructions gives its constants to the phis before the branch, and so stays empty.
    fn empty_arm(&self, region: &Region) -> Option<Edge> {
        match () {
            () if region.middle.next() == region.end => Some(Edge::Last),
            () if region.head.next() == region.middle => Some(Edge::FIRST),
            () => None,
        }
    }

    fn leave_arm(&mut self, region: &Region, marker: Value, edge: Edge) -> Result<()> {
        if !self.body.falls_into(marker) {
            return Ok(());
        }
        let has_given_constants = self.empty_arm(region) == Some(edge);
        self.move_along(region.end, edge, |arg| !has_given_constants || arg.var().is_some())
    }

    pub(super) fn marker(&mut self, marker: Marker, here: Value) -> Result<()> {
        self.block_start = here;
        self.recent.clear();
        self.arrays.forget_run();
        Ok(self.function.push_marker(marker)?)
    }

    fn declare_phis(&mut self, marker: Value) -> Result<()> {
        for phi in Value::range(self.body.phis(marker)) {
            self.lows[phi] = self.function.var(None)?.into();
            if self.body.ty(phi) == Type::B64 {
                self.highs[phi] = self.function.var(None)?.into();
            }
        }
        Ok(())
    }

    /// Lists each word of the phis after a marker, and after it the word that it takes along an edge.
    fn stage(&mut self, marker: Value, edge: Edge) -> Result<()> {
        self.staged.clear();
        for phi in Value::range(self.body.phis(marker)) {
            let operand = edge.pick(self.body.args(phi));
            self.staged.extend_from_slice(&[self.lows[phi], self.lows[operand]])?;
            if self.body.ty(phi) == Type::B64 {
                self.staged.extend_from_slice(&[self.highs[phi], self.highs[operand]])?;
            }
        }
        Ok(())
    }

    fn move_staged(&mut self, wanted: impl Fn(Arg) -> bool) -> Result<()> {
        for &[phi, operand] in self.staged.as_chunks().0 {
            if let Some(var) = phi.var().filter(|_| wanted(operand) && operand != phi) {
                self.function.push_move(Purpose::Edge, var, operand)?;
            }
        }
        Ok(())
    }

    fn move_along(
        &mut self,
        marker: Value,
        edge: Edge,
        wanted: impl Fn(Arg) -> bool,
    ) -> Result<()> {
        self.stage(marker, edge)?;
        self.move_staged(wanted)
    }

    /// A loop's phis all change at once, so one that reads an earlier one needs a copy of the old value.
    fn repeat(&mut self, head: Value) -> Result<()> {
        self.stage(head, Edge::Last)?;
        for pair in (0..self.staged.len()).step_by(2) {
            let (first, phi, operand) = (self.staged[0], self.staged[pair], self.staged[pair + 1]);
            if operand.var().is_some() && (first.number..phi.number).contains(&operand.number) {
                let copy = self.function.var(None)?;
                self.function.push_move(Purpose::Plain, copy, operand)?;
                self.staged[pair + 1] = copy.into();
            }
        }
        self.move_staged(|_| true)
    }

    fn join(&mut self, marker: Value) -> Result<()> {
        for phi in Value::range(self.body.phis(marker)) {
            self.function.push(Work::Join, Order::Free, &[self.lows[phi]], &[])?;
            if self.body.ty(phi) == Type::B64 {
                self.function.push(Work::Join, Order::Free, &[self.highs[phi]], &[])?;
            }
        }
        Ok(())
    }
}

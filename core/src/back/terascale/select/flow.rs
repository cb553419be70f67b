//! Regions, and the moves that give phis their values.

use super::Selector;
use crate::back::terascale::machine::{Arg, Function, Helpers, Marker, Purpose, Var};
use crate::error::Result;
use crate::ir::{Edge, Op, Region, RegionKind, Type, Value};

/// Which of the phis' operands to move.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Operands {
    All,
    Constants,
    Variables,
}

impl Selector<'_, '_> {
    pub(super) fn control_flow(&mut self, value: Value, op: Op) -> Result<()> {
        match op {
            Op::If(id) => {
                let region = self.body.region(id);
                self.declare_phis(region.end);
                if let Some(edge) = self.empty_arm(&region) {
                    self.move_along(region.end, edge, Operands::Constants);
                }
                self.branch(self.body.args(value)[0]);
                self.depth += 1;
                self.marker(Marker::If, value);
            }
            Op::Else(id) => {
                self.leave_arm(&self.body.region(id), value, Edge::FIRST);
                self.marker(Marker::Else, value);
            }
            Op::Block(id) => {
                self.declare_phis(self.body.region(id).end);
                self.depth += 1;
                self.marker(Marker::Block, value);
            }
            Op::Loop(id) => {
                self.declare_phis(self.body.region(id).end);
                self.declare_phis(value);
                let trips = self.trip_count(&self.body.region(id));
                self.move_along(value, Edge::FIRST, Operands::All);
                self.depth += 1;
                let helpers = self
                    .helper_loops
                    .as_ref()
                    .filter(|_| self.chip.is_late())
                    .map(|loops| loops.in_loop(value));
                self.marker(Marker::Loop(helpers.unwrap_or(Helpers::Stay)), value);
                self.join(value);
                if let Some(trips) = trips {
                    self.limit_trips(trips, value)?;
                }
            }
            Op::Break { region, edge } => {
                self.leave(self.body.region(region).end, Edge::Numbered(edge.into()), value);
            }
            Op::End(id) => self.end(&self.body.region(id)),
            _ => {}
        }
        Ok(())
    }

    fn end(&mut self, region: &Region) {
        match region.kind {
            RegionKind::If => self.leave_arm(region, region.end, Edge::Last),
            _ if !self.body.falls_into(region.end) => {}
            RegionKind::Block => self.leave(region.end, Edge::Last, region.end),
            RegionKind::Loop => self.repeat(region.head),
        }
        self.depth -= 1;
        let is_if = region.kind == RegionKind::If;
        self.marker(if is_if { Marker::EndIf } else { Marker::EndLoop }, region.end);
        self.join(region.end)
    }

    fn leave(&mut self, end: Value, edge: Edge, here: Value) {
        self.move_along(end, edge, Operands::All);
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

    fn leave_arm(&mut self, region: &Region, marker: Value, edge: Edge) {
        if !self.body.falls_into(marker) {
            return;
        }
        let has_given_constants = self.empty_arm(region) == Some(edge);
        let wanted = if has_given_constants { Operands::Variables } else { Operands::All };
        self.move_along(region.end, edge, wanted);
    }

    pub(super) fn marker(&mut self, marker: Marker, here: Value) {
        self.block_start = here;
        self.recent_count = 0;
        self.arrays.forget_run();
        self.function.push_marker(marker)
    }

    fn declare_phis(&mut self, marker: Value) {
        for phi in Value::range(self.body.phis(marker)) {
            self.lows[phi] = self.function.var(None).into();
            if self.body.ty(phi) == Type::B64 {
                self.highs[phi] = self.function.var(None).into();
            }
        }
    }

    /// Visits each word of the phis after a marker, with the word that it takes along an edge.
    #[inline]
    fn each_word(
        &mut self,
        marker: Value,
        edge: Edge,
        mut visit: impl FnMut(&mut Function, Var, Arg),
    ) {
        for phi in Value::range(self.body.phis(marker)) {
            let operand = edge.pick(self.body.args(phi));
            let words = if self.body.ty(phi) == Type::B64 { 2 } else { 1 };
            for table in [&self.lows, &self.highs].into_iter().take(words) {
                if let Some(var) = table[phi].var() {
                    visit(&mut self.function, var, table[operand]);
                }
            }
        }
    }

    fn move_along(&mut self, marker: Value, edge: Edge, wanted: Operands) {
        self.each_word(marker, edge, |function, phi, operand| {
            let kind =
                if operand.var().is_some() { Operands::Variables } else { Operands::Constants };
            if (wanted == Operands::All || wanted == kind) && operand != phi.into() {
                function.push_move(Purpose::Edge, phi, operand);
            }
        });
    }

    /// A loop's phis all change at once, so one that reads an earlier one needs a copy of the old value.
    /// The first round makes the copies, and the second the moves.
    fn repeat(&mut self, head: Value) {
        let (mut first, mut next_copy) = (None, self.function.vars.len());
        for is_copying in [true, false] {
            self.each_word(head, Edge::Last, |function, phi, mut operand| {
                let earlier = *first.get_or_insert(phi)..phi;
                if operand.var().is_some_and(|var| earlier.contains(&var)) {
                    if is_copying {
                        let copy = function.var(None);
                        function.push_move(Purpose::Plain, copy, operand);
                    } else {
                        (operand, next_copy) = (Var::new(next_copy).into(), next_copy + 1);
                    }
                }
                if !is_copying && operand != phi.into() {
                    function.push_move(Purpose::Edge, phi, operand);
                }
            });
        }
    }

    fn join(&mut self, marker: Value) {
        for phi in Value::range(self.body.phis(marker)) {
            self.function.push_join(self.lows[phi]);
            if self.body.ty(phi) == Type::B64 {
                self.function.push_join(self.highs[phi]);
            }
        }
    }
}

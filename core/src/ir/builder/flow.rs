//! Opening, leaving and closing regions.

use super::variables::Scope;
use super::{Builder, Folding};
use crate::error::{Result, limit, malformed};
use crate::ir::{Op, Region, RegionId, RegionKind, Type, Value};
use crate::storage::Full;

/// The most regions that can be open at once.
pub const MAX_NESTING: u32 = 4096;
/// An edge's number has 16 bits, and a block's end is one more edge.
const MAX_BREAKS: u32 = u16::MAX as u32 - 1;

/// An open block or loop.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Label(u32);

#[derive(Clone, Copy)]
pub(super) struct OpenRegion {
    kind: RegionKind,
    /// `None` if it leaves no markers: it cannot be reached, or it is an if on a constant.
    id: Option<RegionId>,
    pub scope: Scope,
    awaits_else: bool,
    else_is_reachable: bool,
}

impl Builder<'_> {
    /// Opens an if. The else arm is optional.
    pub fn begin_if(&mut self, condition: Value) -> Result<()> {
        let known = self.body.constant(condition).filter(|_| self.folding != Folding::Off);
        self.begin(RegionKind::If, known.is_none().then_some(&[condition]), known != Some(1))?;
        self.reachable &= known != Some(0);
        Ok(())
    }

    pub fn begin_block(&mut self) -> Result<Label> {
        self.begin(RegionKind::Block, Some(&[]), false)
    }

    pub fn begin_loop(&mut self) -> Result<Label> {
        let label = self.begin(RegionKind::Loop, Some(&[]), false)?;
        if self.reachable {
            self.variables.open_loop(self.quiet_since, label.0)?;
        }
        Ok(label)
    }

    /// `marker` holds the operands of the region's head, if it is to have one.
    fn begin(
        &mut self,
        kind: RegionKind,
        marker: Option<&[Value]>,
        may_take_else: bool,
    ) -> Result<Label> {
        if self.open.len() >= MAX_NESTING as usize {
            return Err(limit!("levels of nesting", MAX_NESTING));
        }
        let mut id = None;
        if let Some(args) = marker.filter(|_| self.reachable) {
            let region = RegionId::new(self.body.regions.len());
            let head = match kind {
                RegionKind::If => self.push_effect(Op::If(region), Type::Void, args)?,
                RegionKind::Loop => self.push_effect(Op::Loop(region), Type::Void, args)?,
                RegionKind::Block => self.push(Op::Block(region), Type::Void, args)?,
            };
            self.body.regions.push(Region { kind, head, middle: head, end: head, parent: None })?;
            id = Some(region);
        }
        self.open.push(OpenRegion {
            kind,
            id,
            scope: self.variables.open_scope(),
            awaits_else: kind == RegionKind::If,
            else_is_reachable: self.reachable && may_take_else,
        })?;
        Ok(Label(self.open.len() as u32 - 1))
    }

    pub fn begin_else(&mut self) -> Result<()> {
        let Some(region) = self.open.last_mut().filter(|region| region.awaits_else) else {
            return Err(malformed!("an else without an if"));
        };
        region.awaits_else = false;
        if self.reachable {
            self.variables.add_edge(&mut region.scope)?;
        }
        self.variables.rewind(&region.scope);
        self.reachable = region.else_is_reachable;
        if let Some(id) = region.id {
            let middle = self.push_effect(Op::Else(id), Type::Void, &[])?;
            self.body.regions[id].middle = middle;
            self.numbering.hide(self.body.regions[id].head, middle)?;
        }
        Ok(())
    }

    /// Closes the innermost region.
    pub fn end(&mut self) -> Result<()> {
        if self.open.last().is_some_and(|region| region.awaits_else) {
            self.begin_else()?;
        }
        let mut region = self.open.pop().ok_or(malformed!("an end without a region"))?;
        let breaks = region.scope.edges;
        let repeats = region.kind == RegionKind::Loop && self.reachable;
        if region.kind == RegionKind::Loop && region.id.is_some() {
            self.close_loop_variables(&region.scope)?;
        } else {
            if self.reachable {
                self.variables.add_edge(&mut region.scope)?;
            }
            self.variables.rewind(&region.scope);
            self.variables.gather(&region.scope)?;
        }
        self.reachable = region.scope.edges > 0;
        // A block that nothing breaks from gets no end, and `finish` drops its head.
        if let Some(id) = region.id
            && (region.kind == RegionKind::If || breaks > 0 || repeats)
        {
            let end = self.push_effect(Op::End(id), Type::Void, &[])?;
            let closed = &mut self.body.regions[id];
            closed.end = end;
            self.numbering.hide(closed.head, end)?;
            if region.kind != RegionKind::If {
                closed.middle = end;
                closed.kind = if repeats { RegionKind::Loop } else { RegionKind::Block };
            }
            if !self.reachable {
                self.push(Op::Unreachable, Type::Void, &[])?;
            }
        }
        Ok(self.merge_variables(region.scope.edges)?)
    }

    /// Leaves an open block or loop.
    pub fn break_to(&mut self, label: Label) -> Result<()> {
        if !self.reachable {
            return Ok(());
        }
        let target = self.open.get(label.0 as usize).filter(|open| open.kind != RegionKind::If);
        let Some(OpenRegion { id: Some(region), scope, .. }) = target else {
            return Err(malformed!("a break from a region that is not open"));
        };
        if scope.edges >= MAX_BREAKS {
            return Err(limit!("exits from one construct", MAX_BREAKS));
        }
        let op = Op::Break { region: *region, edge: scope.edges as u16 };
        self.add_break_edge(label.0)?;
        Ok(self.terminate(op)?)
    }

    pub fn break_if(&mut self, condition: Value, label: Label) -> Result<()> {
        self.begin_if(condition)?;
        self.break_to(label)?;
        self.end()
    }

    /// Ends the invocation.
    pub fn halt(&mut self) -> Result<()> {
        Ok(self.terminate(Op::Halt)?)
    }

    fn terminate(&mut self, op: Op) -> core::result::Result<(), Full> {
        if core::mem::take(&mut self.reachable) {
            self.push_effect(op, Type::Void, &[])?;
        }
        Ok(())
    }
}

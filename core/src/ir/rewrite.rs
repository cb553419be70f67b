//! The frame of a pass: an old body is copied into a builder, and the pass replaces what it likes.

use super::{Body, Builder, Folding, Inst, Label, Op, RegionId, RegionKind, Value, Variable};
use crate::error::{Result, internal};
use crate::storage::{Arena, Storage};

/// The operands of any instruction but a phi.
pub type Args = heapless::Vec<Value, MAX_ARGS>;
const MAX_ARGS: usize = 20;

type Replacement<'r> = dyn FnMut(&mut Builder<'_>, Value, &[Value]) -> Result<Option<Value>> + 'r;

/// One way to a group of phis.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Edge {
    Numbered(usize),
    /// The else arm's, the block's or the loop's own end.
    Last,
}

impl Edge {
    pub const FIRST: Self = Self::Numbered(0);

    pub fn pick(self, phi_args: &[Value]) -> Value {
        phi_args[match self {
            Self::Numbered(edge) => edge,
            Self::Last => phi_args.len() - 1,
        }]
    }
}

/// Old phis become variables, so that a pass can change the control flow without minding them.
#[derive(Clone, Copy)]
struct Copied {
    after_head: Variable,
    after_end: Variable,
    label: Option<Label>,
}

pub struct Rewriter<'o, 'f> {
    pub old: &'o Body<'o>,
    pub builder: Builder<'f>,
    /// For the pass's own tables.
    pub scratch: Arena<'f>,
    values: &'f mut [Value],
    regions: &'f mut [Copied],
    /// Which old values are as they were, down to the phis, so that no rule can have come to apply.
    settled: &'f mut [bool],
}

/// Replaces `body` with what `pass` builds from it.
pub fn rewrite(
    body: &mut Body<'_>,
    storage: &mut Storage<'_>,
    folding: Folding,
    mut pass: impl FnMut(&mut Rewriter<'_, '_>) -> Result<()>,
) -> Result<()> {
    rewrite_in(body, storage.frame().arena(), folding, &mut pass)
}

/// The same, in a frame that holds the pass's plan.
///
/// Not generic, so that firmware holds one copy of it and not one for each pass.
pub fn rewrite_in(
    body: &mut Body<'_>,
    scratch: Arena<'_>,
    folding: Folding,
    pass: &mut dyn FnMut(&mut Rewriter<'_, '_>) -> Result<()>,
) -> Result<()> {
    let unset = Copied { after_head: Variable::new(0), after_end: Variable::new(0), label: None };
    let mut rewriter = Rewriter {
        old: body,
        builder: Builder::new(scratch, folding, body.denormals, body.len() + body.len() / 2 + 16),
        scratch,
        values: scratch.slice(body.len(), Value::new(0))?,
        regions: scratch.slice(body.regions().len(), unset)?,
        settled: scratch.slice(body.len(), false)?,
    };
    rewriter.builder.set_controls(body.controls);
    pass(&mut rewriter)?;
    let Rewriter { builder, .. } = rewriter;
    builder.finish(body)
}

impl Rewriter<'_, '_> {
    /// What an old value has become.
    pub fn get(&self, old: Value) -> Value {
        self.values[old]
    }

    pub fn set(&mut self, old: Value, new: Value) {
        (self.values[old], self.settled[old]) = (new, false);
    }

    /// Copies every instruction, which simplifies those that are not yet.
    pub fn refold(&mut self) -> Result<()> {
        self.old.values().try_for_each(|old| self.copy(old))
    }

    /// What an old instruction's operands have become.
    pub fn args(&self, old: Value) -> Args {
        self.rename_args(old, &mut [Value::new(0); MAX_ARGS]).0.iter().copied().collect()
    }

    /// Copies every instruction, but for those that `replace` gives a value for.
    ///
    /// `replace` sees no control flow. It is given the builder, the old instruction and its new operands.
    pub fn replace_each(
        &mut self,
        mut replace: impl FnMut(&mut Builder<'_>, Value, &[Value]) -> Result<Option<Value>>,
    ) -> Result<()> {
        self.replace_with(&mut replace)
    }

    fn replace_with(&mut self, replace: &mut Replacement<'_>) -> Result<()> {
        for old in self.old.values() {
            let inst = self.old.inst(old);
            if inst.op.effect() == super::Effect::Control {
                self.copy(old)?;
                continue;
            }
            let mut args = [Value::new(0); MAX_ARGS];
            let (args, is_settled) = self.rename_args(old, &mut args);
            self.builder.set_precise(inst.precise);
            match replace(&mut self.builder, old, args)? {
                Some(new) => self.set(old, new),
                None => self.emit(old, args, is_settled)?,
            }
        }
        Ok(())
    }

    /// Copies one instruction. Phis are copied along with the marker before them.
    pub fn copy(&mut self, old: Value) -> Result<()> {
        let inst = self.old.inst(old);
        match inst.op {
            Op::If(region) => {
                self.declare_phis(region)?;
                self.builder.begin_if(self.get(self.old.args(old)[0]))?;
            }
            Op::Else(region) => {
                self.fall_into(region, old)?;
                self.builder.begin_else()?;
            }
            Op::Block(region) => {
                self.declare_phis(region)?;
                self.regions[region].label = Some(self.builder.begin_block()?);
            }
            Op::Loop(region) => {
                self.declare_phis(region)?;
                self.regions[region].label = Some(self.builder.begin_loop()?);
                self.read_phis(region, old)?;
            }
            Op::End(region) => {
                self.fall_into(region, old)?;
                self.builder.end()?;
                self.read_phis(region, old)?;
            }
            Op::Break { region, edge } => {
                self.write_phis(region, self.old.region(region).end, Edge::Numbered(edge.into()))?;
                self.break_from(region)?;
            }
            Op::Halt | Op::Unreachable => self.builder.halt()?,
            Op::Phi => {}
            _ => {
                let mut args = [Value::new(0); MAX_ARGS];
                let (args, is_settled) = self.rename_args(old, &mut args);
                self.builder.set_precise(inst.precise);
                self.emit(old, args, is_settled)?;
            }
        }
        Ok(())
    }

    /// Copies an instruction in a pass that leaves it nothing to simplify or to merge with.
    #[inline]
    pub fn copy_verbatim(&mut self, old: Value) -> Result<()> {
        let op = self.old.op(old);
        if !self.old.is_simplified
            || matches!(op, Op::Const(_))
            || op.effect() == super::Effect::Control
        {
            return self.copy(old);
        }
        self.values[old] = self.builder.push_verbatim(self.old, old, self.values)?;
        Ok(())
    }

    /// Also says whether all of them are settled.
    #[inline]
    fn rename_args<'a>(&self, old: Value, room: &'a mut [Value; MAX_ARGS]) -> (&'a [Value], bool) {
        let (args, mut is_settled) = (self.old.args(old), self.old.is_simplified);
        for (new, &arg) in room.iter_mut().zip(args) {
            *new = self.values[arg];
            is_settled &= self.settled[arg];
        }
        (&room[..args.len().min(MAX_ARGS)], is_settled)
    }

    #[inline]
    fn emit(&mut self, old: Value, args: &[Value], is_settled: bool) -> Result<()> {
        let &Inst { op, ty, .. } = self.old.inst(old);
        let next = Value::new(self.builder.body().len());
        let new = match op {
            Op::Const(bits) => self.builder.constant(ty, bits.get())?,
            _ if is_settled => self.builder.emit_settled(op, ty, args)?,
            _ => self.builder.emit_typed(op, ty, args)?,
        };
        // One that has merged with an earlier value may now equal its user's other operand.
        let is_same = is_settled && new == next && self.builder.is_reachable();
        (self.values[old], self.settled[old]) = (new, is_same || matches!(op, Op::Const(_)));
        Ok(())
    }

    /// Declares variables for a region's phis, and gives a loop's their values on entry.
    pub fn declare_phis(&mut self, id: RegionId) -> Result<()> {
        let region = self.old.region(id);
        self.regions[id].after_end = self.declare(region.end)?;
        if region.kind == RegionKind::Loop {
            self.regions[id].after_head = self.declare(region.head)?;
            self.write_phis(id, region.head, Edge::FIRST)?;
        }
        Ok(())
    }

    fn declare(&mut self, marker: Value) -> Result<Variable> {
        let first = self.builder.next_variable();
        for phi in Value::range(self.old.phis(marker)) {
            self.builder.variable(self.old.ty(phi))?;
        }
        Ok(first)
    }

    fn phi_variables(
        &self,
        id: RegionId,
        marker: Value,
    ) -> impl Iterator<Item = (Value, Variable)> + use<> {
        let copied = self.regions[id];
        let first =
            if marker == self.old.region(id).end { copied.after_end } else { copied.after_head };
        Value::range(self.old.phis(marker)).enumerate().map(move |(n, phi)| (phi, first.offset(n)))
    }

    /// Gives the phis after a region's head or end their values along one edge.
    pub fn write_phis(&mut self, id: RegionId, marker: Value, edge: Edge) -> Result<()> {
        for (phi, variable) in self.phi_variables(id, marker) {
            self.builder.write(variable, self.get(edge.pick(self.old.args(phi))))?;
        }
        Ok(())
    }

    pub fn read_phis(&mut self, id: RegionId, marker: Value) -> Result<()> {
        for (phi, variable) in self.phi_variables(id, marker) {
            let new = self.builder.read(variable)?;
            // No rule looks through a phi, but one that has become another value may enable some.
            let is_phi = matches!(self.builder.body().op(new), Op::Phi);
            (self.values[phi], self.settled[phi]) = (new, is_phi);
        }
        Ok(())
    }

    /// Gives phis their values for the edge that runs into an `Else` or an `End`, if there is one.
    pub fn fall_into(&mut self, id: RegionId, marker: Value) -> Result<()> {
        let region = self.old.region(id);
        match region.kind {
            _ if !self.old.falls_into(marker) => Ok(()),
            RegionKind::Loop => self.write_phis(id, region.head, Edge::Last),
            _ if marker == region.end => self.write_phis(id, region.end, Edge::Last),
            _ => self.write_phis(id, region.end, Edge::FIRST),
        }
    }

    /// Makes breaks from an old region leave a region that the pass has opened.
    pub fn set_label(&mut self, id: RegionId, label: Label) {
        self.regions[id].label = Some(label);
    }

    /// Leaves what an old region has become, without touching its phis.
    pub fn break_from(&mut self, id: RegionId) -> Result<()> {
        self.builder.break_to(self.regions[id].label.ok_or(internal!("a break has no label"))?)
    }
}

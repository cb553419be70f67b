//! The frame of a pass: an old body is copied into a builder, and the pass replaces what it likes.

use core::ops::Range;

use super::{
    Body, Builder, Built, Effect, Folding, Inst, Label, Op, RegionId, RegionKind, Value, Variable,
};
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

/// What an old value has become, and whether that is *settled*: as it was, down to the phis, so that no
/// rule can have come to apply to its users.
#[derive(Clone, Copy)]
struct Name(u32);

impl Name {
    fn new(value: Value, is_settled: bool) -> Self {
        Self((value.index() as u32) << 1 | u32::from(is_settled))
    }

    fn value(self) -> Value {
        Value::new((self.0 >> 1) as usize)
    }

    fn is_settled(self) -> bool {
        self.0 & 1 != 0
    }
}

pub struct Rewriter<'o, 'f> {
    pub old: &'o Body<'o>,
    pub builder: Builder<'f>,
    /// For the pass's own tables.
    pub scratch: Arena<'f>,
    names: &'f mut [Name],
    regions: &'f mut [Copied],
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
        builder: Builder::new(scratch, folding, body.denormals, 2 * body.len()),
        scratch,
        names: scratch.slice(body.len(), Name::new(Value::new(0), false))?,
        regions: scratch.slice(body.regions().len(), unset)?,
    };
    rewriter.builder.continue_from(body);
    pass(&mut rewriter)?;
    let Rewriter { builder, .. } = rewriter;
    builder.finish(body)
}

impl Rewriter<'_, '_> {
    /// What an old value has become.
    pub fn get(&self, old: Value) -> Value {
        self.names[old].value()
    }

    pub fn set(&mut self, old: Value, new: Value) {
        self.names[old] = Name::new(new, false);
    }

    /// Copies every instruction, which simplifies those that are not yet.
    pub fn refold(&mut self) -> Result<()> {
        self.copy_range(Value::new(0)..Value::new(self.old.len()))
    }

    /// What an old instruction's operands have become.
    pub fn args(&self, old: Value) -> Args {
        self.old.args(old).iter().take(MAX_ARGS).map(|&arg| self.get(arg)).collect()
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
        for (old, inst) in self.old.values().zip(self.old.insts()) {
            if inst.effect != Effect::Control {
                self.builder.set_precise(inst.precise);
                if let Some(new) =
                    self.with_args(inst, |this, args| replace(&mut this.builder, old, args))?
                {
                    self.set(old, new);
                    continue;
                }
            }
            self.copy(old)?;
        }
        Ok(())
    }

    /// Lends `work` what an old instruction's operands have become.
    #[inline]
    fn with_args<T>(&mut self, inst: &Inst, work: impl FnOnce(&mut Self, &[Value]) -> T) -> T {
        let (near, far): ([Value; 3], Args);
        let args = if let Some(old) = inst.near_args().filter(|_| inst.fills_slots()) {
            near = self.renamed(inst).0;
            &near[..old.len()]
        } else {
            far = self.old.args_of(inst).iter().take(MAX_ARGS).map(|&arg| self.get(arg)).collect();
            &far
        };
        work(self, args)
    }

    /// The new operands of an instruction that fills its slots, and whether they are settled and in the old order.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn renamed(&self, inst: &Inst) -> ([Value; 3], bool) {
        let [a, b, c] = inst.slots;
        let [x, y, z] = [self.names[a], self.names[b], self.names[c]];
        let new = [x.value(), y.value(), z.value()];
        let is_settled = x.is_settled() & y.is_settled() & z.is_settled() & self.old.is_simplified;
        (new, is_settled & ((a < b) == (x.value() < y.value())))
    }

    pub fn copy_range(&mut self, range: Range<Value>) -> Result<()> {
        Value::range(range).try_for_each(|old| self.copy(old))
    }

    /// Copies one instruction. Phis are copied along with the marker before them.
    #[inline]
    pub fn copy(&mut self, old: Value) -> Result<()> {
        match self.old.inst(old).effect {
            Effect::Control => self.copy_control(old),
            _ => Ok(self.copy_ordinary(old)?),
        }
    }

    fn copy_ordinary(&mut self, old: Value) -> Built<()> {
        let (inst, next) = (self.old.inst(old), Value::new(self.builder.body().len()));
        self.builder.set_precise(inst.precise);
        let (new, is_settled) = match inst.fills_slots().then(|| self.renamed(inst)) {
            Some((renamed, true)) => (self.builder.emit_settled(inst, renamed)?, true),
            None if inst.is_constant() => {
                self.names[old] = Name::new(self.builder.constant(inst.ty, inst.bits())?, true);
                return Ok(());
            }
            _ => self.emit_again(inst)?,
        };
        // One that has merged with an earlier value may now equal its user's other operand.
        self.names[old] = Name::new(new, is_settled && new == next && self.builder.is_reachable());
        Ok(())
    }

    /// Also says whether all operands are settled.
    #[inline(never)]
    fn emit_again(&mut self, inst: &Inst) -> Built<(Value, bool)> {
        let is_settled = self.old.is_simplified
            && self.old.args_of(inst).iter().all(|&arg| self.names[arg].is_settled());
        let new = self.with_args(inst, |this, args| this.builder.emit_like(inst, args))?;
        Ok((new, is_settled))
    }

    #[inline(never)]
    fn copy_control(&mut self, old: Value) -> Result<()> {
        match self.old.op(old) {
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
            _ => {}
        }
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
            self.names[phi] = Name::new(new, is_phi);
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

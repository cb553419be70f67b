//! A shader's instructions.

use core::ops::Range;

use super::{Denormals, Op, Space, Type};
use crate::interface::{FloatControl, FloatControls};
use crate::storage::{Arena, Full, List, index_type};

index_type! {
    /// An instruction, and its result. In a finished body the numbers are in program order.
    pub Value
}

index_type! {
    /// In a finished body regions are numbered in the order that they open.
    pub RegionId
}

impl Value {
    pub const fn next(self) -> Self {
        Self(self.0 + 1)
    }

    pub const fn previous(self) -> Self {
        Self(self.0 - 1)
    }

    pub fn range(
        range: Range<Self>,
    ) -> impl DoubleEndedIterator<Item = Self> + ExactSizeIterator + Clone {
        (range.start.0..range.end.0).map(Self)
    }
}

/// Only phis and texture or image operations often have more operands.
const NEAR_ARGS: usize = 3;

#[derive(Clone, Copy, Debug)]
pub struct Inst {
    pub op: Op,
    pub ty: Type,
    /// Forbids the rules that change a float's bits.
    pub precise: bool,
    arg_count: u16,
    /// The operands if they fit, and otherwise first their place among the body's far ones.
    near_args: [Value; NEAR_ARGS],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RegionKind {
    If,
    Block,
    Loop,
}

/// Where a region's markers are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Region {
    pub kind: RegionKind,
    pub head: Value,
    /// An if's `Else`; otherwise the same as `end`.
    pub middle: Value,
    pub end: Value,
    pub parent: Option<RegionId>,
}

impl Region {
    pub fn contains(&self, value: Value) -> bool {
        self.head < value && value < self.end
    }
}

/// A value may be used wherever its instruction dominates, even after its region has ended.
pub struct Body<'a> {
    pub(super) insts: List<'a, Inst>,
    pub(super) far_args: List<'a, Value>,
    pub(super) regions: List<'a, Region>,
    pub denormals: Denormals,
    /// The shader's own, kept here for whoever evaluates an instruction.
    pub controls: FloatControls,
    /// Whether the builder's rules were tried on every instruction, with the operands that it has now.
    pub(super) is_simplified: bool,
}

impl<'a> Body<'a> {
    pub fn new(arena: Arena<'a>, denormals: Denormals) -> Self {
        Self {
            insts: List::new(arena),
            far_args: List::new(arena),
            regions: List::new(arena),
            denormals,
            controls: FloatControls::default(),
            is_simplified: false,
        }
    }

    pub(super) fn set_controls(&mut self, controls: FloatControls) {
        if controls.any() {
            self.controls = controls;
        }
        if controls.has(FloatControl::KeepDenormals32) {
            self.denormals = Denormals::Keep;
        }
    }

    pub fn len(&self) -> usize {
        self.insts.len()
    }

    /// Of the instructions that have many. The others' take no memory of their own.
    #[cfg(any(feature = "high-level", feature = "register-machine"))]
    pub fn operand_count(&self) -> usize {
        self.far_args.len()
    }

    /// Whether copying it through a builder would change nothing.
    pub fn is_simplified(&self) -> bool {
        self.is_simplified
    }

    #[cfg(feature = "simulator")]
    pub fn is_empty(&self) -> bool {
        self.insts.is_empty()
    }

    pub fn values(
        &self,
    ) -> impl DoubleEndedIterator<Item = Value> + ExactSizeIterator + Clone + use<> {
        Value::range(Value::new(0)..Value::new(self.len()))
    }

    pub fn ops(&self) -> impl Iterator<Item = Op> {
        self.insts.iter().map(|inst| inst.op)
    }

    #[inline]
    pub fn inst(&self, value: Value) -> &Inst {
        &self.insts[value]
    }

    #[inline]
    pub fn op(&self, value: Value) -> Op {
        self.insts[value].op
    }

    #[inline]
    pub fn ty(&self, value: Value) -> Type {
        self.insts[value].ty
    }

    #[inline]
    pub fn args(&self, value: Value) -> &[Value] {
        let inst = &self.insts[value];
        match inst.near_args.get(..inst.arg_count.into()) {
            Some(args) => args,
            None => self.far_args_of(inst),
        }
    }

    #[cold]
    fn far_args_of(&self, inst: &Inst) -> &[Value] {
        &self.far_args[inst.near_args[0].index()..][..inst.arg_count.into()]
    }

    /// The bits of a constant.
    #[inline]
    pub fn constant(&self, value: Value) -> Option<u64> {
        match self.op(value) {
            Op::Const(bits) => Some(bits.get()),
            _ => None,
        }
    }

    pub fn regions(&self) -> &[Region] {
        &self.regions
    }

    pub fn region(&self, region: RegionId) -> Region {
        self.regions[region]
    }

    /// The phis that follow a `Loop` or an `End`.
    pub fn phis(&self, marker: Value) -> Range<Value> {
        let after = &self.insts[marker.index() + 1..];
        let count = after.iter().take_while(|inst| matches!(inst.op, Op::Phi)).count();
        marker.next()..Value::new(marker.index() + 1 + count)
    }

    /// Whether the arm before an `Else` or an `End` runs into it.
    pub fn falls_into(&self, marker: Value) -> bool {
        !self.op(marker.previous()).is_terminator()
    }

    /// The memory that a load's, a store's or an atomic's handle names.
    pub fn space(&self, handle: Value) -> Option<Space> {
        match self.op(handle) {
            Op::Resource(resource) => Some(Space::Buffer(resource)),
            Op::Shared => Some(Space::Shared),
            Op::Array { .. } => Some(Space::Private),
            Op::Table { .. } => Some(Space::Data),
            _ => None,
        }
    }

    /// How often each value is an operand.
    pub fn count_uses<'f>(&self, arena: Arena<'f>) -> Result<&'f mut [u32], Full> {
        let uses = arena.slice(self.len(), 0)?;
        for value in self.values() {
            self.args(value).iter().for_each(|&arg| uses[arg] += 1);
        }
        Ok(uses)
    }

    /// The new operation must take the same operands and give the same type.
    #[cfg(feature = "high-level")]
    pub fn set_op(&mut self, value: Value, op: Op) {
        self.insts[value].op = op;
    }

    #[inline]
    pub(super) fn args_mut(&mut self, value: Value) -> &mut [Value] {
        let inst = &mut self.insts[value];
        let (count, first) = (usize::from(inst.arg_count), inst.near_args[0].index());
        inst.near_args.get_mut(..count).unwrap_or_else(|| &mut self.far_args[first..][..count])
    }

    /// Makes the first growth go straight to this count.
    pub fn expect(&mut self, insts: usize) {
        self.insts.expect(insts);
    }

    /// With `push`, this makes a body without the builder. Such a body must be validated.
    #[cfg(feature = "text")]
    pub fn add_region(&mut self, region: Region) -> Result<(), Full> {
        self.regions.push(region)
    }

    #[inline]
    pub fn push(&mut self, op: Op, ty: Type, precise: bool, args: &[Value]) -> Result<Value, Full> {
        let (value, unused) = (Value::new(self.len()), Value::new(0));
        let near_args = match *args {
            [] => [unused; NEAR_ARGS],
            [a] => [a, unused, unused],
            [a, b] => [a, b, unused],
            [a, b, c] => [a, b, c],
            _ => [self.push_far_args(args)?, unused, unused],
        };
        self.insts.push(Inst { op, ty, precise, arg_count: args.len() as u16, near_args })?;
        Ok(value)
    }

    /// Copies an instruction of another body, with each operand renamed.
    #[inline]
    pub(super) fn push_renamed(
        &mut self,
        from: &Body,
        value: Value,
        names: &[Value],
    ) -> Result<Value, Full> {
        let (mut inst, new) = (from.insts[value], Value::new(self.len()));
        if usize::from(inst.arg_count) <= NEAR_ARGS {
            let [a, b, c] = inst.near_args;
            let rename = |arg: Value| names.get(arg.index()).copied().unwrap_or(arg);
            inst.near_args = [rename(a), rename(b), rename(c)];
        } else {
            inst.near_args[0] = self.push_far_args(from.args(value))?;
            self.far_args[inst.near_args[0].index()..]
                .iter_mut()
                .for_each(|arg| *arg = names[*arg]);
        }
        self.insts.push(inst)?;
        Ok(new)
    }

    #[inline(never)]
    fn push_far_args(&mut self, args: &[Value]) -> Result<Value, Full> {
        let first = Value::new(self.far_args.len());
        self.far_args.extend_from_slice(args).map(|()| first)
    }
}

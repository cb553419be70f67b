//! A shader's instructions.

use core::ops::Range;

use super::{Denormals, Op, Space, Type};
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

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Inst {
    pub op: Op,
    pub ty: Type,
    /// Forbids the rules that change a float's bits.
    pub precise: bool,
    arg_count: u16,
    first_arg: u32,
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
    pub(super) args: List<'a, Value>,
    pub(super) regions: List<'a, Region>,
    pub denormals: Denormals,
}

impl<'a> Body<'a> {
    pub fn new(arena: Arena<'a>, denormals: Denormals) -> Self {
        Self {
            insts: List::new(arena),
            args: List::new(arena),
            regions: List::new(arena),
            denormals,
        }
    }

    pub fn len(&self) -> usize {
        self.insts.len()
    }

    pub fn operand_count(&self) -> usize {
        self.args.len()
    }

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
        &self.args[self.arg_range(value)]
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
        let count = after.iter().take_while(|inst| inst.op == Op::Phi).count();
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
        for &arg in self.args.iter() {
            uses[arg] += 1;
        }
        Ok(uses)
    }

    #[inline]
    pub(super) fn arg_range(&self, value: Value) -> Range<usize> {
        let inst = &self.insts[value];
        inst.first_arg as usize..inst.first_arg as usize + usize::from(inst.arg_count)
    }

    /// Makes the first growth go straight to these counts.
    pub fn expect(&mut self, insts: usize, args: usize) {
        self.insts.expect(insts);
        self.args.expect(args);
    }

    /// With `push`, this makes a body without the builder. Such a body must be validated.
    pub fn add_region(&mut self, region: Region) -> Result<(), Full> {
        self.regions.push(region)
    }

    #[inline]
    pub fn push(&mut self, op: Op, ty: Type, precise: bool, args: &[Value]) -> Result<Value, Full> {
        let value = Value::new(self.len());
        let first_arg = self.args.len() as u32;
        self.insts.push(Inst { op, ty, precise, arg_count: args.len() as u16, first_arg })?;
        self.args.extend_from_slice(args)?;
        Ok(value)
    }
}

//! A shader's instructions.

use core::ops::Range;

use super::family::Families;
use super::{Denormals, Family, Inst, Op, Space, Type};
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
#[repr(C)] // As for the builder.
pub struct Body<'a> {
    pub(super) insts: List<'a, Inst>,
    pub(super) far_args: List<'a, Value>,
    pub(super) regions: List<'a, Region>,
    pub denormals: Denormals,
    /// The shader's own, kept here for whoever evaluates an instruction.
    pub controls: FloatControls,
    /// Whether the builder's rules were tried on every instruction, with the operands that it has now.
    pub(super) is_simplified: bool,
    pub(super) families: Families,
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
            families: Families::default(),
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

    /// Whether copying it through a builder would change nothing, but for what was spliced in.
    pub fn is_simplified(&self) -> bool {
        self.is_simplified
    }

    /// If not, a pass that concerns only that family need not look at the instructions.
    pub fn may_have(&self, family: Family) -> bool {
        self.families.has(family)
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

    pub fn insts(&self) -> &[Inst] {
        &self.insts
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
        self.args_of(&self.insts[value])
    }

    #[inline]
    pub fn args_of<'b>(&'b self, inst: &'b Inst) -> &'b [Value] {
        inst.near_args().unwrap_or_else(|| self.far_args_of(inst))
    }

    #[cold]
    fn far_args_of(&self, inst: &Inst) -> &[Value] {
        &self.far_args[inst.far_args()]
    }

    /// The bits of a constant.
    #[inline]
    pub fn constant(&self, value: Value) -> Option<u64> {
        let inst = self.inst(value);
        inst.is_constant().then(|| inst.bits())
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
    #[cfg(any(feature = "any-terascale", all(feature = "any-nvidia", feature = "narrow-types")))]
    pub fn count_uses<'f>(&self, arena: Arena<'f>) -> Result<&'f mut [u32], Full> {
        let uses = arena.slice(self.len(), 0)?;
        for inst in self.insts.iter() {
            self.args_of(inst).iter().for_each(|&arg| uses[arg] += 1);
        }
        Ok(uses)
    }

    /// The new operation must differ from the old one only in its attribute.
    #[cfg(feature = "high-level")]
    pub fn set_op(&mut self, value: Value, op: Op) {
        self.insts[value].op = op;
    }

    pub(super) fn set_arg(&mut self, value: Value, index: usize, arg: Value) {
        let inst = &mut self.insts[value];
        match inst.near_args().map(<[_]>::len) {
            Some(count) if index + 1 == count => inst.slots[index..].fill(arg),
            Some(_) => inst.slots[index] = arg,
            None => self.far_args[inst.far_args()][index] = arg,
        }
    }

    /// Makes the first growth go straight to this count.
    #[cfg(feature = "text")]
    pub fn expect(&mut self, insts: usize) {
        self.insts.expect(insts);
    }

    /// With `push_constant` and `push`, this makes a body without the builder. Such a body must be validated.
    #[cfg(feature = "text")]
    pub fn add_region(&mut self, region: Region) -> Result<(), Full> {
        self.regions.push(region)
    }

    #[cfg(feature = "text")]
    pub fn push_constant(&mut self, ty: Type, bits: u64) -> Result<Value, Full> {
        self.families.add(Op::Const, ty);
        self.append(Inst::constant(ty, bits))
    }

    pub fn push(&mut self, op: Op, ty: Type, precise: bool, args: &[Value]) -> Result<Value, Full> {
        self.push_inline(op, ty, args).inspect(|&value| self.insts[value].precise = precise)
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn push_inline(&mut self, op: Op, ty: Type, args: &[Value]) -> Result<Value, Full> {
        self.families.add(op, ty);
        let inst = match Inst::near(op, ty, args) {
            Some(inst) => inst,
            None => Inst::far(op, ty, self.push_far_args(args)?),
        };
        self.append(inst)
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn append(&mut self, inst: Inst) -> Result<Value, Full> {
        let value = Value::new(self.len());
        self.insts.push(inst).map(|()| value)
    }

    /// Forgets the newest instruction.
    pub(super) fn pop(&mut self) {
        if let Some(inst) = self.insts.pop().filter(|inst| inst.near_args().is_none()) {
            self.far_args.truncate(inst.far_args().start);
        }
    }

    #[inline(never)]
    fn push_far_args(&mut self, args: &[Value]) -> Result<Range<usize>, Full> {
        let first = self.far_args.len();
        self.far_args.extend_from_slice(args).map(|()| first..self.far_args.len())
    }
}

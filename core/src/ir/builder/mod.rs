//! Builds a body, simplifying it on the way, so that the unoptimised form never exists in memory.
//!
//! The builder trusts its caller on the number and types of operands. Where control cannot reach,
//! it takes instructions and drops them.

mod finish;
mod flow;
mod narrow;
mod numbering;
mod shorthand;
mod simplify;
mod variables;

pub use flow::Label;
#[cfg(any(feature = "text", feature = "glsl"))]
pub use flow::MAX_NESTING;
pub use variables::Variable;

use super::{Bits, Body, Denormals, Effect, Op, Type, Value};
use crate::storage::{Arena, Full, List};
use flow::OpenRegion;
use narrow::HalfControls;
use numbering::Numbering;
use variables::Variables;

/// Which simplifications the builder makes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Folding {
    /// None: the result is the reference that the others are verified against.
    Off,
    /// Those that change no bit.
    Exact,
    /// Also those that may change a float that is not `precise`.
    Inexact,
}

pub struct Builder<'f> {
    /// Constants and loop phis lie where they were first needed, until `finish` moves them.
    body: Body<'f>,
    arena: Arena<'f>,
    folding: Folding,
    precise: bool,
    pub half_controls: HalfControls,
    reachable: bool,
    constants: Numbering<'f>,
    numbered: Numbering<'f>,
    /// No control flow or side effect lies after this value.
    quiet_since: Value,
    open: List<'f, OpenRegion>,
    variables: Variables<'f>,
    simplifying: u8,
}

impl<'f> Builder<'f> {
    /// `expected` is a guess at the instruction count, which saves memory if it is a little too high.
    pub fn new(arena: Arena<'f>, folding: Folding, denormals: Denormals, expected: usize) -> Self {
        let mut body = Body::new(arena, denormals);
        body.expect(expected);
        Self {
            body,
            arena,
            folding,
            precise: false,
            half_controls: HalfControls::default(),
            reachable: true,
            constants: Numbering::new(arena, expected / 16),
            numbered: Numbering::new(arena, expected / 2),
            quiet_since: Value::new(0),
            open: List::new(arena),
            variables: Variables::new(arena),
            simplifying: 0,
        }
    }

    /// What has been built so far, to look at values in.
    pub fn body(&self) -> &Body<'f> {
        &self.body
    }

    pub fn ty(&self, value: Value) -> Type {
        self.body.ty(value)
    }

    /// Must come before any arithmetic.
    pub fn set_controls(&mut self, controls: crate::interface::FloatControls) {
        self.body.set_controls(controls);
    }

    /// Marks the instructions that follow, and returns the old setting.
    pub fn set_precise(&mut self, precise: bool) -> bool {
        core::mem::replace(&mut self.precise, precise)
    }

    #[cfg(any(feature = "high-level", feature = "register-machine"))]
    pub fn is_precise(&self) -> bool {
        self.precise
    }

    #[cfg(feature = "high-level")]
    pub fn set_folding(&mut self, folding: Folding) {
        self.folding = folding;
    }

    /// Whether the instructions that follow may round differently than written.
    pub fn may_be_inexact(&self) -> bool {
        self.folding == Folding::Inexact && !self.precise
    }

    pub fn is_reachable(&self) -> bool {
        self.reachable
    }

    /// A constant may be used anywhere, whenever it was made.
    pub fn constant(&mut self, ty: Type, bits: u64) -> Result<Value, Full> {
        let op = Op::Const(Bits::new(bits & ty.mask()));
        let hash = Numbering::hash(&op, &[]);
        if let Some(known) = self.constants.find(&self.body, hash, &op, ty, &[]) {
            return Ok(known);
        }
        let value = self.body.push(op, ty, false, &[])?;
        self.constants.insert(hash, value)?;
        Ok(value)
    }

    /// Adds any instruction but control flow. Its type is the one that [`Op::result_type`] gives.
    pub fn emit(&mut self, op: Op, args: &[Value]) -> Result<Value, Full> {
        let ty = op.result_type(|n| args.get(n).map_or(Type::Void, |&arg| self.ty(arg)));
        if ty.is_narrow() || args.first().is_some_and(|&first| self.ty(first).is_narrow()) {
            return self.emit_narrow(op, ty, args);
        }
        self.emit_typed(op, ty, args)
    }

    pub fn emit_typed(&mut self, op: Op, ty: Type, args: &[Value]) -> Result<Value, Full> {
        if let Op::Const(bits) = op {
            return self.constant(ty, bits.get());
        }
        if !self.reachable {
            return self.constant(ty, 0);
        }
        if self.folding == Folding::Off {
            return self.push(op, ty, args);
        }
        if let Some(bits) = self.body.evaluate(op, args, |arg| self.body.constant(arg)) {
            return self.constant(ty, bits);
        }
        match *args {
            [a, b] if self.belongs_second(a, b) => match op {
                Op::FCmp(comparison, nan) => {
                    self.intern(Op::FCmp(comparison.swapped(), nan), ty, &[b, a])
                }
                Op::ICmp(comparison, sign) => {
                    self.intern(Op::ICmp(comparison.swapped(), sign), ty, &[b, a])
                }
                _ if op.is_commutative() => self.intern(op, ty, &[b, a]),
                _ => self.intern(op, ty, args),
            },
            [a, b, c] if op.is_commutative() && self.belongs_second(a, b) => {
                self.intern(op, ty, &[b, a, c])
            }
            _ => self.intern(op, ty, args),
        }
    }

    /// The canonical order of two operands has a constant last, and otherwise the older value first.
    #[inline]
    fn belongs_second(&self, a: Value, b: Value) -> bool {
        (self.body.constant(a).is_some(), a) > (self.body.constant(b).is_some(), b)
    }

    /// Gives a simpler value, an equal earlier one, or a new instruction.
    fn intern(&mut self, op: Op, ty: Type, args: &[Value]) -> Result<Value, Full> {
        match self.simplify(op, ty, args)? {
            Some(simpler) => Ok(simpler),
            None => self.merge_or_push(op, ty, args),
        }
    }

    /// Adds an instruction to which no rule applies, since it was simplified when it was first built.
    #[inline]
    pub(super) fn emit_settled(&mut self, op: Op, ty: Type, args: &[Value]) -> Result<Value, Full> {
        match *args {
            [a, b, ..]
                if self.belongs_second(a, b) && (op.is_commutative() || op.is_comparison()) =>
            {
                self.emit_typed(op, ty, args)
            }
            _ if self.reachable && self.folding != Folding::Off => self.merge_or_push(op, ty, args),
            _ => self.emit_typed(op, ty, args),
        }
    }

    /// Adds an instruction of another body as it stands. Later ones are never merged with it.
    #[inline]
    pub(super) fn push_verbatim(
        &mut self,
        from: &Body,
        value: Value,
        names: &[Value],
    ) -> Result<Value, Full> {
        if !self.reachable {
            return self.constant(from.ty(value), 0);
        }
        self.quiet_since = self.body.push_renamed(from, value, names)?;
        Ok(self.quiet_since)
    }

    /// Gives an equal earlier value, or a new instruction.
    fn merge_or_push(&mut self, op: Op, ty: Type, args: &[Value]) -> Result<Value, Full> {
        let effect = op.effect();
        let oldest = match effect {
            Effect::Pure | Effect::ReadsConstant => Value::new(0),
            Effect::Convergent | Effect::Reads => self.quiet_since,
            Effect::Writes | Effect::Control => return self.push_effect(op, ty, args),
        };
        let hash = Numbering::hash(&op, args);
        match self.numbered.find(&self.body, hash, &op, ty, args) {
            Some(known) if known >= oldest => {
                self.body.insts[known].precise |= self.precise;
                Ok(known)
            }
            _ => {
                let precise = self.precise && !args.is_empty() && effect == Effect::Pure;
                let value = self.body.push(op, ty, precise, args)?;
                self.numbered.insert(hash, value)?;
                Ok(value)
            }
        }
    }

    fn push(&mut self, op: Op, ty: Type, args: &[Value]) -> Result<Value, Full> {
        let precise = self.precise && !args.is_empty() && op.effect() == Effect::Pure;
        self.body.push(op, ty, precise, args)
    }

    fn push_effect(&mut self, op: Op, ty: Type, args: &[Value]) -> Result<Value, Full> {
        self.quiet_since = self.push(op, ty, args)?;
        Ok(self.quiet_since)
    }
}

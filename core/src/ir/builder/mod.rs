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
mod sweep;
mod variables;

pub use flow::Label;
#[cfg(any(feature = "text", feature = "glsl"))]
pub use flow::MAX_NESTING;
pub use variables::Variable;

use super::inst::belongs_second;
use super::{Body, Built, Denormals, Effect, Inst, Op, Type, Value};
use crate::storage::{Arena, List};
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

#[repr(C)] // The instructions come first, where short instructions reach them.
pub struct Builder<'f> {
    /// Constants and loop phis lie where they were first needed, until `finish` moves them.
    body: Body<'f>,
    arena: Arena<'f>,
    folding: Folding,
    precise: bool,
    pub half_controls: HalfControls,
    reachable: bool,
    numbering: Numbering<'f>,
    /// No control flow or side effect lies after this value.
    quiet_since: Value,
    open: List<'f, OpenRegion>,
    variables: Variables<'f>,
    zero_word: Option<Value>,
    simplifying: u8,
}

/// A front end may give up a reading and start again, and no frame's end frees the lasting memory that it took.
impl Drop for Builder<'_> {
    #[inline(never)]
    fn drop(&mut self) {
        self.body.insts.clear();
        // Shrinking cannot fail.
        _ = self.body.insts.set_capacity(0);
    }
}

impl<'f> Builder<'f> {
    /// `expected` is a guess at the instruction count, which saves time and memory if it is a little too high.
    ///
    /// The instructions go to the end of the lasting memory, where they grow with no waste and can stay. So
    /// whatever else must last is best allocated before the first of them, or after [`Self::finish`].
    pub fn new(arena: Arena<'f>, folding: Folding, denormals: Denormals, expected: usize) -> Self {
        let mut body = Body::new(arena, denormals);
        body.insts = List::new(arena.lasting());
        Self {
            body,
            arena,
            folding,
            precise: false,
            half_controls: HalfControls::default(),
            reachable: true,
            numbering: Numbering::new(arena, expected),
            quiet_since: Value::new(0),
            open: List::new(arena),
            variables: Variables::new(arena),
            zero_word: None,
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
    #[cfg(any(feature = "spirv", feature = "build"))]
    pub fn set_controls(&mut self, controls: crate::interface::FloatControls) {
        self.body.set_controls(controls);
    }

    /// Prepares it for copies of the instructions of `old`.
    pub(super) fn continue_from(&mut self, old: &Body) {
        self.body.set_controls(old.controls);
        self.body.families = old.families;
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
    pub fn constant(&mut self, ty: Type, bits: u64) -> Built {
        let inst = Inst::constant(ty, bits & ty.mask());
        self.numbering.make_room(&self.body)?;
        let (slot, known) = self.numbering.find(&self.body, &inst);
        if let Some(known) = known {
            return Ok(known);
        }
        self.body.families.add(Op::Const, ty);
        self.body.append(inst).inspect(|&value| self.numbering.set(slot, value))
    }

    /// Every variable starts as one, so a word's is kept at hand.
    #[inline]
    fn zero(&mut self, ty: Type) -> Built {
        match (ty, self.zero_word) {
            (Type::B32, Some(zero)) => Ok(zero),
            (Type::B32, None) => self.constant(ty, 0).inspect(|&zero| self.zero_word = Some(zero)),
            _ => self.constant(ty, 0),
        }
    }

    /// Adds any instruction but a constant or control flow. Its type is the one that [`Op::result_type`] gives.
    #[inline]
    pub fn emit(&mut self, op: Op, args: &[Value]) -> Built {
        match (op, args) {
            (Op::FAdd, &[a, b]) => self.fadd(a, b),
            (Op::FMul, &[a, b]) => self.fmul(a, b),
            _ => self.emit_any(op, args),
        }
    }

    pub fn fadd(&mut self, a: Value, b: Value) -> Built {
        self.emit_common(Op::FAdd, &[a, b])
    }

    pub fn fmul(&mut self, a: Value, b: Value) -> Built {
        self.emit_common(Op::FMul, &[a, b])
    }

    pub fn ffma(&mut self, a: Value, b: Value, c: Value) -> Built {
        self.emit_common(Op::FFma, &[a, b, c])
    }

    /// Half of all instructions are sums and products that no rule applies to, so they have a short way.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn emit_common(&mut self, op: Op, args: &[Value]) -> Built {
        let ty = self.ty(args[0]);
        let mut ordered = [args[0].min(args[1]), args[0].max(args[1]), args[args.len() - 1]];
        let ordered = &mut ordered[..args.len()];
        if !self.is_numbering() || ty.is_narrow() || self.may_simplify_common(op, args) {
            return self.emit_any(op, args);
        }
        debug_assert_eq!(self.simplify(op, ty, ordered), Ok(None));
        self.merge_or_push(op, ty, ordered)
    }

    #[inline]
    fn is_numbering(&self) -> bool {
        self.reachable && self.folding != Folding::Off
    }

    fn emit_any(&mut self, op: Op, args: &[Value]) -> Built {
        let ty = op.result_type(|n| args.get(n).map_or(Type::Void, |&arg| self.ty(arg)));
        if ty.is_narrow() || args.first().is_some_and(|&first| self.ty(first).is_narrow()) {
            return self.emit_narrow(op, ty, args);
        }
        self.emit_typed(op, ty, args)
    }

    pub fn emit_typed(&mut self, op: Op, ty: Type, args: &[Value]) -> Built {
        if !self.is_numbering() {
            return if self.reachable { self.push(op, ty, args) } else { self.constant(ty, 0) };
        }
        if !self.may_simplify(op, args) {
            debug_assert_eq!(self.simplify(op, ty, args), Ok(None));
            return self.add(op, ty, args);
        }
        self.fold(op, ty, args)
    }

    #[inline(never)]
    fn fold(&mut self, op: Op, ty: Type, args: &[Value]) -> Built {
        if let Some(bits) = self.body.evaluate(op, args, |arg| self.body.constant(arg)) {
            return self.constant(ty, bits);
        }
        match *args {
            [a, b] if belongs_second(self.body.insts(), a, b) => match op {
                Op::FCmp(comparison, nan) => {
                    self.intern(Op::FCmp(comparison.swapped(), nan), ty, &[b, a])
                }
                Op::ICmp(comparison, sign) => {
                    self.intern(Op::ICmp(comparison.swapped(), sign), ty, &[b, a])
                }
                _ if op.is_commutative() => self.intern(op, ty, &[b, a]),
                _ => self.intern(op, ty, args),
            },
            [a, b, c] if op.is_commutative() && belongs_second(self.body.insts(), a, b) => {
                self.intern(op, ty, &[b, a, c])
            }
            _ => self.intern(op, ty, args),
        }
    }

    /// Gives a simpler value, an equal earlier one, or a new instruction.
    fn intern(&mut self, op: Op, ty: Type, args: &[Value]) -> Built {
        match self.simplify(op, ty, args)? {
            Some(simpler) => Ok(simpler),
            None => self.add(op, ty, args),
        }
    }

    #[inline(never)]
    fn add(&mut self, op: Op, ty: Type, args: &[Value]) -> Built {
        self.merge_or_push(op, ty, args)
    }

    /// Adds an instruction of another body, with new operands.
    #[inline]
    pub(super) fn emit_like(&mut self, old: &Inst, args: &[Value]) -> Built {
        match (old.op, args) {
            (Op::FAdd | Op::FMul, _) => self.emit(old.op, args),
            _ => self.emit_typed(old.op, old.ty, args),
        }
    }

    /// Adds an instruction of another body, with new near operands, to which no rule applies.
    #[inline]
    pub(super) fn emit_settled(&mut self, old: &Inst, slots: [Value; 3]) -> Built {
        if !self.is_numbering() {
            return self.emit_typed(
                old.op,
                old.ty,
                &slots[..old.near_args().map_or(0, <[_]>::len)],
            );
        }
        self.numbering.make_room(&self.body)?;
        let value = self.body.append(*old)?;
        self.body.insts[value].slots = slots;
        Ok(self.merge(value))
    }

    /// Gives an equal earlier value, or a new instruction.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn merge_or_push(&mut self, op: Op, ty: Type, args: &[Value]) -> Built {
        self.numbering.make_room(&self.body)?;
        let value = self.body.push_inline(op, ty, args)?;
        Ok(self.merge(value))
    }

    /// Takes the newest instruction back if an earlier one can stand for it. Most are new, and are best
    /// written where they will stay.
    fn merge(&mut self, newest: Value) -> Value {
        let inst = self.body.inst(newest);
        if matches!(inst.effect, Effect::Writes | Effect::Control) {
            self.quiet_since = newest;
            return newest;
        }
        let (slot, known) = self.numbering.find(&self.body, inst);
        if let Some(known) = known.filter(|&known| self.can_reuse(known)) {
            self.body.insts[known].precise |= self.precise;
            self.body.pop();
            return known;
        }
        if self.precise {
            self.body.insts[newest].precise =
                inst.effect == Effect::Pure && !self.body.args_of(inst).is_empty();
        }
        self.numbering.set(slot, newest);
        newest
    }

    fn can_reuse(&self, known: Value) -> bool {
        let effect = self.body.inst(known).effect;
        let may_change = matches!(effect, Effect::Convergent | Effect::Reads);
        (!may_change || known >= self.quiet_since) && !self.numbering.is_hidden(known)
    }

    fn push(&mut self, op: Op, ty: Type, args: &[Value]) -> Built {
        let precise = self.precise && !args.is_empty() && op.effect() == Effect::Pure;
        self.body.push(op, ty, precise, args)
    }

    fn push_effect(&mut self, op: Op, ty: Type, args: &[Value]) -> Built {
        self.quiet_since = self.push(op, ty, args)?;
        Ok(self.quiet_since)
    }
}

#[test]
fn an_unfinished_builder_gives_its_memory_back() {
    let mut buffer = [core::mem::MaybeUninit::uninit(); 8 << 10];
    let mut storage = crate::storage::Storage::new(&mut buffer).unwrap();
    let peaks = [(); 2].map(|()| {
        {
            let frame = storage.frame();
            let mut builder = Builder::new(frame.arena(), Folding::Exact, Denormals::Keep, 0);
            (0..100).for_each(|bits| _ = builder.constant(Type::B32, bits).unwrap());
        }
        storage.peak_bytes()
    });
    assert_eq!(peaks[0], peaks[1]);
}

//! One instruction, in three words of 64 bits.

use core::mem::discriminant;
use core::ops::Range;

use super::{Effect, Op, Type, Value};

/// Only phis and texture or image operations often have more operands.
const NEAR_ARGS: usize = 3;
/// The count of operands that lie in the body's list of far ones.
const FAR: u8 = u8::MAX;

#[derive(Clone, Copy, Debug)]
pub struct Inst {
    pub op: Op,
    pub ty: Type,
    /// Forbids the rules that change a float's bits.
    pub precise: bool,
    /// That of `op`, which is asked for too often to be worked out each time.
    pub effect: Effect,
    arg_count: u8,
    /// The operands, with the last repeated so that a walk can take all three without counting.
    /// Or else where far operands start and end, or the halves of a constant.
    pub(super) slots: [Value; NEAR_ARGS],
}

const _: () = assert!(size_of::<Inst>() == 3 * size_of::<u64>());

/// The canonical order of two operands has a constant last, and otherwise the older value first.
#[inline]
pub(super) fn belongs_second(insts: &[Inst], a: Value, b: Value) -> bool {
    (insts[a].is_constant(), a) > (insts[b].is_constant(), b)
}

impl Inst {
    #[inline(always)]
    fn new(op: Op, ty: Type, arg_count: u8, slots: [Value; NEAR_ARGS]) -> Self {
        Self { op, ty, precise: false, effect: op.effect(), arg_count, slots }
    }

    #[inline]
    pub(super) fn constant(ty: Type, bits: u64) -> Self {
        let halves = [bits as u32, (bits >> u32::BITS) as u32, 0];
        Self::new(Op::Const, ty, 0, halves.map(|half| Value::new(half as usize)))
    }

    /// `None` if the operands do not fit.
    #[inline(always)]
    pub(super) fn near(op: Op, ty: Type, args: &[Value]) -> Option<Self> {
        let slots = match *args {
            [] => [Value::new(0); NEAR_ARGS],
            [a] => [a, a, a],
            [a, b] => [a, b, b],
            [a, b, c] => [a, b, c],
            _ => return None,
        };
        Some(Self::new(op, ty, args.len() as u8, slots))
    }

    #[inline]
    pub(super) fn with<const N: usize>(op: Op, ty: Type, args: [Value; N]) -> Self {
        const { assert!(0 < N && N <= NEAR_ARGS) };
        Self::new(op, ty, N as u8, core::array::from_fn(|slot| args[slot.min(N - 1)]))
    }

    #[inline]
    pub(super) fn far(op: Op, ty: Type, args: Range<usize>) -> Self {
        Self::new(op, ty, FAR, [args.start, args.end, 0].map(Value::new))
    }

    #[inline]
    pub fn is_constant(&self) -> bool {
        matches!(self.op, Op::Const)
    }

    /// Whether it is a phi with the same value along both of two edges.
    #[inline]
    pub(super) fn is_phi_of_one_value(&self) -> bool {
        matches!(self.op, Op::Phi) && self.arg_count == 2 && self.slots[0] == self.slots[1]
    }

    /// Of a constant.
    #[inline]
    pub fn bits(&self) -> u64 {
        self.slots[0].index() as u64 | (self.slots[1].index() as u64) << u32::BITS
    }

    /// One to three operands, with the last repeated, which spares a walk the counting. `None` if there are none, or more.
    #[inline]
    pub fn padded_args(&self) -> Option<[Value; NEAR_ARGS]> {
        self.fills_slots().then_some(self.slots)
    }

    /// Replaces each near operand. Doing so in place is several times faster than in a copy, which the
    /// processor would write in pieces and then read whole.
    #[inline]
    pub(super) fn rename(&mut self, name: impl Fn(Value) -> Value) {
        if self.fills_slots() {
            let [a, b, c] = self.slots;
            self.slots = [name(a), name(b), name(c)];
        }
    }

    /// Whether each slot holds an operand, and there are no others.
    #[inline]
    pub(super) fn fills_slots(&self) -> bool {
        (1..=NEAR_ARGS as u8).contains(&self.arg_count)
    }

    #[inline]
    pub(super) fn near_args(&self) -> Option<&[Value]> {
        self.slots.get(..self.arg_count.into())
    }

    /// Where the operands are among the body's far ones, if they are not near.
    #[inline]
    pub(super) fn far_args(&self) -> Range<usize> {
        self.slots[0].index()..self.slots[1].index()
    }

    pub(super) fn set_far_args(&mut self, args: Range<usize>) {
        self.slots = [args.start, args.end, 0].map(Value::new);
    }

    /// Whether the slots of two instructions mean the same.
    #[inline]
    pub(super) fn has_form_of(&self, other: &Self) -> bool {
        let has_same_op = match other.op {
            // These are the most common, and need no call.
            Op::Const | Op::FAdd | Op::FMul | Op::FFma => {
                discriminant(&self.op) == discriminant(&other.op)
            }
            op => self.op == op,
        };
        (self.ty, self.arg_count) == (other.ty, other.arg_count) && has_same_op
    }
}

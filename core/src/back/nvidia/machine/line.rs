//! An instruction as it will be encoded: on the hardware's registers, with its guard and its timing.

use super::{Label, Operand, padded};
#[cfg(any(feature = "assemble", feature = "internals"))]
use crate::chip::nvidia::{self as isa, Dst, Instruction, Src};
use crate::chip::nvidia::{Condition, Control, Guard, MAX_DSTS, MAX_SRCS, Op};

pub const ALWAYS: Condition = Condition::True;
pub const BRA: Op = Op::Bra { condition: ALWAYS, uniform: false, limit: false };

bitfield::bitfield! {
    /// A [`Control`] in one word. Maxwell's share is as the hardware takes it.
    #[derive(Clone, Copy, PartialEq, Eq)]
    pub struct ControlBits(u32);
    u8;
    pub stall, set_stall: 3, 0;
    /// The opposite of yielding.
    pub keeps_warp, set_keeps_warp: 4;
    pub write_barrier, set_write_barrier: 7, 5;
    pub read_barrier, set_read_barrier: 10, 8;
    pub wait, set_wait: 16, 11;
    pub reuse, set_reuse: 20, 17;
    pub u32, maxwell_share, _: 20, 0;
    pub sched, set_sched: 31, 24;
}

impl ControlBits {
    pub const NO_BARRIER: u8 = 7;

    /// With no barrier, and without yielding.
    #[inline]
    pub fn stalling(stall: u8) -> Self {
        let mut bits = Self(0);
        bits.set_stall(stall);
        bits.set_keeps_warp(true);
        bits.set_write_barrier(Self::NO_BARRIER);
        bits.set_read_barrier(Self::NO_BARRIER);
        bits
    }
}

/// Each field keeps as many low bits as it has room for.
impl From<Control> for ControlBits {
    #[inline]
    fn from(control: Control) -> Self {
        let mut bits = Self::stalling(control.stall);
        bits.set_keeps_warp(!control.yields);
        bits.set_write_barrier(control.write_barrier.unwrap_or(Self::NO_BARRIER));
        bits.set_read_barrier(control.read_barrier.unwrap_or(Self::NO_BARRIER));
        bits.set_wait(control.wait);
        bits.set_reuse(control.reuse);
        bits.set_sched(control.sched);
        bits
    }
}

#[cfg(any(feature = "assemble", feature = "inspect"))]
impl From<ControlBits> for Control {
    fn from(bits: ControlBits) -> Self {
        let barrier = |number| (number != ControlBits::NO_BARRIER).then_some(number);
        Self {
            stall: bits.stall(),
            yields: !bits.keeps_warp(),
            write_barrier: barrier(bits.write_barrier()),
            read_barrier: barrier(bits.read_barrier()),
            wait: bits.wait(),
            reuse: bits.reuse(),
            sched: bits.sched(),
        }
    }
}

/// The fields are those of an [`Instruction`](crate::chip::nvidia::Instruction). Where it may jump to is
/// a label in its first source, which `SYNC`, `BRK` and `CONT` have too.
#[derive(Clone, Copy)]
pub struct Line {
    pub op: Op,
    pub dst: [Operand; MAX_DSTS],
    pub src: [Operand; MAX_SRCS],
    pub guard: Guard,
    pub sets_cc: bool,
    pub join: bool,
    pub control: ControlBits,
}

const _: () = assert!(size_of::<Line>() <= 48);

impl Line {
    /// An unguarded one.
    #[inline]
    pub fn new(op: Op, dst: &[Operand], src: &[Operand]) -> Self {
        Self {
            op,
            dst: padded(dst),
            src: padded(src),
            guard: Guard::ALWAYS,
            sets_cc: false,
            join: false,
            control: ControlBits::stalling(1),
        }
    }

    /// An instruction with no control code, and its list of immediates. Each register has one word.
    #[cfg(any(feature = "assemble", feature = "internals"))]
    pub fn of(instruction: &Instruction) -> (Self, [u32; MAX_SRCS]) {
        let &Instruction { guard, op, dst, src, sets_cc, join, .. } = instruction;
        let mut list = [0; MAX_SRCS];
        let dst = dst.map(|result| match result {
            Dst::None => Operand::NONE,
            Dst::Reg(register) => Operand::fixed(register),
            Dst::Pred(predicate) => Operand::predicate(predicate),
        });
        let src: [_; MAX_SRCS] = core::array::from_fn(|position| {
            let Src { operand, neg, abs, not, part } = src[position];
            let mut listed = |bits| {
                list[position] = bits;
                Operand::listed(position)
            };
            let place = match operand {
                isa::Operand::None => Operand::NONE,
                isa::Operand::Reg(register) => Operand::fixed(register),
                isa::Operand::Pred(predicate) => Operand::predicate(predicate),
                isa::Operand::Imm(bits) => listed(bits),
                isa::Operand::LongImm(bits) => listed(bits).long(),
                isa::Operand::Const { bank, offset } => Operand::constant(bank.into(), offset),
            };
            place.negated_if(neg).with_abs(abs).inverted_if(not).with_part(part)
        });
        (Self { guard, sets_cc, join, ..Self::new(op, &dst, &src) }, list)
    }

    pub fn jump(op: Op, guard: Guard, target: Option<Label>) -> Self {
        Self { guard, ..Self::new(op, &[], &[target.map_or(Operand::NONE, Operand::label)]) }
    }

    #[inline]
    pub const fn target(&self) -> Option<Label> {
        self.src[0].as_label()
    }

    #[inline]
    pub fn is_branch(&self) -> bool {
        matches!(self.op, BRA)
    }

    /// Whether no lane goes on to the next line.
    #[inline]
    pub fn always_leaves(&self) -> bool {
        matches!(
            self.op,
            Op::Bra { condition: ALWAYS, .. }
                | Op::Brx { condition: ALWAYS, .. }
                | Op::Sync(ALWAYS)
                | Op::Brk(ALWAYS)
                | Op::Cont(ALWAYS)
                | Op::Ret(ALWAYS)
                | Op::Exit(ALWAYS)
        ) && self.guard == Guard::ALWAYS
    }
}

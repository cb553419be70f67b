//! The operand fields that Maxwell's forms share.

use super::IMMEDIATE_SIGN;
pub use crate::chip::nvidia::*;
pub use crate::reference::nvidia::decode::Sources;
pub use crate::reference::nvidia::decode::fields::{Fields, Kind};
pub use crate::reference::nvidia::decode::values::*;

pub const CC: u32 = 47;
pub const LONG_CC: u32 = 52;

pub fn guarded<const D: usize, const S: usize>(
    f: &Fields,
    op: Op,
    dst: [Dst; D],
    src: [Src; S],
) -> Option<Instruction> {
    Some(Instruction::new(op, dst, src).guarded(f.guard(16)))
}

/// An instruction with one register result, which may also set the condition code.
pub fn arithmetic<const S: usize>(f: &Fields, op: Op, src: [Src; S]) -> Option<Instruction> {
    let cc = if f.sources == Sources::LongImmediateB { LONG_CC } else { CC };
    Some(guarded(f, op, [d(f)], src)?.with_cc(f.flag(cc)))
}

pub fn set_predicates<const S: usize>(f: &Fields, op: Op, src: [Src; S]) -> Option<Instruction> {
    guarded(f, op, [f.pred_dst(3), f.pred_dst(0)], src)
}

pub fn d(f: &Fields) -> Dst {
    Dst::reg(f.byte(0..8))
}

/// The result's field as a source: a store's data, or a long form's addend.
pub fn data(f: &Fields) -> Src {
    f.register(0)
}

pub fn a(f: &Fields) -> Src {
    f.register(8)
}

pub fn b(f: &Fields, kind: Kind) -> Src {
    match f.sources {
        Sources::Registers => f.register(20),
        Sources::ConstantB => constant(f),
        Sources::ConstantC => f.register(39),
        Sources::LongImmediateB => Src::long_imm(f.unsigned(20..52)),
        Sources::ImmediateB => {
            kind.immediate(u32::from(f.flag(IMMEDIATE_SIGN)) << 19 | f.unsigned(20..39))
        }
    }
}

pub fn c(f: &Fields) -> Src {
    if f.sources == Sources::ConstantC { constant(f) } else { f.register(39) }
}

/// The predicate that selects, or that a comparison is combined with.
pub fn p(f: &Fields) -> Src {
    f.pred_src(39)
}

pub fn combine(f: &Fields) -> Option<BoolOp> {
    f.pick(45, BOOL_OP)
}

/// Rejects the word unless a predicate field, which the instruction set leaves out, holds `PT`.
pub fn no_predicate(f: &Fields, low: u32) -> Option<()> {
    (f.pred_dst(low) == Dst::PT).then_some(())
}

fn constant(f: &Fields) -> Src {
    Src::constant(f.byte(34..39), f.unsigned(20..34) as u16 * 4)
}

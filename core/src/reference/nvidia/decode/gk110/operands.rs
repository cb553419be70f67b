//! The operand fields that the later Kepler chips' forms share.

use super::IMMEDIATE_SIGN;
pub use crate::chip::nvidia::*;
pub use crate::reference::nvidia::decode::Sources;
pub use crate::reference::nvidia::decode::fields::{Fields, Kind};
pub use crate::reference::nvidia::decode::values::*;

/// An instruction with no join flag.
pub fn only_guarded<const D: usize, const S: usize>(
    f: &Fields,
    op: Op,
    dst: [Dst; D],
    src: [Src; S],
) -> Option<Instruction> {
    Some(Instruction::new(op, dst, src).guarded(f.guard(18)))
}

pub fn guarded<const D: usize, const S: usize>(
    f: &Fields,
    op: Op,
    dst: [Dst; D],
    src: [Src; S],
) -> Option<Instruction> {
    Some(Instruction { join: f.flag(22), ..only_guarded(f, op, dst, src)? })
}

pub fn sets_cc(f: &Fields) -> bool {
    f.flag(if f.sources == Sources::LongImmediateB { 55 } else { 50 })
}

/// An instruction with one register result, which may also set the condition code.
pub fn arithmetic<const S: usize>(f: &Fields, op: Op, src: [Src; S]) -> Option<Instruction> {
    Some(guarded(f, op, [d(f)], src)?.with_cc(sets_cc(f)))
}

pub fn set_predicates<const S: usize>(f: &Fields, op: Op, src: [Src; S]) -> Option<Instruction> {
    guarded(f, op, [f.pred_dst(5), f.pred_dst(2)], src)
}

pub fn d(f: &Fields) -> Dst {
    Dst::reg(f.byte(2..10))
}

/// The result's field as a source: a store's data, or a long form's addend.
pub fn data(f: &Fields) -> Src {
    f.register(2)
}

pub fn a(f: &Fields) -> Src {
    f.register(10)
}

pub fn b(f: &Fields, kind: Kind) -> Src {
    match f.sources {
        Sources::Registers => f.register(23),
        Sources::ConstantB => constant(f),
        Sources::ConstantC => f.register(42),
        Sources::ImmediateB => {
            kind.immediate(u32::from(f.flag(IMMEDIATE_SIGN)) << 19 | f.unsigned(23..42))
        }
        Sources::LongImmediateB => Src::long_imm(f.unsigned(23..55)),
    }
}

pub fn c(f: &Fields) -> Src {
    if f.sources == Sources::ConstantC { constant(f) } else { f.register(42) }
}

pub fn abc(f: &Fields, kind: Kind) -> [Src; 3] {
    [a(f), b(f, kind), c(f)]
}

/// The predicate that selects, or that a comparison is combined with.
pub fn p(f: &Fields) -> Src {
    f.pred_src(42)
}

pub fn combine(f: &Fields) -> Option<BoolOp> {
    f.pick(48, BOOL_OP)
}

fn constant(f: &Fields) -> Src {
    Src::constant(f.byte(37..42), f.unsigned(23..37) as u16 * 4)
}

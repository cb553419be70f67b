//! The operand fields that Fermi's forms share.

pub use crate::chip::Isa;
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
    Some(Instruction::new(op, dst, src).guarded(f.guard(10)))
}

pub fn guarded<const D: usize, const S: usize>(
    f: &Fields,
    op: Op,
    dst: [Dst; D],
    src: [Src; S],
) -> Option<Instruction> {
    Some(Instruction { join: f.flag(4), ..only_guarded(f, op, dst, src)? })
}

pub fn is_long(f: &Fields) -> bool {
    f.sources == Sources::LongImmediateB
}

pub fn sets_cc(f: &Fields) -> bool {
    f.flag(if is_long(f) { 58 } else { 48 })
}

/// An instruction with one register result, which may also set the condition code.
pub fn arithmetic<const S: usize>(f: &Fields, op: Op, src: [Src; S]) -> Option<Instruction> {
    Some(guarded(f, op, [d(f)], src)?.with_cc(sets_cc(f)))
}

pub fn set_predicates<const S: usize>(f: &Fields, op: Op, src: [Src; S]) -> Option<Instruction> {
    guarded(f, op, [f.pred_dst(17), f.pred_dst(14)], src)
}

fn number(f: &Fields, low: u32) -> Reg {
    const ZERO: u8 = 63;
    match f.byte(low..low + 6) {
        ZERO => Reg::ZERO,
        number => Reg(number),
    }
}

pub fn register(f: &Fields, low: u32) -> Src {
    Src::new(Operand::Reg(number(f, low)))
}

pub fn result(f: &Fields, low: u32) -> Dst {
    Dst::Reg(number(f, low))
}

pub fn d(f: &Fields) -> Dst {
    result(f, 14)
}

/// The result's field as a source: a store's data, or a long form's addend.
pub fn data(f: &Fields) -> Src {
    register(f, 14)
}

pub fn a(f: &Fields) -> Src {
    register(f, 20)
}

fn sources(f: &Fields) -> Sources {
    use Sources::*;
    if is_long(f) {
        LongImmediateB
    } else {
        [Registers, ConstantB, ConstantC, ImmediateB][f.unsigned(46..48) as usize]
    }
}

fn constant(f: &Fields) -> Src {
    Src::constant(f.byte(26..27) << 4 | f.byte(42..46), f.unsigned(28..42) as u16 * 4)
}

/// The second source of a form that has no third.
pub fn b(f: &Fields, kind: Kind) -> Option<Src> {
    Some(match sources(f) {
        Sources::Registers => register(f, 26),
        Sources::ConstantB => constant(f),
        Sources::ConstantC => return None,
        Sources::ImmediateB => kind.immediate(f.unsigned(26..46)),
        Sources::LongImmediateB => Src::long_imm(f.unsigned(26..58)),
    })
}

pub fn abc(f: &Fields, kind: Kind) -> [Src; 3] {
    match b(f, kind) {
        Some(b) if is_long(f) => [a(f), b, data(f)],
        Some(b) => [a(f), b, register(f, 49)],
        None => [a(f), register(f, 49), constant(f)],
    }
}

/// The predicate that selects, or that a comparison is combined with.
pub fn p(f: &Fields) -> Src {
    f.pred_src(49)
}

pub fn combine(f: &Fields) -> Option<BoolOp> {
    f.pick(53, BOOL_OP)
}

/// Kepler's result predicate in loads, stores and shuffles, which is in two pieces.
pub fn split_predicate(f: &Fields) -> Dst {
    Dst::pred(f.byte(58..59) << 2 | f.byte(8..10))
}

pub fn only_on(f: &Fields, isa: Isa) -> Option<()> {
    (f.isa == isa).then_some(())
}

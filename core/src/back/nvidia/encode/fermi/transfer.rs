//! Conversions, moves, predicate logic and what the lanes of a warp or a block do together.

use super::*;
use crate::error::unencodable;
use Class::{Memory, Other};

#[cfg_attr(not(target_os = "none"), inline(always))]
pub fn convert(w: &mut Word) -> bool {
    let (to, from) = match w.op() {
        Op::F2f { to, from, rounding, ftz, saturate } => {
            unary(w, Other, 0x10, float_kind(from));
            let (round, whole) = kepler_rounding(w, rounding, to, from);
            fields! { w: 5 => saturate, 7 => whole, 49..=50 => round, 55 => ftz, 56 => half_of(w, from) }
            (to.bits(), from.bits())
        }
        Op::F2i { to, from, round, ftz } => {
            unary(w, Other, 0x14, float_kind(from));
            fields! { w: 7 => to.is_signed(), 49..=50 => round, 55 => ftz, 56 => half_of(w, from) }
            (to.bits(), from.bits())
        }
        Op::I2f { to, from, round } => {
            unary(w, Other, 0x18, Kind::Integer);
            fields! { w: 9 => from.is_signed(), 49..=50 => round, 55..=56 => first_byte(from, w.part(A)) }
            (to.bits(), from.bits())
        }
        Op::I2i { to, from, saturate } => {
            unary(w, Other, 0x1c, Kind::Integer);
            fields! { w:
                5 => saturate, 7 => to.is_signed(), 9 => from.is_signed(),
                55..=56 => first_byte(from, w.part(A)),
            }
            (to.bits(), from.bits())
        }
        _ => return false,
    };
    fields! { w:
        6 => w.abs(A), 8 => w.neg(A), 20..=21 => Width(to), 23..=24 => Width(from), 48 => w.sets_cc(),
    }
    true
}

#[cfg_attr(not(target_os = "none"), inline(always))]
pub fn copy(w: &mut Word) -> bool {
    match w.op() {
        Op::Mov { lanes } => {
            fields! { w: 5..=8 => Unsigned(lanes, MASK) }
            if w.is_long(A) {
                opcode(w, Class::Long, 0x18);
                fields! { w: 14..=19 => w.dst(), 26..=57 => w.long_imm(A) }
            } else {
                unary(w, Other, 0x28, Kind::Integer);
            }
        }
        Op::Sel => {
            binary(w, Other, 0x20);
            fields! { w: 49..=52 => w.pred(C) }
        }
        Op::Pset { op, combine, float_result } => {
            predicate_logic(w, 0x08, op, combine);
            fields! { w: 5 => float_result, 14..=19 => w.dst(), 48 => w.sets_cc() }
        }
        Op::Psetp { op, combine } => {
            predicate_logic(w, 0x0c, op, combine);
            predicate_results(w);
        }
        #[cfg(feature = "all-instructions")]
        Op::Cset { condition, combine, float_result } => {
            opcode(w, Other, 0x00);
            combination(w, A, combine);
            fields! { w: 5 => float_result, 14..=19 => w.dst(), 20..=24 => condition, 48 => w.sets_cc() }
        }
        #[cfg(feature = "all-instructions")]
        Op::Csetp { condition, combine } => {
            opcode(w, Other, 0x04);
            predicate_results(w);
            combination(w, A, combine);
            fields! { w: 20..=24 => condition }
        }
        Op::S2r(register) => {
            opcode(w, Other, 0x2c);
            fields! { w: 14..=19 => w.dst(), 26..=33 => register }
        }
        Op::Nop => {
            opcode(w, Other, 0x40);
            fields! { w: 5..=9 => Condition::True }
        }
        _ => return false,
    }
    true
}

fn predicate_logic(w: &mut Word, top: u8, op: BoolOp, combine: BoolOp) {
    opcode(w, Other, top);
    fields! { w: 20..=23 => w.pred(A), 26..=29 => w.pred(B), 30..=31 => op }
    combination(w, C, combine);
}

#[cfg_attr(not(target_os = "none"), inline(always))]
pub fn warp(w: &mut Word) -> bool {
    match w.op() {
        Op::Vote(mode) => {
            opcode(w, Other, 0x48);
            fields! { w: 5..=6 => mode, 14..=19 => w.dst(), 20..=23 => w.pred(A), 54..=56 => w.pred_out(Second) }
        }
        Op::Shfl(mode) if w.isa == Isa::Sm30 => shuffle(w, mode),
        Op::Bar(mode) => barrier(w, mode),
        _ => return false,
    }
    true
}

fn shuffle(w: &mut Word, mode: ShuffleMode) {
    result_and_a(w, Memory, 0x88);
    let in_range = w.pred_out(Second);
    split_predicate(w, in_range);
    fields! { w: 55..=56 => mode }
    match w.operand(B) {
        Operand::Imm(lane) => fields! { w: 5 => true, 26..=30 => Unsigned(lane, WIDE_IMMEDIATE) },
        _ => fields! { w: 26..=31 => w.reg(B) },
    }
    match w.operand(C) {
        Operand::Imm(bounds) => {
            fields! { w: 6 => true, 42..=54 => Unsigned(bounds, WIDE_IMMEDIATE) }
        }
        _ => fields! { w: 49..=54 => w.reg(C) },
    }
}

/// A plain barrier is a count whose results are thrown away.
fn barrier(w: &mut Word, mode: BarrierMode) {
    use BarrierMode::{All, Any, Arrive, Count, Sync};
    const MODES: &[(BarrierMode, u8)] = &[(Sync, 0), (Count, 0), (All, 1), (Any, 2), (Arrive, 4)];
    let vote = barrier_vote(w, mode);
    let (count, outcome) = match mode {
        Sync | Arrive => (Reg::ZERO, Pred::TRUE),
        Count | All | Any => (w.dst(), w.pred_out(Second)),
    };
    let plain = (count, outcome, vote) == (Reg::ZERO, Pred::TRUE, Guard::ALWAYS);
    w.require(
        mode != Count || !plain,
        unencodable!("a count that counts nothing, which is `BAR.SYNC`"),
    );
    opcode(w, Other, 0x50);
    fields! { w: 5..=7 => Listed(mode, MODES, BARRIER), 14..=19 => count, 49..=52 => vote, 53..=55 => outcome }
    match w.operand(A) {
        Operand::Imm(number) => fields! { w: 20..=23 => Unsigned(number, BARRIER), 47 => true },
        _ => fields! { w: 20..=25 => w.reg(A) },
    }
    match w.operand(B) {
        Operand::Imm(threads) => {
            fields! { w: 26..=37 => Unsigned(threads, WIDE_IMMEDIATE), 46 => true }
        }
        _ => fields! { w: 26..=31 => w.reg(B) },
    }
}

//! Conversions, moves, predicate logic and what the lanes of a warp or a block do together.

use super::*;
use Kind::Integer;

#[cfg_attr(not(target_os = "none"), inline(always))]
pub fn convert(w: &mut Word) -> bool {
    let (to, from) = match w.op() {
        Op::F2f { to, from, rounding, ftz, saturate } => {
            unary(w, Forms(0xe54, 0xc54), float_kind(from));
            let (round, whole) = kepler_rounding(w, rounding, to, from);
            fields! { w: 42..=43 => round, 44 => half_of(w, from), 45 => whole, 47 => ftz, 53 => saturate }
            (to.bits(), from.bits())
        }
        Op::F2i { to, from, round, ftz } => {
            unary(w, Forms(0xe58, 0xc58), float_kind(from));
            fields! { w: 14 => to.is_signed(), 42..=43 => round, 44 => half_of(w, from), 47 => ftz }
            (to.bits(), from.bits())
        }
        Op::I2f { to, from, round } => {
            unary(w, Forms(0xe5c, 0xc5c), Integer);
            fields! { w: 15 => from.is_signed(), 42..=43 => round, 44..=45 => first_byte(from, w.part(A)) }
            (to.bits(), from.bits())
        }
        Op::I2i { to, from, saturate } => {
            unary(w, Forms(0xe60, 0xc60), Integer);
            fields! { w:
                14 => to.is_signed(), 15 => from.is_signed(), 44..=45 => first_byte(from, w.part(A)),
                53 => saturate,
            }
            (to.bits(), from.bits())
        }
        _ => return false,
    };
    fields! { w: 10..=11 => Width(to), 12..=13 => Width(from), 48 => w.neg(A), 50 => w.sets_cc(), 52 => w.abs(A) }
    true
}

#[cfg_attr(not(target_os = "none"), inline(always))]
pub fn copy(w: &mut Word) -> bool {
    match w.op() {
        Op::Mov { lanes } if w.is_long(A) => {
            opcode(w, 0x740);
            fields! { w: 2..=9 => w.dst(), 14..=17 => Unsigned(lanes, MASK), 23..=54 => w.long_imm(A) }
        }
        Op::Mov { lanes } => {
            unary(w, Forms(0xe4c, 0xc4c), Integer);
            fields! { w: 42..=45 => Unsigned(lanes, MASK) }
        }
        Op::Sel => {
            binary(w, Forms(0xe50, 0xc50), Integer);
            fields! { w: 42..=45 => w.pred(C) }
        }
        Op::Pset { op, combine, float_result } => {
            predicate_logic(w, 0x844, op, combine);
            fields! { w: 2..=9 => w.dst(), 47 => float_result, 50 => w.sets_cc() }
        }
        Op::Psetp { op, combine } => {
            predicate_logic(w, 0x848, op, combine);
            predicate_results(w);
        }
        #[cfg(feature = "all-instructions")]
        Op::Cset { condition, combine, float_result } => {
            opcode(w, 0x84c);
            combination(w, A, combine);
            fields! { w: 2..=9 => w.dst(), 10..=14 => condition, 47 => float_result, 50 => w.sets_cc() }
        }
        #[cfg(feature = "all-instructions")]
        Op::Csetp { condition, combine } => {
            opcode(w, 0x850);
            predicate_results(w);
            combination(w, A, combine);
            fields! { w: 10..=14 => condition }
        }
        #[cfg(feature = "all-instructions")]
        Op::P2r { flags: Flags::Predicates, byte } => {
            binary(w, Forms(0xe64, 0xc64), Integer);
            fields! { w: 42 => high_half(byte) }
        }
        #[cfg(feature = "all-instructions")]
        Op::R2p(Flags::Predicates) => {
            flexible(w, B, Forms(0xe68, 0xc68), Integer);
            fields! { w: 10..=17 => w.reg(A), 42 => high_half(w.part(A)) }
        }
        Op::S2r(register) => {
            opcode(w, 0x864);
            fields! { w: 2..=9 => w.dst(), 23..=30 => register }
        }
        Op::Nop => {
            opcode(w, 0x858);
            fields! { w: 10..=14 => Condition::True }
        }
        _ => return false,
    }
    true
}

fn predicate_logic(w: &mut Word, top: u16, op: BoolOp, combine: BoolOp) {
    opcode(w, top);
    fields! { w: 14..=17 => w.pred(A), 27..=28 => op, 32..=35 => w.pred(B) }
    combination(w, C, combine);
}

#[cfg_attr(not(target_os = "none"), inline(always))]
pub fn warp(w: &mut Word) -> bool {
    match w.op() {
        Op::Vote(mode) => {
            opcode(w, 0x86c);
            fields! { w: 2..=9 => w.dst(), 42..=45 => w.pred(A), 48..=50 => w.pred_out(Second), 51..=52 => mode }
        }
        Op::Shfl(mode) => shuffle(w, mode),
        Op::Bar(mode) => barrier(w, mode),
        #[cfg(feature = "all-instructions")]
        Op::B2r => {
            opcode(w, 0x85c);
            fields! { w: 2..=9 => w.dst(), 10..=17 => Reg::ZERO, 35 => true, 48..=50 => w.pred_out(Second) }
        }
        _ => return false,
    }
    true
}

fn shuffle(w: &mut Word, mode: ShuffleMode) {
    opcode(w, 0x788);
    result_and_a(w);
    fields! { w: 33..=34 => mode, 51..=53 => w.pred_out(Second) }
    match w.operand(B) {
        Operand::Imm(lane) => fields! { w: 23..=27 => Unsigned(lane, WIDE_IMMEDIATE), 31 => true },
        _ => fields! { w: 23..=30 => w.reg(B) },
    }
    match w.operand(C) {
        Operand::Imm(bounds) => {
            fields! { w: 32 => true, 37..=49 => Unsigned(bounds, WIDE_IMMEDIATE) }
        }
        _ => fields! { w: 42..=49 => w.reg(C) },
    }
}

fn barrier(w: &mut Word, mode: BarrierMode) {
    opcode(w, 0x854);
    fields! { w: 35..=39 => mode, 42..=45 => barrier_vote(w, mode) }
    match w.operand(A) {
        Operand::Imm(number) => fields! { w: 10..=17 => Unsigned(number, BARRIER), 47 => true },
        _ => fields! { w: 10..=17 => w.reg(A) },
    }
    match w.operand(B) {
        Operand::Imm(threads) => {
            fields! { w: 23..=34 => Unsigned(threads, WIDE_IMMEDIATE), 46 => true }
        }
        _ => fields! { w: 23..=30 => w.reg(B) },
    }
}

//! Conversions, moves, predicate logic and the exchanges between lanes.

use super::*;
use crate::error::unencodable;
use Kind::Integer;

#[cfg_attr(not(target_os = "none"), inline(always))]
pub fn convert(w: &mut Word) -> bool {
    match w.op() {
        Op::F2f { to, from, rounding, ftz, saturate } => {
            unary(w, forms(0x5ca8, 0x4ca8, 0x38a8), float_kind(from));
            convertible(w, to.bits(), from.bits());
            float_source(w, from);
            fields! { w: 8..=9 => Width(to.bits()), 44 => ftz, 50 => saturate }
            match (rounding, to == from) {
                (FloatRounding::Precision(Round::Nearest), _) => {}
                (FloatRounding::Precision(round), false) => fields! { w: 39..=40 => round },
                (FloatRounding::Integer(round), true) => {
                    fields! { w: 39..=40 => round, 42 => true }
                }
                #[cfg(feature = "all-instructions")]
                (FloatRounding::Pass, true) => fields! { w: 39 => true },
                _ => w.refuse(unencodable!("a rounding that does not suit the types")),
            }
        }
        Op::F2i { to, from, round, ftz } => {
            w.require(to.bits() > 8, unencodable!("a conversion from a float to a byte"));
            float_source(w, from);
            // A Switch converts a double to 16 bits too (nxgpucatch's `f2i.cpp`).
            convertible(w, to.bits().max(32), from.bits());
            unary(w, forms(0x5cb0, 0x4cb0, 0x38b0), float_kind(from));
            fields! { w:
                8..=9 => Width(to.bits()), 12 => to.is_signed(), 39..=40 => round, 44 => ftz,
            }
        }
        Op::I2f { to, from, round } => {
            convertible(w, to.bits(), from.bits());
            unary(w, forms(0x5cb8, 0x4cb8, 0x38b8), Integer);
            integer_source(w, from);
            fields! { w: 8..=9 => Width(to.bits()), 39..=40 => round }
        }
        Op::I2i { to, from, saturate } => {
            w.require(to.bits().max(from.bits()) < 64, unencodable!("a 64-bit type in `I2I`"));
            unary(w, forms(0x5ce0, 0x4ce0, 0x38e0), Integer);
            integer_source(w, from);
            fields! { w: 8..=9 => Width(to.bits()), 12 => to.is_signed(), 50 => saturate }
        }
        _ => return false,
    }
    fields! { w: 45 => w.neg(A), 47 => w.sets_cc(), 49 => w.abs(A) }
    true
}

/// The converter has no path between 64 bits and fewer than 32.
fn convertible(w: &mut Word, to: u32, from: u32) {
    w.require(
        to.max(from) < 64 || to.min(from) >= 32,
        unencodable!("a conversion between these sizes"),
    );
}

fn float_source(w: &mut Word, ty: FloatType) {
    fields! { w: 10..=11 => Width(ty.bits()), 41 => half_of(w, ty) }
}

fn integer_source(w: &mut Word, ty: IntType) {
    fields! { w: 10..=11 => Width(ty.bits()), 13 => ty.is_signed(), 41..=42 => first_byte(ty, w.part(A)) }
}

#[cfg_attr(not(target_os = "none"), inline(always))]
pub fn copy(w: &mut Word) -> bool {
    match w.op() {
        Op::Mov { lanes } if w.is_long(A) => {
            opcode(w, 0x0100);
            fields! { w: 0..=7 => w.dst(), 12..=15 => Unsigned(lanes, MASK), 20..=51 => w.long_imm(A) }
        }
        Op::Mov { lanes } => {
            unary(w, forms(0x5c98, 0x4c98, 0x3898), Integer);
            fields! { w: 39..=42 => Unsigned(lanes, MASK) }
        }
        Op::Sel => {
            binary(w, forms(0x5ca0, 0x4ca0, 0x38a0), Integer);
            fields! { w: 39..=42 => w.pred(C) }
        }
        Op::Pset { op, combine, float_result } => {
            opcode(w, 0x5088);
            predicate_logic(w, op, combine);
            fields! { w: 0..=7 => w.dst(), 44 => float_result, 47 => w.sets_cc() }
        }
        Op::Psetp { op, combine } => {
            opcode(w, 0x5090);
            predicate_results(w);
            predicate_logic(w, op, combine);
        }
        #[cfg(feature = "all-instructions")]
        Op::Cset { condition, combine, float_result } => {
            opcode(w, 0x5098);
            combination(w, A, combine);
            fields! { w: 0..=7 => w.dst(), 8..=12 => condition, 44 => float_result, 47 => w.sets_cc() }
        }
        #[cfg(feature = "all-instructions")]
        Op::Csetp { condition, combine } => {
            opcode(w, 0x50a0);
            predicate_results(w);
            combination(w, A, combine);
            fields! { w: 8..=12 => condition }
        }
        #[cfg(feature = "all-instructions")]
        Op::P2r { flags, byte } => {
            binary(w, forms(0x5ce8, 0x4ce8, 0x38e8), Integer);
            fields! { w: 40 => flags == Flags::ConditionCode, 41..=42 => first_byte(IntType::U8, byte) }
        }
        #[cfg(feature = "all-instructions")]
        Op::R2p(flags) => {
            flexible(w, B, forms(0x5cf0, 0x4cf0, 0x38f0), Integer);
            fields! { w:
                8..=15 => w.reg(A), 40 => flags == Flags::ConditionCode,
                41..=42 => first_byte(IntType::U8, w.part(A)),
            }
        }
        Op::S2r(register) => special_register(w, 0xf0c8, register),
        Op::Cs2r(register) => special_register(w, 0x50c8, register),
        Op::Vote(mode) => {
            opcode(w, 0x50d8);
            fields! { w:
                0..=7 => w.dst(), 39..=42 => w.pred(A), 45..=47 => w.pred_out(Second),
                48..=49 => mode,
            }
        }
        Op::Shfl(mode) => shuffle(w, mode),
        _ => return false,
    }
    true
}

fn predicate_logic(w: &mut Word, op: BoolOp, combine: BoolOp) {
    fields! { w: 12..=15 => w.pred(A), 24..=25 => op, 29..=32 => w.pred(B) }
    combination(w, C, combine);
}

fn special_register(w: &mut Word, top: u16, register: SpecialReg) {
    opcode(w, top);
    fields! { w: 0..=7 => w.dst(), 20..=27 => register }
}

fn shuffle(w: &mut Word, mode: ShuffleMode) {
    opcode(w, 0xef10);
    result_and_a(w);
    fields! { w: 30..=31 => mode, 48..=50 => w.pred_out(Second) }
    match w.operand(B) {
        Operand::Imm(lane) => fields! { w: 20..=24 => Unsigned(lane, WIDE_IMMEDIATE), 28 => true },
        _ => fields! { w: 20..=27 => w.reg(B) },
    }
    match w.operand(C) {
        Operand::Imm(bounds) => {
            fields! { w: 29 => true, 34..=46 => Unsigned(bounds, WIDE_IMMEDIATE) }
        }
        _ => fields! { w: 39..=46 => w.reg(C) },
    }
}

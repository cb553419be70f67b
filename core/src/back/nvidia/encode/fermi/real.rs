//! Floats and doubles.

use super::*;
use Class::{Double, Float};

#[cfg_attr(not(target_os = "none"), inline(always))]
fn operand_modifiers(w: &mut Word) {
    fields! { w: 6 => w.abs(B), 7 => w.abs(A), 8 => w.neg(B), 9 => w.neg(A) }
}

#[cfg_attr(not(target_os = "none"), inline(always))]
pub fn single(w: &mut Word) -> bool {
    match w.op() {
        Op::Fadd { round, ftz, saturate } if w.is_long(B) => {
            w.require(round == Round::Nearest && !saturate, LONG_FORM);
            long(w, 0x28);
            fields! { w: 5 => ftz, 7 => w.abs(A), 9 => w.neg(A) }
        }
        Op::Fadd { round, ftz, saturate } => {
            binary(w, Float, 0x50);
            operand_modifiers(w);
            fields! { w: 5 => ftz, 48 => w.sets_cc(), 49 => saturate, 55..=56 => round }
        }
        Op::Fmul { round, denormals, scale, saturate } => {
            fields! { w: 5 => saturate, 6..=7 => denormals }
            if w.is_long(B) {
                w.require(round == Round::Nearest && scale == Scale::One, LONG_FORM);
                long(w, 0x30);
            } else {
                binary(w, Float, 0x58);
                fields! { w: 48 => w.sets_cc(), 49..=51 => scale, 55..=56 => round, 57 => w.product_neg() }
            }
        }
        Op::Ffma { round, denormals, saturate } => {
            fields! { w: 5 => saturate, 6..=7 => denormals, 8 => w.neg(C), 9 => w.product_neg() }
            if w.is_long(B) {
                w.require(round == Round::Nearest, LONG_FORM);
                long(w, 0x20);
                w.addend_is_result();
            } else {
                ternary(w, Float, 0x30);
                fields! { w: 48 => w.sets_cc(), 55..=56 => round }
            }
        }
        Op::Fmnmx { ftz } => {
            binary(w, Float, 0x08);
            operand_modifiers(w);
            fields! { w: 5 => ftz, 48 => w.sets_cc(), 49..=52 => w.pred(C) }
        }
        Op::Fswz { source, lanes, round, ftz, ndv } => {
            result_and_a(w, Float, 0x48);
            fields! { w:
                5 => ftz, 6..=8 => source, 9 => ndv, 26..=31 => w.reg(B), 32..=39 => lanes,
                48 => w.sets_cc(), 55..=56 => round,
            }
        }
        Op::Mufu { function, saturate } => {
            result_and_a(w, Float, 0xc8);
            fields! { w: 5 => saturate, 7 => w.abs(A), 9 => w.neg(A), 26..=28 => function }
        }
        Op::Rro(reduction) => {
            unary(w, Float, 0x60, Kind::Float);
            fields! { w: 5 => reduction, 6 => w.abs(A), 8 => w.neg(A) }
        }
        _ => return false,
    }
    true
}

#[cfg_attr(not(target_os = "none"), inline(always))]
pub fn double(w: &mut Word) -> bool {
    match w.op() {
        Op::Dadd { round } => {
            binary(w, Double, 0x48);
            operand_modifiers(w);
            fields! { w: 55..=56 => round }
        }
        Op::Dmul { round } => {
            binary(w, Double, 0x50);
            fields! { w: 9 => w.product_neg(), 55..=56 => round }
        }
        Op::Dfma { round } => {
            ternary(w, Double, 0x20);
            fields! { w: 8 => w.neg(C), 9 => w.product_neg(), 55..=56 => round }
        }
        Op::Dmnmx => {
            binary(w, Double, 0x08);
            operand_modifiers(w);
            fields! { w: 49..=52 => w.pred(C) }
        }
        _ => return false,
    }
    fields! { w: 48 => w.sets_cc() }
    true
}

#[cfg_attr(not(target_os = "none"), inline(always))]
pub fn compare(w: &mut Word) -> bool {
    match w.op() {
        Op::Fset { compare, combine, ftz, float_result } => {
            set(w, Float, compare, combine);
            fields! { w: 5 => float_result, 59 => ftz }
        }
        Op::Dset { compare, combine, float_result } => {
            set(w, Double, compare, combine);
            fields! { w: 5 => float_result }
        }
        Op::Fsetp { compare, combine, ftz } => {
            set_predicates(w, Float, 0x20, compare, combine);
            fields! { w: 59 => ftz }
        }
        Op::Dsetp { compare, combine } => set_predicates(w, Double, 0x18, compare, combine),
        Op::Fcmp { compare, ftz } => {
            ternary(w, Float, 0x38);
            fields! { w: 5 => ftz, 55..=58 => compare }
            return true;
        }
        _ => return false,
    }
    operand_modifiers(w);
    true
}

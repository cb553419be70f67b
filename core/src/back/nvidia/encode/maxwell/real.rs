//! Floats and doubles.

use super::*;
use crate::chip::Isa;
use crate::error::unencodable;
use Kind::Float;

/// The signs and absolute values of a sum or a minimum.
#[cfg_attr(not(target_os = "none"), inline(always))]
fn operand_modifiers(w: &mut Word) {
    fields! { w: 45 => w.neg(B), 46 => w.abs(A), 48 => w.neg(A), 49 => w.abs(B) }
}

#[cfg_attr(not(target_os = "none"), inline(always))]
pub fn single(w: &mut Word) -> bool {
    match w.op() {
        Op::Fadd { round, ftz, saturate } if w.is_long(B) => {
            w.require(round == Round::Nearest && !saturate, LONG_FORM);
            long(w, 0x0800);
            fields! { w: 53 => w.neg(B), 54 => w.abs(A), 55 => ftz, 56 => w.neg(A), 57 => w.abs(B) }
        }
        Op::Fadd { round, ftz, saturate } => {
            binary(w, forms(0x5c58, 0x4c58, 0x3858), Float);
            operand_modifiers(w);
            fields! { w: 39..=40 => round, 44 => ftz, 47 => w.sets_cc(), 50 => saturate }
        }
        Op::Fmul { round, denormals, scale, saturate } if w.is_long(B) => {
            w.require(round == Round::Nearest && scale == Scale::One, LONG_FORM);
            long(w, 0x1e00);
            fields! { w: 53..=54 => denormals, 55 => saturate }
        }
        Op::Fmul { round, denormals, scale, saturate } => {
            binary(w, forms(0x5c68, 0x4c68, 0x3868), Float);
            fields! { w:
                39..=40 => round, 41..=43 => scale, 44..=45 => denormals, 47 => w.sets_cc(),
                48 => w.product_neg(), 50 => saturate,
            }
        }
        Op::Ffma { round, denormals, saturate } if w.is_long(B) => {
            w.require(round == Round::Nearest, LONG_FORM);
            long(w, 0x0c00);
            w.addend_is_result();
            fields! { w: 53..=54 => denormals, 55 => saturate, 56 => w.product_neg(), 57 => w.neg(C) }
        }
        Op::Ffma { round, denormals, saturate } => {
            ternary(w, forms(0x5980, 0x4980, 0x3280), 0x5180, Float);
            fields! { w:
                47 => w.sets_cc(), 48 => w.product_neg(), 49 => w.neg(C), 50 => saturate,
                51..=52 => round, 53..=54 => denormals,
            }
        }
        Op::Fmnmx { ftz } => {
            binary(w, forms(0x5c60, 0x4c60, 0x3860), Float);
            operand_modifiers(w);
            fields! { w: 39..=42 => w.pred(C), 44 => ftz, 47 => w.sets_cc() }
        }
        Op::Fswzadd { lanes, round, ftz, ndv } => {
            opcode(w, 0x50f8);
            result_and_a(w);
            fields! { w:
                20..=27 => w.reg(B), 28..=35 => lanes,
                38 => ndv, 39..=40 => round, 44 => ftz, 47 => w.sets_cc(),
            }
        }
        Op::Mufu { function, saturate } => {
            let lacking = function == MufuFunction::Sqrt && w.isa == Isa::Sm50;
            w.require(!lacking, unencodable!("`MUFU.SQRT` before sm52"));
            opcode(w, 0x5080);
            result_and_a(w);
            fields! { w: 20..=23 => function, 46 => w.abs(A), 48 => w.neg(A), 50 => saturate }
        }
        Op::Rro(reduction) => {
            unary(w, forms(0x5c90, 0x4c90, 0x3890), Float);
            fields! { w: 39 => reduction, 45 => w.neg(A), 49 => w.abs(A) }
        }
        _ => return false,
    }
    true
}

#[cfg_attr(not(target_os = "none"), inline(always))]
pub fn double(w: &mut Word) -> bool {
    match w.op() {
        Op::Dadd { round } => {
            binary(w, forms(0x5c70, 0x4c70, 0x3870), Float);
            operand_modifiers(w);
            fields! { w: 39..=40 => round }
        }
        Op::Dmul { round } => {
            binary(w, forms(0x5c80, 0x4c80, 0x3880), Float);
            fields! { w: 39..=40 => round, 48 => w.product_neg() }
        }
        Op::Dfma { round } => {
            ternary(w, forms(0x5b70, 0x4b70, 0x3670), 0x5370, Float);
            fields! { w: 48 => w.product_neg(), 49 => w.neg(C), 50..=51 => round }
        }
        Op::Dmnmx => {
            binary(w, forms(0x5c50, 0x4c50, 0x3850), Float);
            operand_modifiers(w);
            fields! { w: 39..=42 => w.pred(C) }
        }
        _ => return false,
    }
    fields! { w: 47 => w.sets_cc() }
    true
}

#[cfg_attr(not(target_os = "none"), inline(always))]
pub fn compare(w: &mut Word) -> bool {
    match w.op() {
        Op::Fset { compare, combine, ftz, float_result } => {
            set(w, forms(0x5800, 0x4800, 0x3000), compare, combine);
            fields! { w: 52 => float_result, 55 => ftz }
        }
        Op::Dset { compare, combine, float_result } => {
            set(w, forms(0x5900, 0x4900, 0x3200), compare, combine);
            fields! { w: 52 => float_result }
        }
        Op::Fsetp { compare, combine, ftz } => {
            set_predicates(w, forms(0x5bb0, 0x4bb0, 0x36b0), compare, combine);
            fields! { w: 47 => ftz }
        }
        Op::Dsetp { compare, combine } => {
            set_predicates(w, forms(0x5b80, 0x4b80, 0x3680), compare, combine);
        }
        Op::Fcmp { compare, ftz } => {
            ternary(w, forms(0x5ba0, 0x4ba0, 0x36a0), 0x53a0, Float);
            fields! { w: 47 => ftz, 48..=51 => compare }
        }
        #[cfg(feature = "all-instructions")]
        Op::Fchk => {
            flexible(w, B, forms(0x5c88, 0x4c88, 0x3888), Float);
            operand_modifiers(w);
            fields! { w: 3..=5 => w.pred_out(First), 8..=15 => w.reg(A) }
        }
        _ => return false,
    }
    true
}

fn set(w: &mut Word, forms: Forms, compare: FloatCompare, combine: BoolOp) {
    binary(w, forms, Float);
    combination(w, C, combine);
    fields! { w:
        43 => w.neg(A), 44 => w.abs(B), 47 => w.sets_cc(), 48..=51 => compare,
        53 => w.neg(B), 54 => w.abs(A),
    }
}

fn set_predicates(w: &mut Word, forms: Forms, compare: FloatCompare, combine: BoolOp) {
    predicate_results(w);
    flexible(w, B, forms, Float);
    combination(w, C, combine);
    fields! { w:
        6 => w.neg(B), 7 => w.abs(A), 8..=15 => w.reg(A), 43 => w.neg(A), 44 => w.abs(B),
        48..=51 => compare,
    }
}

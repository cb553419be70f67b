//! Floats and doubles.

use super::*;
use Kind::Float;

#[cfg_attr(not(target_os = "none"), inline(always))]
fn operand_modifiers(w: &mut Word) {
    fields! { w: 48 => w.neg(B), 49 => w.abs(A), 50 => w.sets_cc(), 51 => w.neg(A), 52 => w.abs(B) }
}

#[cfg_attr(not(target_os = "none"), inline(always))]
pub fn single(w: &mut Word) -> bool {
    match w.op() {
        Op::Fadd { round, ftz, saturate } if w.is_long(B) => {
            w.require(round == Round::Nearest && !saturate, LONG_FORM);
            long(w, Class::Wide, 0x400);
            fields! { w: 56 => w.neg(B), 57 => w.abs(A), 58 => ftz, 59 => w.neg(A), 60 => w.abs(B) }
        }
        Op::Fadd { round, ftz, saturate } => {
            binary(w, Forms(0xe2c, 0xc2c), Float);
            operand_modifiers(w);
            fields! { w: 42..=43 => round, 47 => ftz, 53 => saturate }
        }
        Op::Fmul { round, denormals, scale, saturate } if w.is_long(B) => {
            w.require(round == Round::Nearest && scale == Scale::One, LONG_FORM);
            long(w, Class::Plain, 0x200);
            fields! { w: 56..=57 => denormals, 58 => saturate }
        }
        Op::Fmul { round, denormals, scale, saturate } => {
            binary(w, Forms(0xe34, 0xc34), Float);
            fields! { w: 50 => w.sets_cc(), 51 => w.product_neg() }
            fields! { w: 42..=43 => round, 44..=46 => scale, 47..=48 => denormals, 53 => saturate }
        }
        Op::Ffma { round, denormals, saturate } if w.is_long(B) => {
            w.require(round == Round::Nearest, LONG_FORM);
            long(w, Class::Wide, 0x600);
            w.addend_is_result();
            fields! { w: 56..=57 => denormals, 58 => saturate, 59 => w.product_neg(), 60 => w.neg(C) }
        }
        Op::Ffma { round, denormals, saturate } => {
            ternary(w, Forms(0xcc0, 0x940), Float);
            fields! { w:
                50 => w.sets_cc(), 51 => w.product_neg(), 52 => w.neg(C), 53 => saturate,
                54..=55 => round, 56..=57 => denormals,
            }
        }
        Op::Fmnmx { ftz } => {
            binary(w, Forms(0xe30, 0xc30), Float);
            operand_modifiers(w);
            fields! { w: 42..=45 => w.pred(C), 47 => ftz }
        }
        Op::Fswz { source, lanes, round, ftz, ndv } => {
            opcode(w, 0x7fc);
            result_and_a(w);
            fields! { w:
                23..=30 => w.reg(B), 31..=38 => lanes, 41 => ndv, 42..=43 => round,
                44..=46 => source, 47 => ftz, 50 => w.sets_cc(),
            }
        }
        Op::Mufu { function, saturate } => {
            opcode(w, 0x840);
            result_and_a(w);
            fields! { w: 23..=25 => function, 49 => w.abs(A), 51 => w.neg(A), 53 => saturate }
        }
        Op::Rro(reduction) => {
            unary(w, Forms(0xe48, 0xc48), Float);
            fields! { w: 42 => reduction, 48 => w.neg(A), 52 => w.abs(A) }
        }
        _ => return false,
    }
    true
}

#[cfg_attr(not(target_os = "none"), inline(always))]
pub fn double(w: &mut Word) -> bool {
    match w.op() {
        Op::Dadd { round } => {
            binary(w, Forms(0xe38, 0xc38), Float);
            operand_modifiers(w);
            fields! { w: 42..=43 => round }
        }
        Op::Dmul { round } => {
            binary(w, Forms(0xe40, 0xc40), Float);
            fields! { w: 50 => w.sets_cc(), 51 => w.product_neg() }
            fields! { w: 42..=43 => round }
        }
        Op::Dfma { round } => {
            ternary(w, Forms(0xdb8, 0xb38), Float);
            fields! { w: 50 => w.sets_cc(), 51 => w.product_neg() }
            fields! { w: 52 => w.neg(C), 53..=54 => round }
        }
        Op::Dmnmx => {
            binary(w, Forms(0xe28, 0xc28), Float);
            operand_modifiers(w);
            fields! { w: 42..=45 => w.pred(C) }
        }
        _ => return false,
    }
    true
}

#[cfg_attr(not(target_os = "none"), inline(always))]
pub fn compare(w: &mut Word) -> bool {
    match w.op() {
        Op::Fset { compare, combine, ftz, float_result } => {
            set(w, Forms(0xc00, 0x800), compare, combine);
            fields! { w: 55 => float_result, 58 => ftz }
        }
        Op::Dset { compare, combine, float_result } => {
            set(w, Forms(0xc80, 0x900), compare, combine);
            fields! { w: 55 => float_result }
        }
        Op::Fsetp { compare, combine, ftz } => {
            set_pair(w, Forms(0xdd8, 0xb58), compare, combine);
            fields! { w: 50 => ftz }
        }
        Op::Dsetp { compare, combine } => set_pair(w, Forms(0xdc0, 0xb40), compare, combine),
        Op::Fcmp { compare, ftz } => {
            ternary(w, Forms(0xdd0, 0xb50), Float);
            fields! { w: 50 => ftz, 51..=54 => compare }
        }
        #[cfg(feature = "all-instructions")]
        Op::Fchk => {
            flexible(w, B, Forms(0xe44, 0xc44), Float);
            fields! { w:
                5..=7 => w.pred_out(First), 10..=17 => w.reg(A),
                48 => w.neg(B), 49 => w.abs(A), 51 => w.neg(A), 52 => w.abs(B),
            }
        }
        _ => return false,
    }
    true
}

fn set(w: &mut Word, forms: Forms, compare: FloatCompare, combine: BoolOp) {
    binary(w, forms, Float);
    combination(w, C, combine);
    fields! { w: 46 => w.neg(A), 50 => w.sets_cc(), 51..=54 => compare, 57 => w.abs(A) }
    fields! { w: 47 => w.abs(B), 56 => w.neg(B) }
}

fn set_pair(w: &mut Word, forms: Forms, compare: FloatCompare, combine: BoolOp) {
    set_predicates(w, forms, Float, combine);
    fields! { w: 9 => w.abs(A), 46 => w.neg(A), 51..=54 => compare }
    fields! { w: 8 => w.neg(B), 47 => w.abs(B) }
}

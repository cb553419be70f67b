//! Integer arithmetic, logic and shifts.

use super::*;
use Class::{Integer, Other};

/// `d = a, b` in the ordinary form or the one with a long immediate, which share their modifiers.
fn either_form(w: &mut Word, ordinary: u8, with_long: u8) {
    if w.is_long(B) {
        long(w, with_long);
    } else {
        binary(w, Integer, ordinary);
        fields! { w: 48 => w.sets_cc() }
    }
}

#[cfg_attr(not(target_os = "none"), inline(always))]
pub fn arithmetic(w: &mut Word) -> bool {
    match w.op() {
        Op::Iadd { saturate, extended, plus_one } => {
            either_form(w, 0x48, 0x08);
            fields! { w: 5 => saturate, 6 => extended, 8..=9 => w.sum_signs(plus_one) }
        }
        Op::Iscadd { shift, plus_one } => {
            either_form(w, 0x40, 0x40);
            fields! { w: 5..=9 => Unsigned(shift, SHIFT_COUNT) }
            match w.is_long(B) {
                true => w.require(!plus_one, LONG_FORM),
                false => fields! { w: 55..=56 => w.sum_signs(plus_one) },
            }
        }
        Op::Imul { signed_a, signed_b, high } => {
            either_form(w, 0x50, 0x10);
            fields! { w: 5 => signed_b, 6 => high, 7 => signed_a }
        }
        Op::Imad { signed_a, signed_b, high, saturate, extended, plus_one } => {
            fields! { w: 5 => signed_b, 6 => high, 7 => signed_a, 8..=9 => w.product_signs(plus_one) }
            if w.is_long(B) {
                w.require(!saturate && !extended, LONG_FORM);
                long(w, 0x00);
                w.addend_is_result();
            } else {
                ternary(w, Integer, 0x20);
                fields! { w: 48 => w.sets_cc(), 55 => extended, 56 => saturate }
            }
        }
        #[cfg(feature = "all-instructions")]
        Op::Isad { signed } => {
            ternary(w, Integer, 0x38);
            fields! { w: 5 => signed, 48 => w.sets_cc() }
        }
        #[cfg(feature = "all-instructions")]
        Op::Imadsp(parts) if w.isa == Isa::Sm30 => {
            ternary(w, Integer, 0x00);
            let [a, b, c] = multiplied_parts(w, parts);
            fields! { w: 5..=6 => b, 7..=9 => a, 48 => w.sets_cc(), 55..=56 => c }
        }
        _ => return false,
    }
    true
}

#[cfg_attr(not(target_os = "none"), inline(always))]
pub fn compare(w: &mut Word) -> bool {
    match w.op() {
        Op::Imnmx { signed, step } => {
            binary(w, Integer, 0x08);
            fields! { w: 5 => signed, 6..=7 => step, 48 => w.sets_cc(), 49..=52 => w.pred(C) }
        }
        Op::Iset { compare, signed, combine, extended, float_result } => {
            set(w, Integer, compare, combine);
            fields! { w: 5 => signed, 6 => extended, 7 => float_result }
        }
        Op::Isetp { compare, signed, combine, extended } => {
            set_predicates(w, Integer, 0x18, compare, combine);
            fields! { w: 5 => signed, 6 => extended }
        }
        Op::Icmp { compare, signed } => {
            ternary(w, Integer, 0x30);
            fields! { w: 5 => signed, 55..=58 => compare }
        }
        _ => return false,
    }
    true
}

#[cfg_attr(not(target_os = "none"), inline(always))]
pub fn bits(w: &mut Word) -> bool {
    match w.op() {
        Op::Lop { op, test, extended } => {
            w.no_result_test(test);
            either_form(w, 0x68, 0x38);
            fields! { w: 5 => extended, 6..=7 => op, 8 => w.not(B), 9 => w.not(A) }
        }
        Op::Shl { wrap, extended } => {
            binary(w, Integer, 0x60);
            fields! { w: 6 => extended, 9 => wrap, 48 => w.sets_cc() }
        }
        Op::Shr { signed, wrap, reverse, extended } => {
            binary(w, Integer, 0x58);
            fields! { w: 5 => signed, 7 => extended, 8 => reverse, 9 => wrap, 48 => w.sets_cc() }
        }
        Op::Bfe { signed, reverse } => {
            binary(w, Integer, 0x70);
            fields! { w: 5 => signed, 8 => reverse, 48 => w.sets_cc() }
        }
        Op::Bfi => {
            ternary(w, Integer, 0x28);
            fields! { w: 48 => w.sets_cc() }
        }
        Op::Flo { signed, shift_amount } => {
            unary(w, Integer, 0x78, Kind::Integer);
            fields! { w: 5 => signed, 6 => shift_amount, 8 => w.not(A), 48 => w.sets_cc() }
        }
        Op::Popc => {
            binary(w, Other, 0x54);
            fields! { w: 8 => w.not(B), 9 => w.not(A) }
        }
        Op::Prmt(mode) => {
            ternary(w, Other, 0x24);
            fields! { w: 5..=7 => mode }
        }
        _ => return false,
    }
    true
}

//! Integer arithmetic, logic and shifts.

use super::*;
use Kind::Integer;

#[cfg_attr(not(target_os = "none"), inline(always))]
pub fn arithmetic(w: &mut Word) -> bool {
    match w.op() {
        Op::Iadd { saturate, extended, plus_one } if w.is_long(B) => {
            w.require(!plus_one, LONG_FORM);
            long(w, Class::Immediate, 0x400);
            fields! { w: 56 => extended, 57 => saturate, 59 => w.neg(A) }
        }
        Op::Iadd { saturate, extended, plus_one } => {
            binary(w, Forms(0xe08, 0xc08), Integer);
            fields! { w: 46 => extended, 50 => w.sets_cc(), 51..=52 => w.sum_signs(plus_one), 53 => saturate }
        }
        Op::Iscadd { shift, plus_one } if w.is_long(B) => {
            w.require(!plus_one, LONG_FORM);
            long(w, Class::Wide, 0xa00);
            fields! { w: 56..=60 => Unsigned(shift, SHIFT_COUNT) }
        }
        Op::Iscadd { shift, plus_one } => {
            binary(w, Forms(0xe0c, 0xc0c), Integer);
            fields! { w: 42..=46 => Unsigned(shift, SHIFT_COUNT), 50 => w.sets_cc(), 51..=52 => w.sum_signs(plus_one) }
        }
        Op::Imul { signed_a, signed_b, high } if w.is_long(B) => {
            long(w, Class::Plain, 0x280);
            fields! { w: 56 => high, 57 => signed_a, 58 => signed_b }
        }
        Op::Imul { signed_a, signed_b, high } => {
            binary(w, Forms(0xe1c, 0xc1c), Integer);
            fields! { w: 42 => high, 43 => signed_a, 44 => signed_b, 50 => w.sets_cc() }
        }
        #[cfg(feature = "all-instructions")]
        Op::Imad { signed_a, signed_b, high, saturate, extended, plus_one } if w.is_long(B) => {
            w.require(!saturate && !extended, LONG_FORM);
            long(w, Class::Wide, 0x800);
            w.addend_is_result();
            fields! { w: 56 => high, 57 => signed_a, 58..=59 => w.product_signs(plus_one), 60 => signed_b }
        }
        Op::Imad { signed_a, signed_b, high, saturate, extended, plus_one } => {
            ternary(w, Forms(0xd00, 0xa00), Integer);
            fields! { w:
                50 => w.sets_cc(), 51 => signed_a, 52 => extended, 53 => saturate,
                54..=55 => w.product_signs(plus_one), 56 => signed_b, 57 => high,
            }
        }
        #[cfg(feature = "all-instructions")]
        Op::Isad { signed } => {
            ternary(w, Forms(0xdf4, 0xb74), Integer);
            fields! { w: 50 => w.sets_cc(), 51 => signed }
        }
        #[cfg(feature = "all-instructions")]
        Op::Imadsp(parts) => {
            ternary(w, Forms(0xd40, 0xa40), Integer);
            let [a, b, c] = multiplied_parts(w, parts);
            fields! { w: 50 => w.sets_cc(), 51..=53 => a, 54..=55 => c, 56..=57 => b }
        }
        _ => return false,
    }
    true
}

#[cfg_attr(not(target_os = "none"), inline(always))]
pub fn compare(w: &mut Word) -> bool {
    match w.op() {
        Op::Imnmx { signed, step } => {
            binary(w, Forms(0xe10, 0xc10), Integer);
            fields! { w: 42..=45 => w.pred(C), 46..=47 => step, 50 => w.sets_cc(), 51 => signed }
        }
        Op::Iset { compare, signed, combine, extended, float_result } => {
            binary(w, Forms(0xda8, 0xb28), Integer);
            combination(w, C, combine);
            fields! { w: 46 => extended, 47 => float_result, 50 => w.sets_cc(), 51 => signed, 52..=54 => compare }
        }
        Op::Isetp { compare, signed, combine, extended } => {
            set_predicates(w, Forms(0xdb0, 0xb30), Integer, combine);
            fields! { w: 46 => extended, 51 => signed, 52..=54 => compare }
        }
        Op::Icmp { compare, signed } => {
            ternary(w, Forms(0xda0, 0xb20), Integer);
            fields! { w: 51 => signed, 52..=54 => compare }
        }
        _ => return false,
    }
    true
}

#[cfg_attr(not(target_os = "none"), inline(always))]
pub fn bits(w: &mut Word) -> bool {
    match w.op() {
        Op::Lop { op, test, extended } if w.is_long(B) => {
            w.no_result_test(test);
            long(w, Class::Wide, 0x200);
            fields! { w: 56..=57 => op, 58 => w.not(A), 59 => w.not(B), 60 => extended }
        }
        Op::Lop { op, test, extended } => {
            w.no_result_test(test);
            binary(w, Forms(0xe20, 0xc20), Integer);
            fields! { w: 42 => w.not(A), 43 => w.not(B), 44..=45 => op, 46 => extended, 50 => w.sets_cc() }
        }
        Op::Shl { wrap, extended } => {
            binary(w, Forms(0xe24, 0xc24), Integer);
            fields! { w: 42 => wrap, 46 => extended, 50 => w.sets_cc() }
        }
        Op::Shr { signed, wrap, reverse, extended } => {
            binary(w, Forms(0xe14, 0xc14), Integer);
            fields! { w: 42 => wrap, 43 => reverse, 47 => extended, 50 => w.sets_cc(), 51 => signed }
        }
        #[cfg(feature = "all-instructions")]
        Op::Shf { right, ty, wrap, high, extended } => {
            funnel_operands(w, if right { Forms(0xe7c, 0xc7c) } else { Forms(0xdfc, 0xb7c) });
            fields! { w: 40..=41 => ty, 50 => w.sets_cc(), 51 => high, 52 => extended, 53 => wrap }
        }
        Op::Bfe { signed, reverse } => {
            binary(w, Forms(0xe00, 0xc00), Integer);
            fields! { w: 43 => reverse, 50 => w.sets_cc(), 51 => signed }
        }
        Op::Bfi => {
            ternary(w, Forms(0xdf8, 0xb78), Integer);
            fields! { w: 50 => w.sets_cc() }
        }
        Op::Flo { signed, shift_amount } => {
            unary(w, Forms(0xe18, 0xc18), Integer);
            fields! { w: 43 => w.not(A), 44 => shift_amount, 50 => w.sets_cc(), 51 => signed }
        }
        Op::Popc => {
            binary(w, Forms(0xe04, 0xc04), Integer);
            fields! { w: 42 => w.not(A), 43 => w.not(B) }
        }
        Op::Prmt(mode) => {
            ternary(w, Forms(0xde0, 0xb60), Integer);
            fields! { w: 51..=53 => mode }
        }
        _ => return false,
    }
    true
}

#[cfg(feature = "all-instructions")]
fn funnel_operands(w: &mut Word, Forms(register, immediate): Forms) {
    result_and_a(w);
    fields! { w: 42..=49 => w.reg(C) }
    if let Operand::Imm(count) = w.operand(B) {
        classed(w, Class::Immediate, immediate);
        fields! { w: 23..=28 => Unsigned(count, SHIFT_COUNT) }
    } else {
        opcode(w, register);
        fields! { w: 23..=30 => w.reg(B) }
    }
}

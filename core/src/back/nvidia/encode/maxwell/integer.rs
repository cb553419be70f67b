//! Integer arithmetic, logic and shifts.

use super::*;
use crate::error::unencodable;
use Kind::Integer;

#[cfg_attr(not(target_os = "none"), inline(always))]
pub fn add(w: &mut Word) -> bool {
    match w.op() {
        Op::Iadd { saturate, extended, plus_one } if w.is_long(B) => {
            long(w, 0x1c00);
            let signs = Signs { first: w.neg(A), second: false, plus_one };
            fields! { w: 53 => extended, 54 => saturate, 55..=56 => signs }
        }
        Op::Iadd { saturate, extended, plus_one } => {
            binary(w, forms(0x5c10, 0x4c10, 0x3810), Integer);
            let signs = w.sum_signs(plus_one);
            fields! { w: 43 => extended, 47 => w.sets_cc(), 48..=49 => signs, 50 => saturate }
        }
        Op::Iadd3 { shift, extended } => {
            binary(w, forms(0x5cc0, 0x4cc0, 0x38c0), Integer);
            fields! { w:
                39..=46 => w.reg(C), 47 => w.sets_cc(), 48 => extended,
                49 => w.neg(C), 50 => w.neg(B), 51 => w.neg(A),
            }
            if w.as_reg(B).is_some() {
                let half = |part| {
                    Among(part, &[Part::Whole, Part::H0, Part::H1], unencodable!("a byte selector"))
                };
                fields! { w:
                    31..=32 => half(w.part(C)), 33..=34 => half(w.part(B)),
                    35..=36 => half(w.part(A)), 37..=38 => shift,
                }
            } else {
                w.require(
                    shift == AddShift::None,
                    unencodable!("a shifted sum of anything but registers"),
                );
            }
        }
        Op::Iscadd { shift, plus_one } if w.is_long(B) => {
            w.require(!plus_one, LONG_FORM);
            long(w, 0x1400);
            fields! { w: 53..=57 => Unsigned(shift, SHIFT_COUNT) }
        }
        Op::Iscadd { shift, plus_one } => {
            binary(w, forms(0x5c18, 0x4c18, 0x3818), Integer);
            let signs = w.sum_signs(plus_one);
            fields! { w: 39..=43 => Unsigned(shift, SHIFT_COUNT), 47 => w.sets_cc(), 48..=49 => signs }
        }
        #[cfg(feature = "all-instructions")]
        Op::Lea { shift, high, extended } => lea(w, Unsigned(shift, SHIFT_COUNT), high, extended),
        _ => return false,
    }
    true
}

#[cfg(feature = "all-instructions")]
fn lea(w: &mut Word, shift: impl Value, high: bool, extended: bool) {
    result_and_a(w);
    fields! { w: 47 => w.sets_cc(), 48..=50 => w.pred_out(Second) }
    match w.operand(B) {
        _ if !high => {
            flexible(w, B, forms(0x5bd0, 0x4bd0, 0x36d0), Integer);
            fields! { w: 39..=43 => shift, 45 => w.neg(A), 46 => extended }
        }
        Operand::Const { bank, offset } => {
            opcode(w, 0x1800);
            constant(w, bank, offset);
            fields! { w: 39..=46 => w.reg(C), 51..=55 => shift, 56 => w.neg(A), 57 => extended }
        }
        _ => {
            opcode(w, 0x5bd8);
            fields! { w:
                20..=27 => w.reg(B), 28..=32 => shift, 37 => w.neg(A), 38 => extended,
                39..=46 => w.reg(C),
            }
        }
    }
}

#[cfg_attr(not(target_os = "none"), inline(always))]
pub fn multiply(w: &mut Word) -> bool {
    match w.op() {
        Op::Imul { signed_a, signed_b, high } if w.is_long(B) => {
            long(w, 0x1f00);
            fields! { w: 53 => high, 54 => signed_a, 55 => signed_b }
        }
        Op::Imul { signed_a, signed_b, high } => {
            binary(w, forms(0x5c38, 0x4c38, 0x3838), Integer);
            fields! { w: 39 => high, 40 => signed_a, 41 => signed_b, 47 => w.sets_cc() }
        }
        Op::Imad { signed_a, signed_b, high, saturate, extended, plus_one } => {
            let signs = w.product_signs(plus_one);
            if w.is_long(B) {
                w.require(!saturate && !extended, LONG_FORM);
                long(w, 0x1000);
                w.addend_is_result();
                fields! { w: 53 => high, 54 => signed_a, 55..=56 => signs, 57 => signed_b }
            } else {
                ternary(w, forms(0x5a00, 0x4a00, 0x3400), 0x5200, Integer);
                fields! { w:
                    47 => w.sets_cc(), 48 => signed_a, 49 => extended, 50 => saturate,
                    51..=52 => signs, 53 => signed_b, 54 => high,
                }
            }
        }
        Op::Xmad { signed_a, signed_b, shift_product, merge, addend, extended } => {
            result_and_a(w);
            fields! { w: 47 => w.sets_cc(), 48 => signed_a, 49 => signed_b, 53 => high_half(w.part(A)) }
            xmad(w, shift_product, merge, addend, extended);
        }
        _ => return false,
    }
    true
}

fn xmad(w: &mut Word, shift_product: bool, merge: bool, addend: XmadAddend, extended: bool) {
    match (w.as_constant(B), w.as_constant(C)) {
        (_, Some((bank, offset))) => {
            w.require(
                !shift_product && !merge,
                unencodable!("`.PSL` or `.MRG` with a constant addend"),
            );
            opcode(w, 0x5100);
            constant(w, bank, offset);
            fields! { w:
                39..=46 => w.reg(B), 50..=51 => addend, 52 => high_half(w.part(B)), 54 => extended,
            }
        }
        (Some((bank, offset)), _) => {
            opcode(w, 0x4e00);
            constant(w, bank, offset);
            fields! { w:
                39..=46 => w.reg(C), 50..=51 => addend, 52 => high_half(w.part(B)), 54 => extended,
                55 => shift_product, 56 => merge,
            }
        }
        _ => {
            if let Some(bits) = w.as_imm(B) {
                opcode(w, 0x3600);
                fields! { w: 20..=35 => Unsigned(bits, WIDE_IMMEDIATE) }
            } else {
                opcode(w, 0x5b00);
                fields! { w: 20..=27 => w.reg(B), 35 => high_half(w.part(B)) }
            }
            fields! { w:
                36 => shift_product, 37 => merge, 38 => extended, 39..=46 => w.reg(C),
                50..=52 => addend,
            }
        }
    }
}

#[cfg_attr(not(target_os = "none"), inline(always))]
pub fn compare(w: &mut Word) -> bool {
    match w.op() {
        Op::Imnmx { signed, step } => {
            binary(w, forms(0x5c20, 0x4c20, 0x3820), Integer);
            fields! { w: 39..=42 => w.pred(C), 43..=44 => step, 47 => w.sets_cc(), 48 => signed }
        }
        Op::Iset { compare, signed, combine, extended, float_result } => {
            binary(w, forms(0x5b50, 0x4b50, 0x3650), Integer);
            combination(w, C, combine);
            fields! { w:
                43 => extended, 44 => float_result, 47 => w.sets_cc(), 48 => signed,
                49..=51 => compare,
            }
        }
        Op::Isetp { compare, signed, combine, extended } => {
            predicate_results(w);
            flexible(w, B, forms(0x5b60, 0x4b60, 0x3660), Integer);
            combination(w, C, combine);
            fields! { w: 8..=15 => w.reg(A), 43 => extended, 48 => signed, 49..=51 => compare }
        }
        Op::Icmp { compare, signed } => {
            ternary(w, forms(0x5b40, 0x4b40, 0x3640), 0x5340, Integer);
            fields! { w: 48 => signed, 49..=51 => compare }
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
            long(w, 0x0400);
            fields! { w: 53..=54 => op, 55 => w.not(A), 56 => w.not(B), 57 => extended }
        }
        Op::Lop { op, test, extended } => {
            binary(w, forms(0x5c40, 0x4c40, 0x3840), Integer);
            fields! { w:
                39 => w.not(A), 40 => w.not(B), 41..=42 => op, 43 => extended, 44..=45 => test,
                47 => w.sets_cc(), 48..=50 => w.pred_out(Second),
            }
        }
        Op::Lop3 { table, test, extended } => lop3(w, Unsigned(table, MASK), test, extended),
        Op::Shl { wrap, extended } => {
            binary(w, forms(0x5c48, 0x4c48, 0x3848), Integer);
            fields! { w: 39 => wrap, 43 => extended, 47 => w.sets_cc() }
        }
        Op::Shr { signed, wrap, reverse, extended } => {
            binary(w, forms(0x5c28, 0x4c28, 0x3828), Integer);
            fields! { w: 39 => wrap, 40 => reverse, 44 => extended, 47 => w.sets_cc(), 48 => signed }
        }
        #[cfg(feature = "all-instructions")]
        Op::Shf { right, ty, wrap, high, extended } => {
            funnel_operands(w, right);
            fields! { w: 37..=38 => ty, 47 => w.sets_cc(), 48 => high, 49 => extended, 50 => wrap }
        }
        Op::Bfe { signed, reverse } => {
            binary(w, forms(0x5c00, 0x4c00, 0x3800), Integer);
            fields! { w: 40 => reverse, 47 => w.sets_cc(), 48 => signed }
        }
        Op::Bfi => {
            ternary(w, forms(0x5bf0, 0x4bf0, 0x36f0), 0x53f0, Integer);
            fields! { w: 47 => w.sets_cc() }
        }
        Op::Flo { signed, shift_amount } => {
            unary(w, forms(0x5c30, 0x4c30, 0x3830), Integer);
            fields! { w: 40 => w.not(A), 41 => shift_amount, 47 => w.sets_cc(), 48 => signed }
        }
        Op::Popc => {
            unary(w, forms(0x5c08, 0x4c08, 0x3808), Integer);
            fields! { w: 40 => w.not(A) }
        }
        Op::Prmt(mode) => {
            ternary(w, forms(0x5bc0, 0x4bc0, 0x36c0), 0x53c0, Integer);
            fields! { w: 48..=50 => mode }
        }
        _ => return false,
    }
    true
}

fn lop3(w: &mut Word, table: impl Value, test: ResultTest, extended: bool) {
    binary(w, forms(0x5be0, 0x0200, 0x3c00), Integer);
    fields! { w: 39..=46 => w.reg(C), 47 => w.sets_cc() }
    let b = w.operand(B);
    if let Operand::Reg(_) = b {
        fields! { w: 28..=35 => table, 36..=37 => test, 38 => extended, 48..=50 => w.pred_out(Second) }
        return;
    }
    w.no_result_test(test);
    match b {
        Operand::Imm(_) => fields! { w: 48..=55 => table, 57 => extended },
        _ => fields! { w: 48..=55 => table, 56 => extended },
    }
}

#[cfg(feature = "all-instructions")]
fn funnel_operands(w: &mut Word, right: bool) {
    result_and_a(w);
    fields! { w: 39..=46 => w.reg(C) }
    if let Operand::Imm(count) = w.operand(B) {
        opcode(w, if right { 0x38f8 } else { 0x36f8 });
        fields! { w: 20..=25 => Unsigned(count, SHIFT_COUNT) }
    } else {
        opcode(w, if right { 0x5cf8 } else { 0x5bf8 });
        fields! { w: 20..=27 => w.reg(B) }
    }
}

//! Pairs of half-precision numbers.

use super::*;
use crate::back::nvidia::encode::word::Source::D;
use crate::chip::Isa;
use crate::error::unencodable;

/// The opcodes of an operation. Its constant form is the immediate one with [`CONSTANT`] set.
struct HalfForms {
    register: u16,
    immediate: u16,
}

const CONSTANT: u16 = 0x0080;
/// The low bits of each half that the ordinary immediate has no room for.
const DROPPED: u32 = 6;

/// Whether a pair needs no long immediate.
pub fn fits_short_pair(bits: u32) -> bool {
    [bits as u16, (bits >> u16::BITS) as u16].iter().all(|half| half.trailing_zeros() >= DROPPED)
}

/// What the flexible source turned out to be. Most modifiers lie elsewhere beside a register.
#[derive(Clone, Copy, PartialEq)]
enum Form {
    Register,
    Constant,
    Immediate,
}

#[inline]
pub fn encode(w: &mut Word) -> bool {
    match w.op() {
        Op::Hadd2 { result, ftz, saturate } if w.is_long(B) => {
            long_pair(w, 0x2c00, result);
            fields! { w: 52 => saturate, 55 => ftz, 56 => w.neg(A) }
        }
        Op::Hadd2 { result, ftz, saturate } => {
            let form = two_sources(w, HalfForms { register: 0x5d10, immediate: 0x7a00 });
            arithmetic(w, form, result, C, saturate);
            sign_and_magnitude_of_b(w, form);
            fields! { w: 39 => ftz, 43 => w.neg(A), 44 => w.abs(A) }
        }
        Op::Hmul2 { result, denormals, saturate } if w.is_long(B) => {
            long_pair(w, 0x2a00, result);
            fields! { w: 52 => saturate, 55..=56 => denormals }
        }
        Op::Hmul2 { result, denormals, saturate } => {
            let form = two_sources(w, HalfForms { register: 0x5d08, immediate: 0x7800 });
            arithmetic(w, form, result, C, saturate);
            fields! { w: 39..=40 => denormals, 44 => w.abs(A) }
            match form {
                Form::Register => fields! { w: 30 => w.abs(B), 31 => w.product_neg() },
                Form::Constant => fields! { w: 43 => w.product_neg(), 54 => w.abs(B) },
                Form::Immediate => fields! { w: 43 => w.product_neg() },
            }
        }
        Op::Hfma2 { result, denormals, saturate } if w.is_long(B) => {
            w.require(!saturate, LONG_FORM);
            long_pair(w, 0x2800, result);
            w.addend_is_result();
            fields! { w: 52 => w.neg(C), 55..=56 => denormals }
        }
        Op::Hfma2 { result, denormals, saturate } => fused(w, result, denormals, saturate),
        #[cfg(feature = "all-instructions")]
        Op::Hset2 { compare, combine, ftz, float_result } => {
            let forms = HalfForms { register: 0x5d18, immediate: 0x7c00 };
            let form = comparison(w, forms, compare, combine, float_result);
            fields! { w: 0..=7 => w.dst() }
            match form {
                Form::Register => fields! { w: 30 => w.abs(B), 31 => w.neg(B), 50 => ftz },
                Form::Constant => fields! { w: 54 => ftz, 56 => w.neg(B) },
                Form::Immediate => fields! { w: 54 => ftz },
            }
        }
        #[cfg(feature = "all-instructions")]
        Op::Hsetp2 { compare, combine, ftz, both } => {
            let forms = HalfForms { register: 0x5d20, immediate: 0x7e00 };
            let form = comparison(w, forms, compare, combine, both);
            predicate_results(w);
            sign_and_magnitude_of_b(w, form);
            fields! { w: 6 => ftz }
        }
        _ => return false,
    }
    w.require(w.isa != Isa::Sm50, unencodable!("half-precision arithmetic before sm52"));
    true
}

fn swizzle(w: &mut Word, source: Source) -> Among<Part> {
    const SWIZZLES: &[Part] = &[Part::Whole, Part::Single, Part::LowTwice, Part::HighTwice];
    Among(w.part(source), SWIZZLES, unencodable!("a selector that is not a swizzle of halves"))
}

fn two_sources(w: &mut Word, forms: HalfForms) -> Form {
    fields! { w: 8..=15 => w.reg(A), 47..=48 => swizzle(w, A) }
    match w.operand(B) {
        Operand::Const { bank, offset } => {
            opcode(w, forms.immediate | CONSTANT);
            constant(w, bank, offset);
            Form::Constant
        }
        Operand::Imm(bits) => {
            let halves = [bits as u16, (bits >> u16::BITS) as u16];
            w.require(
                fits_short_pair(bits),
                unencodable!("a half that needs more than the form's 10 bits"),
            );
            let [low, high] =
                halves.map(|half| w.code(10, Unsigned(half >> DROPPED, WIDE_IMMEDIATE)));
            opcode(w, forms.immediate);
            fields! { w: 20..=29 => low, 30..=38 => high, 56 => high.above(9) }
            Form::Immediate
        }
        _ => {
            opcode(w, forms.register);
            fields! { w: 20..=27 => w.reg(B), 28..=29 => swizzle(w, B) }
            Form::Register
        }
    }
}

fn sign_and_magnitude_of_b(w: &mut Word, form: Form) {
    match form {
        Form::Register => fields! { w: 30 => w.abs(B), 31 => w.neg(B) },
        Form::Constant => fields! { w: 54 => w.abs(B), 56 => w.neg(B) },
        Form::Immediate => {}
    }
}

/// `kept` is the source that a merge takes its other half from.
fn arithmetic(w: &mut Word, form: Form, result: HalfResult, kept: Source, saturate: bool) {
    use HalfResult::{MergeHigh, MergeLow, Pair, Single};
    let code = Among(result, &[Pair, Single, MergeLow, MergeHigh], unencodable!("this result"));
    fields! { w: 0..=7 => w.dst(), 49..=50 => code }
    match form {
        Form::Register => fields! { w: 32 => saturate },
        _ => fields! { w: 52 => saturate },
    }
    if result.merges() {
        let same = w.reg(kept) == w.dst();
        w.require(same, unencodable!("a merge with another register than the result"));
    }
}

fn fused(w: &mut Word, result: HalfResult, denormals: Denormals, saturate: bool) {
    let (form, register) = match w.operand(C) {
        Operand::Const { bank, offset } => {
            opcode(w, 0x6080);
            constant(w, bank, offset);
            fields! { w: 8..=15 => w.reg(A), 47..=48 => swizzle(w, A) }
            (Form::Constant, B)
        }
        _ => (two_sources(w, HalfForms { register: 0x5d00, immediate: 0x7000 }), C),
    };
    arithmetic(w, form, result, D, saturate);
    fields! { w: 39..=46 => w.reg(register) }
    if form == Form::Register {
        fields! { w: 30 => w.neg(C), 31 => w.product_neg(), 35..=36 => swizzle(w, C), 37..=38 => denormals }
        return;
    }
    fields! { w: 51 => w.neg(C), 53..=54 => swizzle(w, register), 57..=58 => denormals }
    if form == Form::Constant {
        fields! { w: 56 => w.product_neg() }
    }
}

/// `variant` is `HSET2`'s `.BF`, or `HSETP2`'s `.H_AND`.
#[cfg(feature = "all-instructions")]
fn comparison(
    w: &mut Word,
    forms: HalfForms,
    compare: FloatCompare,
    combine: BoolOp,
    variant: bool,
) -> Form {
    let form = two_sources(w, forms);
    combination(w, C, combine);
    fields! { w: 43 => w.neg(A), 44 => w.abs(A) }
    match form {
        Form::Register => fields! { w: 35..=38 => compare, 49 => variant },
        _ => fields! { w: 49..=52 => compare, 53 => variant },
    }
    form
}

fn long_pair(w: &mut Word, top: u16, result: HalfResult) {
    w.require(result == HalfResult::Pair, LONG_FORM);
    opcode(w, top);
    result_and_a(w);
    fields! { w: 20..=51 => w.long_imm(B), 53..=54 => swizzle(w, A) }
}

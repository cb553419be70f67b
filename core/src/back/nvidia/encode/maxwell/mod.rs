//! Maxwell's bit layout. The fields are where nvdisasm reads them.

mod flow;
#[cfg(any(feature = "all-instructions", feature = "narrow-types"))]
pub mod half;
mod integer;
mod memory;
mod real;
mod texture;
mod transfer;
#[cfg(feature = "all-instructions")]
mod video;

use super::codes::*;
use super::rules::*;
use super::word::Output::{First, Second};
use super::word::Source::{A, B, C};
use super::word::{Kind, Source, Value, Word, fields};
use crate::chip::nvidia::*;

/// Returns whether the chip has the operation.
#[cfg_attr(not(target_os = "none"), inline(always))]
pub fn encode(w: &mut Word) -> bool {
    if flow::unguarded(w) {
        return true;
    }
    fields! { w: 16..=19 => w.guard() }
    #[cfg(feature = "all-instructions")]
    if video::encode(w) {
        return true;
    }
    #[cfg(any(feature = "all-instructions", feature = "narrow-types"))]
    if half::encode(w) {
        return true;
    }
    real::single(w)
        || real::double(w)
        || real::compare(w)
        || integer::add(w)
        || integer::multiply(w)
        || integer::compare(w)
        || integer::bits(w)
        || transfer::convert(w)
        || transfer::copy(w)
        || memory::access(w)
        || memory::attribute(w)
        || texture::sample(w)
        || texture::short_sample(w)
        || texture::surface(w)
        || flow::guarded(w)
}

/// Opcodes are written as the word's top 16 bits.
#[cfg_attr(not(target_os = "none"), inline(always))]
fn opcode(w: &mut Word, top: u16) {
    w.fixed(u64::from(top) << 48);
}

/// The opcodes of an operation, by the kind of its one flexible source.
#[derive(Clone, Copy)]
struct Forms {
    register: u16,
    constant: u16,
    immediate: u16,
}

const fn forms(register: u16, constant: u16, immediate: u16) -> Forms {
    Forms { register, constant, immediate }
}

#[cfg_attr(not(target_os = "none"), inline(always))]
fn constant(w: &mut Word, bank: u8, offset: u16) {
    fields! { w: 20..=33 => InWords(Unsigned(offset, FAR_OFFSET)), 34..=38 => Unsigned(bank, BANK) }
}

/// Writes the source that may be a register, a constant or an immediate, and so the opcode.
#[cfg_attr(not(target_os = "none"), inline(always))]
fn flexible(w: &mut Word, source: Source, forms: Forms, kind: Kind) {
    if let Some(reg) = w.as_reg(source) {
        opcode(w, forms.register);
        fields! { w: 20..=27 => reg }
    } else if let Some((bank, offset)) = w.as_constant(source) {
        opcode(w, forms.constant);
        constant(w, bank, offset);
    } else if let Some(bits) = w.as_imm(source) {
        opcode(w, forms.immediate);
        let short = w.short_imm(bits, kind);
        fields! { w: 20..=38 => short, 56 => short.above(19) }
    } else {
        w.refuse(OPERAND_KIND);
    }
}

/// `d = a`, where `a` is flexible.
fn unary(w: &mut Word, forms: Forms, kind: Kind) {
    fields! { w: 0..=7 => w.dst() }
    flexible(w, A, forms, kind);
}

/// The result and the first source, where most forms have them.
#[cfg_attr(not(target_os = "none"), inline(always))]
fn result_and_a(w: &mut Word) {
    fields! { w: 0..=7 => w.dst(), 8..=15 => w.reg(A) }
}

/// `d = a, b`, where `b` is flexible.
#[cfg_attr(not(target_os = "none"), inline(always))]
fn binary(w: &mut Word, forms: Forms, kind: Kind) {
    result_and_a(w);
    flexible(w, B, forms, kind);
}

/// `d = a, b, c`. The form `constant_c` has a constant for `c`, and `b` takes its field.
#[cfg_attr(not(target_os = "none"), inline(always))]
fn ternary(w: &mut Word, forms: Forms, constant_c: u16, kind: Kind) {
    if let Some((bank, offset)) = w.as_constant(C) {
        opcode(w, constant_c);
        result_and_a(w);
        constant(w, bank, offset);
        fields! { w: 39..=46 => w.reg(B) }
    } else {
        binary(w, forms, kind);
        fields! { w: 39..=46 => w.reg(C) }
    }
}

/// `d = a, b`, where `b` is a 32-bit immediate.
#[cfg_attr(not(target_os = "none"), inline(always))]
fn long(w: &mut Word, top: u16) {
    opcode(w, top);
    result_and_a(w);
    fields! { w: 20..=51 => w.long_imm(B), 52 => w.sets_cc() }
}

/// The two predicate results of a `SETP`.
fn predicate_results(w: &mut Word) {
    fields! { w: 0..=2 => w.pred_out(Second), 3..=5 => w.pred_out(First) }
}

/// The predicate that a comparison's outcome is combined with.
fn combination(w: &mut Word, source: Source, combine: BoolOp) {
    fields! { w: 39..=42 => w.pred(source), 45..=46 => combine }
}

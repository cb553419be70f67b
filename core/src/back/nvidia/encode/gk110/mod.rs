//! The bit layout of GK110, GK208 and GK20A. The fields are where nvdisasm and envydis read them.

mod flow;
mod integer;
mod memory;
mod real;
mod texture;
mod transfer;
#[cfg(feature = "all-instructions")]
mod vectors;
#[cfg(feature = "all-instructions")]
mod video;

use super::codes::*;
use super::rules::*;
use super::word::Output::{First, Second};
use super::word::Source::{A, B, C, D};
use super::word::{Kind, Source, Value, Word, fields};
use crate::chip::nvidia::*;

/// Returns whether the chip has the operation.
#[cfg_attr(not(target_os = "none"), inline(always))]
pub fn encode(w: &mut Word) -> bool {
    if flow::unguarded(w) {
        return true;
    }
    fields! { w: 18..=21 => w.guard() }
    if flow::guarded(w) {
        return true;
    }
    fields! { w: 22 => w.join() }
    #[cfg(feature = "all-instructions")]
    if video::encode(w) {
        return true;
    }
    real::single(w)
        || real::double(w)
        || real::compare(w)
        || integer::arithmetic(w)
        || integer::compare(w)
        || integer::bits(w)
        || transfer::convert(w)
        || transfer::copy(w)
        || transfer::warp(w)
        || memory::access(w)
        || memory::attribute(w)
        || texture::sample(w)
        || texture::surface(w)
}

/// The word's low two bits, which say how to read the opcode in its top 12.
#[derive(Clone, Copy)]
enum Class {
    /// Branches, global accesses and most long immediates.
    Wide,
    Immediate,
    Plain,
}

#[cfg_attr(not(target_os = "none"), inline(always))]
fn classed(w: &mut Word, class: Class, top: u16) {
    w.fixed(u64::from(top) << 52 | class as u64);
}

#[cfg_attr(not(target_os = "none"), inline(always))]
fn opcode(w: &mut Word, top: u16) {
    classed(w, Class::Plain, top);
}

/// The opcodes of an operation whose flexible source is a register, and an immediate.
#[derive(Clone, Copy)]
struct Forms(u16, u16);

/// Of the register form's two top bits, clearing one makes `b` a constant and the other `c`.
const B_IS_REGISTER: u16 = 0x800;
const C_IS_REGISTER: u16 = 0x400;

#[cfg_attr(not(target_os = "none"), inline(always))]
fn constant(w: &mut Word, bank: u8, offset: u16) {
    fields! { w: 23..=36 => InWords(Unsigned(offset, FAR_OFFSET)), 37..=41 => Unsigned(bank, BANK) }
}

/// Writes the source that may be a register, a constant or an immediate, and so the opcode.
#[cfg_attr(not(target_os = "none"), inline(always))]
fn flexible(w: &mut Word, source: Source, Forms(register, immediate): Forms, kind: Kind) {
    if let Some(reg) = w.as_reg(source) {
        opcode(w, register);
        fields! { w: 23..=30 => reg }
    } else if let Some((bank, offset)) = w.as_constant(source) {
        opcode(w, register & !B_IS_REGISTER);
        constant(w, bank, offset);
    } else if let Some(bits) = w.as_imm(source) {
        classed(w, Class::Immediate, immediate);
        let short = w.short_imm(bits, kind);
        fields! { w: 23..=41 => short, 59 => short.above(19) }
    } else {
        w.refuse(OPERAND_KIND);
    }
}

#[cfg_attr(not(target_os = "none"), inline(always))]
fn result_and_a(w: &mut Word) {
    fields! { w: 2..=9 => w.dst(), 10..=17 => w.reg(A) }
}

/// `d = a`, where `a` is flexible.
fn unary(w: &mut Word, forms: Forms, kind: Kind) {
    fields! { w: 2..=9 => w.dst() }
    flexible(w, A, forms, kind);
}

/// `d = a, b`, where `b` is flexible.
#[cfg_attr(not(target_os = "none"), inline(always))]
fn binary(w: &mut Word, forms: Forms, kind: Kind) {
    result_and_a(w);
    flexible(w, B, forms, kind);
}

/// `d = a, b, c`. If `c` is a constant, `b` takes its field.
#[cfg_attr(not(target_os = "none"), inline(always))]
fn ternary(w: &mut Word, forms: Forms, kind: Kind) {
    let Some((bank, offset)) = w.as_constant(C) else {
        binary(w, forms, kind);
        return fields! { w: 42..=49 => w.reg(C) };
    };
    opcode(w, forms.0 & !C_IS_REGISTER);
    result_and_a(w);
    constant(w, bank, offset);
    fields! { w: 42..=49 => w.reg(B) }
}

/// `d = a, b`, where `b` is a 32-bit immediate.
#[cfg_attr(not(target_os = "none"), inline(always))]
fn long(w: &mut Word, class: Class, top: u16) {
    classed(w, class, top);
    result_and_a(w);
    fields! { w: 23..=54 => w.long_imm(B), 55 => w.sets_cc() }
}

/// The predicate that a comparison's outcome is combined with.
fn combination(w: &mut Word, source: Source, combine: BoolOp) {
    fields! { w: 42..=45 => w.pred(source), 48..=49 => combine }
}

fn predicate_results(w: &mut Word) {
    fields! { w: 2..=4 => w.pred_out(Second), 5..=7 => w.pred_out(First) }
}

/// `p, q = a, b, r`
fn set_predicates(w: &mut Word, forms: Forms, kind: Kind, combine: BoolOp) {
    flexible(w, B, forms, kind);
    predicate_results(w);
    combination(w, C, combine);
    fields! { w: 10..=17 => w.reg(A) }
}

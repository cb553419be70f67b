//! The bit layout of Fermi and GK104. The fields are where envydis reads them.

mod flow;
mod integer;
mod memory;
mod real;
#[cfg(feature = "all-instructions")]
mod short;
mod texture;
mod transfer;
#[cfg(feature = "all-instructions")]
mod video;

use super::codes::*;
use super::rules::*;
use super::word::Output::{First, Second};
use super::word::Source::{A, B, C, D};
use super::word::{Kind, Source, Value, Word, fields};
use crate::chip::Isa;
use crate::chip::nvidia::*;

/// Returns whether the chip has the operation.
#[cfg_attr(not(target_os = "none"), inline(always))]
pub fn encode(w: &mut Word) -> bool {
    #[cfg(feature = "all-instructions")]
    if w.isa == Isa::Sm20 && w.is_short() {
        return short::encode(w);
    }
    if flow::unguarded(w) {
        return true;
    }
    fields! { w: 10..=13 => w.guard() }
    if flow::guarded(w) {
        return true;
    }
    fields! { w: 4 => w.join() }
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
        || if w.isa == Isa::Sm20 { texture::fermi_surface(w) } else { texture::kepler_surface(w) }
}

/// The word's low three bits, which say how to read the opcode in its top byte.
#[derive(Clone, Copy, PartialEq)]
enum Class {
    Float,
    Double,
    Long,
    Integer,
    Other,
    Memory,
    Fetch,
    Flow,
}

#[cfg_attr(not(target_os = "none"), inline(always))]
fn opcode(w: &mut Word, class: Class, top: u8) {
    w.fixed(u64::from(top) << 56 | class as u64);
}

/// The fifth bit of the bank lies apart from the others.
#[cfg_attr(not(target_os = "none"), inline(always))]
fn constant(w: &mut Word, bank: u8, offset: u16) {
    let bank = w.code(5, Unsigned(bank, BANK));
    fields! { w: 26 => bank.above(4), 28..=41 => InWords(Unsigned(offset, FAR_OFFSET)), 42..=45 => bank }
}

/// Writes the source that may be a register, a constant or an immediate.
#[cfg_attr(not(target_os = "none"), inline(always))]
fn flexible(w: &mut Word, source: Source, kind: Kind) {
    if let Some(reg) = w.as_reg(source) {
        fields! { w: 26..=31 => reg }
    } else if let Some((bank, offset)) = w.as_constant(source) {
        constant(w, bank, offset);
        fields! { w: 46 => true }
    } else if let Some(bits) = w.as_imm(source) {
        fields! { w: 26..=45 => w.short_imm(bits, kind), 46 => true, 47 => true }
    } else {
        w.refuse(OPERAND_KIND);
    }
}

impl Class {
    fn kind(self) -> Kind {
        if matches!(self, Self::Float | Self::Double) { Kind::Float } else { Kind::Integer }
    }
}

/// The opcode, the result and the first source, where most forms have them.
#[cfg_attr(not(target_os = "none"), inline(always))]
fn result_and_a(w: &mut Word, class: Class, top: u8) {
    opcode(w, class, top);
    fields! { w: 14..=19 => w.dst(), 20..=25 => w.reg(A) }
}

/// `d = a`, where `a` is flexible.
fn unary(w: &mut Word, class: Class, top: u8, kind: Kind) {
    opcode(w, class, top);
    fields! { w: 14..=19 => w.dst() }
    flexible(w, A, kind);
}

/// `d = a, b`, where `b` is flexible.
#[cfg_attr(not(target_os = "none"), inline(always))]
fn binary(w: &mut Word, class: Class, top: u8) {
    result_and_a(w, class, top);
    flexible(w, B, class.kind());
}

/// `d = a, b, c`. If `c` is a constant, `b` takes its field.
#[cfg_attr(not(target_os = "none"), inline(always))]
fn ternary(w: &mut Word, class: Class, top: u8) {
    if let Some((bank, offset)) = w.as_constant(C) {
        result_and_a(w, class, top);
        constant(w, bank, offset);
        fields! { w: 47 => true, 49..=54 => w.reg(B) }
    } else {
        binary(w, class, top);
        fields! { w: 49..=54 => w.reg(C) }
    }
}

/// `d = a, b`, where `b` is a 32-bit immediate.
#[cfg_attr(not(target_os = "none"), inline(always))]
fn long(w: &mut Word, top: u8) {
    result_and_a(w, Class::Long, top);
    fields! { w: 26..=57 => w.long_imm(B), 58 => w.sets_cc() }
}

/// The predicate that a comparison's outcome is combined with.
fn combination(w: &mut Word, source: Source, combine: BoolOp) {
    fields! { w: 49..=52 => w.pred(source), 53..=54 => combine }
}

fn predicate_results(w: &mut Word) {
    fields! { w: 14..=16 => w.pred_out(Second), 17..=19 => w.pred_out(First) }
}

/// `d = a, b, p`
fn set(w: &mut Word, class: Class, compare: impl Value, combine: BoolOp) {
    binary(w, class, 0x10);
    combination(w, C, combine);
    fields! { w: 48 => w.sets_cc(), 55..=58 => compare }
}

/// `p, q = a, b, r`
fn set_predicates(w: &mut Word, class: Class, top: u8, compare: impl Value, combine: BoolOp) {
    opcode(w, class, top);
    predicate_results(w);
    flexible(w, B, class.kind());
    combination(w, C, combine);
    fields! { w: 20..=25 => w.reg(A), 55..=58 => compare }
}

/// On GK104 this predicate is in two pieces.
fn split_predicate(w: &mut Word, pred: Pred) {
    let pred = w.code(3, pred);
    fields! { w: 8..=9 => pred, 58 => pred.above(2) }
}

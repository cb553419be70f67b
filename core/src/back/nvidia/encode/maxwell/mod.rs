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
use crate::error::{Result, unencodable};

/// Returns whether the chip has the operation.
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

/// An instruction's share of the control word, in which it has this slot.
pub fn control_bits(control: Control, slot: usize) -> Result<u64> {
    bitfield::bitfield! {
        struct Share(u32);
        u8;
        _, set_stall: 3, 0;
        _, set_keeps_warp: 4;
        _, set_write_barrier: 7, 5;
        _, set_read_barrier: 10, 8;
        _, set_wait: 16, 11;
        _, set_reuse: 20, 17;
    }
    const SHARE_BITS: usize = 21;
    const NO_BARRIER: u8 = 7;
    let Control { stall, yields, write_barrier, read_barrier, wait, reuse, .. } = control;
    let fault = match () {
        () if stall > Control::MAX_STALL => unencodable!("a stall over 15"),
        () if write_barrier.max(read_barrier) >= Some(Control::BARRIERS) => {
            unencodable!("a barrier past 5")
        }
        () if wait >> Control::BARRIERS != 0 => unencodable!("a wait on a barrier past 5"),
        () if reuse > 0xf => unencodable!("a reuse slot past 3"),
        () => {
            let mut share = Share(0);
            share.set_stall(stall);
            share.set_keeps_warp(!yields);
            share.set_write_barrier(write_barrier.unwrap_or(NO_BARRIER));
            share.set_read_barrier(read_barrier.unwrap_or(NO_BARRIER));
            share.set_wait(wait);
            share.set_reuse(reuse);
            return Ok(u64::from(share.0) << (SHARE_BITS * slot));
        }
    };
    Err(fault)
}

/// Opcodes are written as the word's top 16 bits.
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

fn constant(w: &mut Word, bank: u8, offset: u16) {
    fields! { w: 20..=33 => InWords(Unsigned(offset, FAR_OFFSET)), 34..=38 => Unsigned(bank, BANK) }
}

/// Writes the source that may be a register, a constant or an immediate, and so the opcode.
fn flexible(w: &mut Word, source: Source, forms: Forms, kind: Kind) {
    match w.operand(source) {
        Operand::Reg(reg) => {
            opcode(w, forms.register);
            fields! { w: 20..=27 => reg }
        }
        Operand::Const { bank, offset } => {
            opcode(w, forms.constant);
            constant(w, bank, offset);
        }
        Operand::Imm(bits) => {
            opcode(w, forms.immediate);
            let short = w.short_imm(bits, kind);
            fields! { w: 20..=38 => short, 56 => short.above(19) }
        }
        _ => w.refuse(OPERAND_KIND),
    }
}

/// `d = a`, where `a` is flexible.
fn unary(w: &mut Word, forms: Forms, kind: Kind) {
    fields! { w: 0..=7 => w.dst() }
    flexible(w, A, forms, kind);
}

/// The result and the first source, where most forms have them.
fn result_and_a(w: &mut Word) {
    fields! { w: 0..=7 => w.dst(), 8..=15 => w.reg(A) }
}

/// `d = a, b`, where `b` is flexible.
fn binary(w: &mut Word, forms: Forms, kind: Kind) {
    result_and_a(w);
    flexible(w, B, forms, kind);
}

/// `d = a, b, c`. The form `constant_c` has a constant for `c`, and `b` takes its field.
fn ternary(w: &mut Word, forms: Forms, constant_c: u16, kind: Kind) {
    if let Operand::Const { bank, offset } = w.operand(C) {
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

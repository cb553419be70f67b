//! Loads, stores, atomics and attributes.

use super::*;
use crate::error::unencodable;
use Class::{Fetch, Memory};

#[cfg_attr(not(target_os = "none"), inline(always))]
pub fn access(w: &mut Word) -> bool {
    let kepler = w.isa == Isa::Sm30;
    match w.op() {
        Op::Ld { access, uniform } => {
            w.require(!uniform, UNIFORM_SPACE);
            fields! { w: 8..=9 => kepler_load_policy(access.cache), 14..=19 => w.dst() }
            transfer(w, access, [0x80, 0xc0, 0xc1]);
        }
        Op::St(access) => {
            fields! { w: 8..=9 => store_policy(access.cache), 14..=19 => w.reg(B) }
            transfer(w, access, [0x90, 0xc8, 0xc9]);
        }
        Op::Ldslk { size, offset } => {
            near(w, if kepler { 0xa8 } else { 0xc4 }, size, offset);
            fields! { w: 14..=19 => w.dst() }
            match (w.pred_out(Second), kepler) {
                (locked, true) => split_predicate(w, locked),
                (locked, false) => fields! { w: 50..=52 => locked },
            }
        }
        Op::Stsul { size, offset } => {
            near(w, if kepler { 0xb8 } else { 0xcc }, size, offset);
            fields! { w: 14..=19 => w.reg(B) }
            match (w.pred_out(First), kepler) {
                (stored, true) => split_predicate(w, stored),
                (stored, false) => {
                    w.require(stored == Pred::TRUE, unencodable!("a result of `STSUL` on Fermi"))
                }
            }
        }
        Op::Ldc { size, indexing } => {
            result_and_a(w, Fetch, 0x14);
            let (bank, offset) = w.constant(B);
            fields! { w: 5..=7 => size, 8..=9 => indexing, 26..=41 => offset, 42..=46 => bank }
        }
        Op::Atom(atomic) => update(w, atomic),
        Op::Red(atomic) => {
            w.require(
                !matches!(atomic.op, AtomicOp::Exchange | AtomicOp::CompareSwap),
                unencodable!("an exchange with no result"),
            );
            atomic_operation(w, atomic);
            fields! { w: 26..=57 => Signed(atomic.offset, FAR_OFFSET) }
        }
        #[cfg(feature = "all-instructions")]
        Op::Cctl { op, cache, wide, offset } => {
            opcode(w, Memory, 0x98);
            fields! { w:
                5..=9 => op, 14..=19 => Reg::ZERO, 20..=25 => w.reg(A), 26..=27 => cache,
                28..=57 => InWords(Signed(offset, FAR_OFFSET)), 58 => wide,
            }
        }
        #[cfg(feature = "all-instructions")]
        Op::Cctll { op, offset } => {
            opcode(w, Memory, 0xd0);
            fields! { w:
                5..=9 => op, 14..=19 => Reg::ZERO, 20..=25 => w.reg(A),
                28..=49 => InWords(Signed(offset, FAR_OFFSET)),
            }
        }
        Op::Membar(scope) => {
            opcode(w, Memory, 0xe0);
            fields! { w: 5..=6 => kepler_scope(scope) }
        }
        _ => return false,
    }
    true
}

/// An access to local or shared memory.
fn near(w: &mut Word, top: u8, size: Size, offset: i32) {
    opcode(w, Memory, top);
    fields! { w: 5..=7 => size, 20..=25 => w.reg(A), 26..=49 => Signed(offset, FAR_OFFSET) }
}

fn transfer(w: &mut Word, access: Access, [generic, local, shared]: [u8; 3]) {
    let Access { space, size, wide, offset, .. } = access;
    suits_its_space(w, access);
    match space {
        Space::Generic => {
            opcode(w, Memory, generic);
            fields! { w: 5..=7 => size, 20..=25 => w.reg(A), 26..=57 => Signed(offset, FAR_OFFSET), 58 => wide }
        }
        Space::Local => near(w, local, size, offset),
        Space::Shared => near(w, shared, size, offset),
        Space::Global => w.refuse(GLOBAL_SPACE),
    }
}

fn atomic_operation(w: &mut Word, Atomic { space, op, ty, wide, .. }: Atomic) {
    use AtomicOp::{Add, CompareSwap, Exchange, Max, Min};
    // The type's lowest bit lies apart from the others.
    let code: u8 = match (ty, op) {
        (AtomicType::U32, _) => 4,
        (AtomicType::U64, Add | Exchange | CompareSwap) => 5,
        (AtomicType::S32, Add | Min | Max) => 7,
        (AtomicType::F32, Add) => 11,
        _ => w.instead(0, ATOMIC_TYPE),
    };
    let ty = w.code(4, Unsigned(code, ATOMIC_TYPE));
    w.require(space == Space::Global, ATOMIC_SPACE);
    opcode(w, Memory, 0x00);
    fields! { w:
        5..=8 => op, 9 => ty, 14..=19 => w.reg(B), 20..=25 => w.reg(A), 58 => wide,
        59..=61 => ty.above(1),
    }
}

fn update(w: &mut Word, atomic: Atomic) {
    atomic_operation(w, atomic);
    let new_value =
        if atomic.op == AtomicOp::CompareSwap { swapped_in(w, atomic.ty) } else { Reg::ZERO };
    let offset = w.code(20, Signed(atomic.offset, FAR_OFFSET));
    fields! { w: 26..=42 => offset, 43..=48 => w.dst(), 49..=54 => new_value, 55..=57 => offset.above(17), 62 => true }
}

#[cfg_attr(not(target_os = "none"), inline(always))]
pub fn attribute(w: &mut Word) -> bool {
    match w.op() {
        Op::Ald(attributes) => {
            attribute_access(w, 0x06, attributes);
            fields! { w: 9 => attributes.output, 14..=19 => w.dst(), 26..=31 => w.reg(B) }
        }
        Op::Ast(attributes) => {
            w.require(!attributes.output, OUTPUT_STORE);
            attribute_access(w, 0x0a, attributes);
            fields! { w: 26..=31 => w.reg(B), 49..=54 => w.reg(C) }
        }
        #[cfg(feature = "all-instructions")]
        Op::Al2p(Attributes { offset, words, output, patch }) if w.isa == Isa::Sm30 => {
            w.require(!patch, AL2P_MODIFIER);
            result_and_a(w, Fetch, 0x0c);
            fields! { w: 5..=6 => word_count(words), 9 => output, 32..=42 => Signed(offset, FAR_OFFSET) }
        }
        Op::Ipa { offset, mode, at, saturate } => {
            result_and_a(w, Class::Float, 0xc0);
            fields! { w:
                5 => saturate, 6..=7 => mode, 8..=9 => at, 26..=31 => w.reg(B),
                32..=41 => Unsigned(offset, FAR_OFFSET), 49..=54 => w.reg(C),
            }
        }
        Op::Vild { offset } => {
            result_and_a(w, Fetch, 0x00);
            fields! { w: 26..=41 => Signed(offset, FAR_OFFSET) }
        }
        Op::Pixld { info, offset } => {
            result_and_a(w, Fetch, 0x10);
            fields! { w: 5..=7 => info, 26..=33 => Signed(offset, FAR_OFFSET), 53..=55 => w.pred_out(Second) }
        }
        Op::Out(mode) => {
            binary(w, Fetch, 0x1c);
            fields! { w: 5..=6 => mode }
        }
        _ => return false,
    }
    true
}

fn attribute_access(w: &mut Word, top: u8, Attributes { offset, words, patch, .. }: Attributes) {
    opcode(w, Fetch, top);
    fields! { w: 5..=6 => word_count(words), 8 => patch, 20..=25 => w.reg(A), 32..=41 => Unsigned(offset, FAR_OFFSET) }
}

//! Loads, stores, atomics and attributes.

use super::*;

#[cfg_attr(not(target_os = "none"), inline(always))]
pub fn access(w: &mut Word) -> bool {
    match w.op() {
        Op::Ld { access, uniform } => {
            w.require(!uniform || access.space == Space::Generic, UNIFORM_SPACE);
            fields! { w: 2..=9 => w.dst() }
            let size = LoadSize { size: access.size, uniform };
            transfer(w, access, size, kepler_load_policy(access.cache), [0xc00, 0x7a0, 0x7a4]);
        }
        Op::St(access) => {
            fields! { w: 2..=9 => w.reg(B) }
            transfer(w, access, access.size, store_policy(access.cache), [0xe00, 0x7a8, 0x7ac]);
        }
        Op::Ldslk { size, offset } => {
            near(w, 0x774, size, offset);
            fields! { w: 2..=9 => w.dst(), 48..=50 => w.pred_out(Second) }
        }
        Op::Stsul { size, offset } => {
            near(w, 0x784, size, offset);
            fields! { w: 2..=9 => w.reg(B), 48..=50 => w.pred_out(First) }
        }
        Op::Ldc { size, indexing } => {
            opcode(w, 0x7c8);
            result_and_a(w);
            let (bank, offset) = w.constant(B);
            fields! { w: 23..=38 => offset, 39..=43 => bank, 47..=48 => indexing, 51..=53 => size }
        }
        Op::Atom(atomic) => update(w, atomic),
        #[cfg(feature = "all-instructions")]
        Op::Cctl { op, cache, wide, offset } => {
            opcode(w, 0x7b0);
            fields! { w:
                2..=5 => op, 6..=7 => cache, 10..=17 => w.reg(A),
                23..=54 => Signed(offset, FAR_OFFSET), 55 => wide,
            }
        }
        #[cfg(feature = "all-instructions")]
        Op::Cctll { op, offset } => {
            opcode(w, 0x7c0);
            fields! { w: 2..=5 => op, 10..=17 => w.reg(A), 25..=46 => InWords(Signed(offset, FAR_OFFSET)) }
        }
        Op::Membar(scope) => {
            opcode(w, 0x7cc);
            fields! { w: 10..=11 => kepler_scope(scope) }
        }
        _ => return false,
    }
    true
}

/// An access to local or shared memory.
fn near(w: &mut Word, top: u16, size: impl Value, offset: i32) {
    opcode(w, top);
    fields! { w: 10..=17 => w.reg(A), 23..=46 => Signed(offset, FAR_OFFSET), 51..=53 => size }
}

fn transfer(
    w: &mut Word,
    access: Access,
    size: impl Value,
    policy: impl Value,
    [generic, local, shared]: [u16; 3],
) {
    let Access { space, wide, offset, .. } = access;
    suits_its_space(w, access);
    match space {
        Space::Generic => {
            classed(w, Class::Wide, generic);
            fields! { w:
                10..=17 => w.reg(A), 23..=54 => Signed(offset, FAR_OFFSET), 55 => wide,
                56..=58 => size, 59..=60 => policy,
            }
        }
        Space::Local => {
            near(w, local, size, offset);
            fields! { w: 47..=48 => policy }
        }
        Space::Shared => near(w, shared, size, offset),
        Space::Global => w.refuse(GLOBAL_SPACE),
    }
}

fn update(w: &mut Word, Atomic { space, op, ty, wide, offset }: Atomic) {
    w.require(space == Space::Global, ATOMIC_SPACE);
    result_and_a(w);
    fields! { w: 23..=30 => w.reg(B), 31..=50 => Signed(offset, FAR_OFFSET), 51 => wide }
    if op == AtomicOp::CompareSwap {
        opcode(w, 0x778);
        swapped_in(w, ty);
        fields! { w: 52 => swap_type(ty) }
    } else {
        w.require(ty != AtomicType::F16x2, ATOMIC_TYPE);
        opcode(w, 0x680);
        fields! { w: 52..=54 => ty, 55..=58 => op }
    }
}

#[cfg_attr(not(target_os = "none"), inline(always))]
pub fn attribute(w: &mut Word) -> bool {
    match w.op() {
        Op::Ald(attributes) => {
            attribute_access(w, 0x7ec, attributes);
            fields! { w: 2..=9 => w.dst(), 35 => attributes.output, 42..=49 => w.reg(B) }
        }
        Op::Ast(attributes) => {
            w.require(!attributes.output, OUTPUT_STORE);
            attribute_access(w, 0x7f0, attributes);
            fields! { w: 2..=9 => w.reg(B), 42..=49 => w.reg(C) }
        }
        #[cfg(feature = "all-instructions")]
        Op::Al2p(Attributes { offset, words, output, patch }) => {
            w.require(!patch, AL2P_MODIFIER);
            opcode(w, 0x7d0);
            result_and_a(w);
            fields! { w: 23..=33 => Signed(offset, FAR_OFFSET), 35 => output, 50..=51 => word_count(words) }
        }
        Op::Ipa { offset, mode, at, saturate } => {
            opcode(w, 0x748);
            result_and_a(w);
            fields! { w:
                23..=30 => w.reg(B), 31..=40 => Unsigned(offset, FAR_OFFSET), 42..=49 => w.reg(C),
                50 => saturate, 51..=52 => at, 53..=54 => mode,
            }
        }
        Op::Vild { offset } => {
            opcode(w, 0x7f8);
            result_and_a(w);
            fields! { w: 23..=30 => Signed(offset, FAR_OFFSET) }
        }
        Op::Pixld { info, offset } => {
            opcode(w, 0x7f4);
            result_and_a(w);
            fields! { w: 23..=30 => Signed(offset, FAR_OFFSET), 34..=36 => info, 48..=50 => w.pred_out(Second) }
        }
        Op::Out(mode) => {
            binary(w, Forms(0xdf0, 0xb70), Kind::Integer);
            fields! { w: 42..=43 => mode }
        }
        _ => return false,
    }
    true
}

fn attribute_access(w: &mut Word, top: u16, Attributes { offset, words, patch, .. }: Attributes) {
    opcode(w, top);
    fields! { w: 10..=17 => w.reg(A), 23..=32 => Unsigned(offset, FAR_OFFSET), 34 => patch, 50..=51 => word_count(words) }
}

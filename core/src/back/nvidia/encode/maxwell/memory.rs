//! Loads, stores, atomics and attributes.

use super::*;
use crate::error::unencodable;

pub fn load_policy(cache: Cache) -> Among<Cache> {
    use Cache::{Default, Global, Incoherent, Volatile};
    Among(cache, &[Default, Global, Incoherent, Volatile], CACHE_POLICY)
}

#[cfg_attr(not(target_os = "none"), inline(always))]
pub fn access(w: &mut Word) -> bool {
    match w.op() {
        Op::Ld { access, uniform } => load(w, access, uniform),
        Op::St(access) => {
            let top = match access.space {
                Space::Generic => 0xa000,
                Space::Global => 0xeed8,
                Space::Local => 0xef50,
                Space::Shared => 0xef58,
            };
            fields! { w: 0..=7 => w.reg(B) }
            transfer(w, top, access, access.size, store_policy(access.cache), C);
        }
        Op::Ldc { size, indexing } => {
            w.require(size != Size::B128, unencodable!("a 128-bit constant load"));
            opcode(w, 0xef90);
            result_and_a(w);
            let (bank, offset) = w.constant(B);
            fields! { w: 20..=35 => offset, 36..=40 => bank, 44..=45 => indexing, 48..=50 => size }
        }
        Op::Atom(atomic) => update(w, atomic),
        Op::Red(Atomic { space, op, ty, wide, offset }) => {
            w.require(space == Space::Global, ATOMIC_SPACE);
            opcode(w, 0xebf8);
            fields! { w:
                0..=7 => w.reg(B), 8..=15 => w.reg(A), 20..=22 => ty, 23..=25 => op,
                28..=47 => Signed(offset, FAR_OFFSET), 48 => wide,
            }
        }
        #[cfg(feature = "all-instructions")]
        Op::Cctl { op, cache, wide, offset } => {
            invalidates_all_alone(w, op, offset);
            opcode(w, 0xef60);
            fields! { w:
                0..=3 => op, 4..=6 => cache, 8..=15 => w.reg(A),
                22..=51 => InWords(Signed(offset, FAR_OFFSET)), 52 => wide,
            }
        }
        #[cfg(feature = "all-instructions")]
        Op::Cctll { op, offset } => {
            invalidates_all_alone(w, op, offset);
            opcode(w, 0xef80);
            fields! { w: 0..=3 => op, 8..=15 => w.reg(A), 22..=43 => InWords(Signed(offset, FAR_OFFSET)) }
        }
        Op::Membar(scope) => {
            opcode(w, 0xef98);
            let (reach, invalidates) = match scope {
                MemoryScope::DeviceInvalidating => (MemoryScope::Device, true),
                MemoryScope::SystemInvalidating => (MemoryScope::System, true),
                plain => (plain, false),
            };
            let reaches = &[
                MemoryScope::Block,
                MemoryScope::Device,
                MemoryScope::System,
                MemoryScope::Channel,
            ];
            fields! { w: 0 => invalidates, 8..=9 => Among(reach, reaches, unencodable!("this scope")) }
        }
        _ => return false,
    }
    true
}

fn load(w: &mut Word, access: Access, uniform: bool) {
    use Cache::{Default, Incoherent, LastUse, Volatile};
    let (top, policy) = match access.space {
        Space::Generic => (0x8000, load_policy(access.cache)),
        Space::Global => (0xeed0, load_policy(access.cache)),
        Space::Local => {
            (0xef40, Among(access.cache, &[Default, LastUse, Incoherent, Volatile], CACHE_POLICY))
        }
        Space::Shared => (0xef48, load_policy(access.cache)),
    };
    fields! { w: 0..=7 => w.dst() }
    let shared = access.space == Space::Shared;
    if shared {
        fields! { w: 44 => uniform }
    }
    w.require(!uniform || access.space != Space::Local, UNIFORM_SPACE);
    let size = LoadSize { size: access.size, uniform: uniform && !shared };
    transfer(w, top, access, size, policy, B);
}

/// The source `window` of a generic access is a predicate that says which memory it means.
fn transfer(
    w: &mut Word,
    top: u16,
    access: Access,
    size: impl Value,
    policy: impl Value,
    window: Source,
) {
    let Access { space, wide, .. } = access;
    let offset = Signed(access.offset, FAR_OFFSET);
    opcode(w, top);
    fields! { w: 8..=15 => w.reg(A) }
    suits_its_space(w, access);
    match space {
        Space::Generic => {
            let given = w.operand(window) != Operand::None;
            let Guard { pred, not } = if given { w.pred(window) } else { Guard::ALWAYS };
            w.require(
                !not && given != (pred == Pred::TRUE),
                unencodable!("this predicate on an access"),
            );
            fields! { w: 20..=51 => offset, 52 => wide, 53..=55 => size, 56..=57 => policy, 58..=60 => pred }
        }
        Space::Global => {
            fields! { w: 20..=43 => offset, 45 => wide, 46..=47 => policy, 48..=50 => size }
        }
        Space::Local => fields! { w: 20..=43 => offset, 44..=45 => policy, 48..=50 => size },
        Space::Shared => fields! { w: 20..=43 => offset, 48..=50 => size },
    }
}

fn update(w: &mut Word, Atomic { space, op, ty, wide, offset }: Atomic) {
    use AtomicType::{S32, S64, U32, U64};
    let offset = Signed(offset, FAR_OFFSET);
    let swap = op == AtomicOp::CompareSwap;
    result_and_a(w);
    fields! { w: 20..=27 => w.reg(B) }
    if swap {
        swapped_in(w, ty);
    }
    match space {
        Space::Global if swap => {
            opcode(w, 0xeef0);
            fields! { w: 28..=47 => offset, 48 => wide, 49 => swap_type(ty) }
        }
        Space::Global => {
            opcode(w, 0xed00);
            fields! { w: 28..=47 => offset, 48 => wide, 49..=51 => ty, 52..=55 => op }
        }
        Space::Shared if wide => w.refuse(NO_WIDE_ADDRESS),
        Space::Shared if swap => {
            opcode(w, 0xee40);
            fields! { w: 30..=51 => InWords(offset), 52 => swap_type(ty) }
        }
        Space::Shared => {
            opcode(w, 0xec00);
            let ty = Among(ty, &[U32, S32, U64, S64], ATOMIC_TYPE);
            fields! { w: 28..=29 => ty, 30..=51 => InWords(offset), 52..=55 => op }
        }
        Space::Generic | Space::Local => w.refuse(ATOMIC_SPACE),
    }
}

#[cfg_attr(not(target_os = "none"), inline(always))]
pub fn attribute(w: &mut Word) -> bool {
    match w.op() {
        Op::Ald(attributes) => {
            attribute_access(w, 0xefd8, attributes);
            fields! { w: 0..=7 => w.dst(), 32 => attributes.output, 39..=46 => w.reg(B) }
        }
        Op::Ast(attributes) => {
            w.require(!attributes.output, OUTPUT_STORE);
            attribute_access(w, 0xeff0, attributes);
            fields! { w: 0..=7 => w.reg(B), 39..=46 => w.reg(C) }
        }
        #[cfg(feature = "all-instructions")]
        Op::Al2p(Attributes { offset, words, output, patch }) => {
            w.require(!patch, AL2P_MODIFIER);
            let based = w.reg(A) != Reg::ZERO;
            w.require(based || offset >= 0, FAR_OFFSET);
            opcode(w, 0xefa0);
            result_and_a(w);
            fields! { w:
                20..=30 => Signed(offset, FAR_OFFSET), 32 => output, 44..=46 => Pred::TRUE,
                47..=48 => word_count(words),
            }
        }
        Op::Ipa { offset, mode, at, saturate } => {
            let indexed = w.reg(A) != Reg::ZERO;
            w.require(
                !indexed || offset == 0,
                unencodable!("an offset beside an attribute's address register"),
            );
            opcode(w, 0xe000);
            result_and_a(w);
            fields! { w:
                20..=27 => w.reg(B), 28..=37 => Unsigned(offset, FAR_OFFSET), 38 => indexed,
                39..=46 => w.reg(C), 47..=50 => Guard::ALWAYS, 51 => saturate, 52..=53 => at,
                54..=55 => mode,
            }
        }
        Op::Isberd { buffer, output, skew, size } => {
            opcode(w, 0xefd0);
            result_and_a(w);
            let size = Among(
                size,
                &[Size::U8, Size::U16, Size::B32],
                unencodable!("an access of this size"),
            );
            fields! { w: 31 => skew, 32 => output, 33..=34 => buffer, 47..=48 => size }
        }
        Op::Pixld { info, offset } => {
            opcode(w, 0xefe8);
            result_and_a(w);
            fields! { w: 20..=27 => Signed(offset, FAR_OFFSET), 31..=33 => info, 45..=47 => w.pred_out(Second) }
        }
        Op::Out(mode) => {
            binary(w, forms(0xfbe0, 0xebe0, 0xf6e0), Kind::Integer);
            fields! { w: 39..=40 => mode }
        }
        _ => return false,
    }
    true
}

fn attribute_access(w: &mut Word, top: u16, Attributes { offset, words, patch, .. }: Attributes) {
    opcode(w, top);
    fields! { w: 8..=15 => w.reg(A), 31 => patch, 47..=48 => word_count(words) }
    match (w.reg(A), patch) {
        (Reg::ZERO, _) => fields! { w: 20..=29 => Unsigned(offset, FAR_OFFSET) },
        (_, true) => fields! { w: 20..=30 => Signed(offset, FAR_OFFSET) },
        (_, false) => w.require(offset == 0, unencodable!("an offset beside a physical address")),
    }
}

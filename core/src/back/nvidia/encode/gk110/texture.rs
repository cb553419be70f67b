//! Textures and surfaces.

use super::*;
use crate::error::unencodable;
use Class::{Immediate, Plain};

/// An operation's form with a slot, which differ in where they have it.
#[derive(Clone, Copy)]
enum Bound {
    Sample(u16),
    Fetch(u16),
    Other(u16),
}

fn common(w: &mut Word, texture: Texture, bound: Bound, bindless: u16) {
    result_and_a(w);
    fields! { w: 31 => texture.no_dependents, 32..=33 => texture.phase, 34..=37 => Unsigned(texture.mask, MASK) }
    let slot = match texture.binding {
        Binding::Slot(slot) => Unsigned(slot, SLOT),
        Binding::Bindless => return opcode(w, bindless),
        Binding::Units { .. } => return w.refuse(BINDING),
    };
    match bound {
        Bound::Sample(top) => {
            classed(w, Immediate, top);
            fields! { w: 47..=59 => slot }
        }
        Bound::Fetch(top) => {
            classed(w, Plain, top);
            fields! { w: 45..=57 => slot }
        }
        Bound::Other(top) => {
            classed(w, Plain, top);
            fields! { w: 41..=53 => slot }
        }
    }
}

fn lookup(w: &mut Word, texture: Texture, bound: Bound, bindless: u16) {
    common(w, texture, bound, bindless);
    fields! { w: 23..=30 => w.reg(B), 38..=40 => texture.dim }
}

#[cfg_attr(not(target_os = "none"), inline(always))]
pub fn sample(w: &mut Word) -> bool {
    match w.op() {
        Op::Tex { texture, lod, offset, compare, ndv } => {
            lookup(w, texture, Bound::Sample(0x600), 0x7d8);
            fields! { w: 41 => ndv, 42 => compare, 43 => offset, 44..=46 => lod }
        }
        Op::Tld { texture, lod, offset, multisample, clamp } => {
            lookup(w, texture, Bound::Fetch(0x700), 0x780);
            fields! { w: 41 => offset, 42 => clamp, 43 => multisample, 44 => fetch_level(lod) }
        }
        Op::Tld4 { texture, component, offsets, compare, ndv } => {
            lookup(w, texture, Bound::Sample(0x700), 0x7dc);
            fields! { w: 41 => ndv, 42 => compare, 43..=44 => offsets, 45..=46 => component }
        }
        Op::Txd { texture, offset } => {
            lookup(w, texture, Bound::Other(0x760), 0x7e0);
            fields! { w: 54 => offset }
        }
        Op::Tmml { texture, ndv } => {
            w.require(!ndv, unencodable!("`TMML.NDV`, whose place on this chip is not known"));
            lookup(w, texture, Bound::Other(0x768), 0x7e8);
        }
        #[cfg(feature = "all-instructions")]
        Op::Txa { texture, ndv } => {
            is_plain_and_bound(w, texture);
            common(w, texture, Bound::Other(0x76c), 0);
            fields! { w: 30 => ndv }
        }
        Op::Txq { texture, query } => {
            w.require(texture.dim == TexDim::D2, QUERY_DIMENSION);
            common(w, texture, Bound::Other(0x754), 0x7d4);
            fields! { w: 25..=30 => query }
        }
        Op::Texdepbar(pending) => {
            opcode(w, 0x770);
            fields! { w: 2..=6 => Condition::True, 23..=28 => Unsigned(pending, WIDE_IMMEDIATE) }
        }
        _ => return false,
    }
    true
}

#[cfg_attr(not(target_os = "none"), inline(always))]
pub fn surface(w: &mut Word) -> bool {
    match w.op() {
        Op::Suclamp { layout, log2_bytes, two_d, signed, offset } => {
            binary(w, Forms(0xd80, 0xb00), Kind::Integer);
            fields! { w:
                42..=47 => Signed(offset, FAR_OFFSET), 48..=50 => w.pred_out(Second), 51 => signed,
                52..=55 => ClampMode(layout, log2_bytes), 56 => two_d,
            }
        }
        Op::Subfm { three_d } => {
            ternary(w, Forms(0xde8, 0xb68), Kind::Integer);
            fields! { w: 50 => three_d, 51..=53 => w.pred_out(Second) }
        }
        Op::Sueau => ternary(w, Forms(0xdec, 0xb6c), Kind::Integer),
        Op::Suldga(access @ SurfaceAccess { data: SurfaceData::Raw(size), .. }) => {
            load(w, access, size)
        }
        Op::Sustga(access @ SurfaceAccess { data: SurfaceData::Formatted(_), .. }) => {
            store(w, access)
        }
        _ => return false,
    }
    true
}

fn load(w: &mut Word, SurfaceAccess { cache, clamp, ty, .. }: SurfaceAccess, size: Size) {
    let policy = kepler_load_policy(cache);
    result_and_a(w);
    fields! { w: 42..=45 => w.pred(C), 46..=47 => kepler_clamp(clamp), 52..=53 => surface_type(ty) }
    if let Some((bank, offset)) = w.as_constant(B) {
        opcode(w, 0x300);
        constant(w, bank, offset);
        fields! { w: 54..=55 => policy, 56..=58 => size }
    } else {
        opcode(w, 0x798);
        fields! { w: 23..=30 => w.reg(B), 31..=32 => policy, 33..=35 => size }
    }
}

fn store(w: &mut Word, SurfaceAccess { data, cache, clamp, ty }: SurfaceAccess) {
    let (_, mask) = size_and_mask(w, data);
    let (policy, clamp, ty) = (store_policy(cache), kepler_clamp(clamp), surface_type(ty));
    fields! { w: 10..=17 => w.reg(A), 42..=49 => w.reg(B), 50..=53 => w.pred(D) }
    if let Some((bank, offset)) = w.as_constant(C) {
        opcode(w, 0x380);
        constant(w, bank, offset);
        fields! { w: 2..=3 => clamp, 4..=7 => mask, 8..=9 => ty, 54..=55 => policy }
    } else {
        opcode(w, 0x79c);
        fields! { w:
            2..=9 => w.reg(C), 23..=24 => clamp, 25..=28 => mask, 29..=30 => ty, 31..=32 => policy,
        }
    }
}

//! Textures and surfaces.

use super::*;
use crate::error::unencodable;
use Class::{Fetch, Memory, Other};

/// On GK104 the two unit fields are one slot, and the last slot, indexed, is bindless.
const BINDLESS_SLOT: u16 = 0x1fff;

fn common(w: &mut Word, top: u8, texture: Texture) {
    result_and_a(w, Fetch, top);
    fields! { w: 7..=8 => texture.phase, 9 => texture.no_dependents, 46..=49 => Unsigned(texture.mask, MASK) }
    match (texture.binding, w.isa) {
        (Binding::Units { image, sampler, indexed }, Isa::Sm20) => {
            fields! { w: 32..=39 => Unsigned(image, SLOT), 40..=44 => Unsigned(sampler, SLOT), 50 => indexed }
        }
        (Binding::Slot(slot), Isa::Sm30) => fields! { w: 32..=44 => Unsigned(slot, SLOT) },
        (Binding::Bindless, Isa::Sm30) => {
            fields! { w: 32..=44 => Unsigned(BINDLESS_SLOT, SLOT), 50 => true }
        }
        _ => w.refuse(BINDING),
    }
}

fn lookup(w: &mut Word, top: u8, texture: Texture) {
    common(w, top, texture);
    fields! { w: 26..=31 => w.reg(B), 51..=53 => texture.dim }
}

#[cfg_attr(not(target_os = "none"), inline(always))]
pub fn sample(w: &mut Word) -> bool {
    match w.op() {
        Op::Tex { texture, lod, offset, compare, ndv } => {
            lookup(w, 0x80, texture);
            fields! { w: 45 => ndv, 54 => offset, 56 => compare, 57..=59 => lod }
        }
        Op::Tld { texture, lod, offset, multisample, clamp } => {
            lookup(w, 0x90, texture);
            fields! { w: 54 => offset, 55 => multisample, 56 => clamp, 57 => fetch_level(lod) }
        }
        Op::Tld4 { texture, component, offsets, compare, ndv } => {
            lookup(w, 0xa0, texture);
            fields! { w: 5..=6 => component, 45 => ndv, 54..=55 => offsets, 56 => compare }
        }
        Op::Tmml { texture, ndv } => {
            lookup(w, 0xb0, texture);
            fields! { w: 45 => ndv }
        }
        Op::Txd { texture, offset } => {
            lookup(w, 0xe0, texture);
            fields! { w: 54 => offset }
        }
        #[cfg(feature = "all-instructions")]
        Op::Txa { texture, ndv } => {
            is_plain_and_bound(w, texture);
            common(w, 0xd0, texture);
            fields! { w: 45 => ndv }
        }
        Op::Txq { texture, query } => {
            use TexQuery::*;
            const QUERIES: &[(TexQuery, u8)] = &[
                (Dimension, 0),
                (TextureType, 1),
                (SamplePosition, 2),
                (Filter, 8),
                (Lod, 9),
                (Wrap, 10),
                (BorderColor, 11),
            ];
            w.require(texture.dim == TexDim::D2, QUERY_DIMENSION);
            common(w, 0xc0, texture);
            fields! { w: 26..=31 => Reg::ZERO, 54..=59 => Listed(query, QUERIES, unencodable!("this query")) }
        }
        Op::Texdepbar(pending) if w.isa == Isa::Sm30 => {
            opcode(w, Fetch, 0xf0);
            fields! { w: 5..=9 => Condition::True, 26..=31 => Unsigned(pending, WIDE_IMMEDIATE) }
        }
        _ => return false,
    }
    true
}

#[cfg_attr(not(target_os = "none"), inline(always))]
pub fn fermi_surface(w: &mut Word) -> bool {
    match w.op() {
        Op::Suld { surface, data: SurfaceData::Raw(size), cache } => {
            bound_surface(w, 0xd4, surface, B);
            fields! { w: 5..=7 => size, 8..=9 => kepler_load_policy(cache), 14..=19 => w.dst() }
        }
        Op::Sust { surface, data, cache } => {
            bound_surface(w, 0xdc, surface, C);
            let (size, mask) = size_and_mask(w, data);
            fields! { w: 5..=7 => size, 8..=9 => store_policy(cache), 14..=19 => w.reg(B), 49..=52 => mask }
        }
        Op::Sulea { surface, size } => {
            bound_surface(w, 0xf0, surface, B);
            fields! { w: 5..=7 => size, 14..=19 => w.dst(), 54..=56 => w.pred_out(Second) }
        }
        _ => return false,
    }
    true
}

fn bound_surface(w: &mut Word, top: u8, surface: Surface, handle: Source) {
    use SurfaceDim::{Array2D, D1, D2, D3};
    w.require(!surface.byte_addressed, unencodable!("`.BA` before Maxwell"));
    opcode(w, Memory, top);
    let dim = Among(
        surface.dim,
        &[D1, D2, D3, Array2D],
        unencodable!("a surface dimension that Fermi lacks"),
    );
    fields! { w: 20..=25 => w.reg(A), 44..=45 => dim, 47..=48 => surface.clamp }
    match w.operand(handle) {
        Operand::Imm(slot) => fields! { w: 26..=28 => Unsigned(slot, SLOT), 46 => true },
        _ => fields! { w: 26..=31 => w.reg(handle) },
    }
}

#[cfg_attr(not(target_os = "none"), inline(always))]
pub fn kepler_surface(w: &mut Word) -> bool {
    match w.op() {
        Op::Suclamp { layout, log2_bytes, two_d, signed, offset } => {
            binary(w, Other, 0x58);
            fields! { w:
                5..=8 => ClampMode(layout, log2_bytes), 9 => signed, 48 => two_d,
                49..=54 => Signed(offset, FAR_OFFSET), 55..=57 => w.pred_out(Second),
            }
        }
        Op::Subfm { three_d } => {
            ternary(w, Other, 0x5c);
            fields! { w: 48 => three_d, 55..=57 => w.pred_out(Second) }
        }
        Op::Sueau => ternary(w, Other, 0x60),
        Op::Suldga(access @ SurfaceAccess { data: SurfaceData::Raw(size), cache, .. }) => {
            global_surface(w, 0xd4, access, B, C);
            fields! { w: 5..=7 => size, 8..=9 => kepler_load_policy(cache), 14..=19 => w.dst() }
        }
        Op::Sustga(access) => {
            global_surface(w, 0xdc, access, C, D);
            let (size, mask) = size_and_mask(w, access.data);
            fields! { w: 5..=7 => size, 8..=9 => store_policy(access.cache), 14..=19 => w.reg(B), 54..=57 => mask }
        }
        _ => return false,
    }
    true
}

fn global_surface(w: &mut Word, top: u8, access: SurfaceAccess, format: Source, outside: Source) {
    opcode(w, Memory, top);
    fields! { w:
        20..=25 => w.reg(A), 45..=46 => surface_type(access.ty), 47..=48 => kepler_clamp(access.clamp),
        49..=52 => w.pred(outside),
    }
    match w.operand(format) {
        Operand::Const { bank, offset } => fields! { w:
            26..=39 => InWords(Unsigned(offset, FAR_OFFSET)), 40..=43 => Unsigned(bank, BANK), 53 => true,
        },
        _ => fields! { w: 26..=31 => w.reg(format) },
    }
}

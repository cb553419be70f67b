//! Textures and surfaces.

use super::memory::load_policy;
use super::*;
use crate::error::{Failure, unencodable};

/// Writes the opcode for the binding, and what every texture operation has.
fn bind(w: &mut Word, texture: Texture, bound: u16, bindless: Option<u16>) {
    w.require(
        texture.phase == TexPhase::None,
        unencodable!("`.T` or `.P`, which are reuse bits on Maxwell"),
    );
    result_and_a(w);
    fields! { w: 49 => texture.no_dependents }
    match (texture.binding, bindless) {
        (Binding::Slot(slot), _) => {
            opcode(w, bound);
            fields! { w: 36..=48 => Unsigned(slot, SLOT) }
        }
        (Binding::Bindless, Some(bindless)) => opcode(w, bindless),
        _ => w.refuse(BINDING),
    }
}

fn full_form(w: &mut Word, texture: Texture, bound: u16, bindless: u16) {
    bind(w, texture, bound, Some(bindless));
    fields! { w: 28..=30 => texture.dim, 31..=34 => Unsigned(texture.mask, MASK) }
}

/// A full form with two sources. Its last field would name a predicate for sparse residency.
fn lookup(w: &mut Word, texture: Texture, bound: u16, bindless: u16) {
    full_form(w, texture, bound, bindless);
    fields! { w: 20..=27 => w.reg(B), 51..=53 => Pred::TRUE }
}

#[cfg_attr(not(target_os = "none"), inline(always))]
pub fn sample(w: &mut Word) -> bool {
    match w.op() {
        Op::Tex { texture, lod, offset, compare, ndv } => {
            lookup(w, texture, 0xc000, 0xde80);
            fields! { w: 35 => ndv, 50 => compare }
            match texture.binding {
                Binding::Bindless => fields! { w: 36 => offset, 37..=39 => lod },
                _ => fields! { w: 54 => offset, 55..=57 => lod },
            }
        }
        Op::Tld { texture, lod, offset, multisample, clamp } => {
            lookup(w, texture, 0xdc00, 0xdd00);
            fields! { w: 35 => offset, 50 => multisample, 54 => clamp, 55 => fetch_level(lod) }
        }
        Op::Tld4 { texture, component, offsets, compare, ndv } => {
            lookup(w, texture, 0xc800, 0xdec0);
            fields! { w: 35 => ndv, 50 => compare }
            match texture.binding {
                Binding::Bindless => fields! { w: 36..=37 => offsets, 38..=39 => component },
                _ => fields! { w: 54..=55 => offsets, 56..=57 => component },
            }
        }
        Op::Txd { texture, offset } => {
            lookup(w, texture, 0xde00, 0xde40);
            fields! { w: 35 => offset }
        }
        Op::Tmml { texture, ndv } => {
            full_form(w, texture, 0xdf58, 0xdf60);
            fields! { w: 20..=27 => w.reg(B), 35 => ndv }
            if texture.binding != Binding::Bindless {
                w.no_reg(B);
            }
        }
        #[cfg(feature = "all-instructions")]
        Op::Txa { texture, ndv } => {
            is_plain_and_bound(w, texture);
            bind(w, texture, 0xdf40, None);
            fields! { w: 31..=34 => Unsigned(texture.mask, MASK), 35 => ndv }
        }
        Op::Txq { texture, query } => {
            w.require(texture.dim == TexDim::D2, QUERY_DIMENSION);
            bind(w, texture, 0xdf48, Some(0xdf50));
            fields! { w: 22..=27 => query, 31..=34 => Unsigned(texture.mask, MASK) }
        }
        _ => return false,
    }
    true
}

#[cfg_attr(not(target_os = "none"), inline(always))]
pub fn short_sample(w: &mut Word) -> bool {
    use Lod::{Auto, Level, Zero};
    use TexDim::{Array2D, Cube, D1, D2, D3};
    const COMBINATION: Failure =
        unencodable!("a dimension and modifiers that the short form lacks");
    match w.op() {
        Op::Texs { texture, lod, compare } => {
            // Dimension, level and depth comparison.
            #[rustfmt::skip]
            const KINDS: &[(TexDim, Lod, bool)] = &[
                (D1, Zero, false),
                (D2, Auto, false), (D2, Zero, false), (D2, Level, false),
                (D2, Auto, true), (D2, Level, true), (D2, Zero, true),
                (Array2D, Auto, false), (Array2D, Zero, false), (Array2D, Zero, true),
                (D3, Auto, false), (D3, Zero, false),
                (Cube, Auto, false), (Cube, Level, false),
            ];
            short_form(w, texture, 0xd800);
            let kind = Among((texture.dim, lod, compare), KINDS, COMBINATION);
            fields! { w: 50..=52 => short_mask(w, texture.mask), 53..=56 => kind }
        }
        Op::Tlds { texture, lod, offset, multisample } => {
            // Dimension, level, offset and multisampling.
            type Fetch = (TexDim, Lod, bool, bool);
            const KINDS: &[(Fetch, u8)] = &[
                ((D1, Zero, false, false), 0),
                ((D1, Level, false, false), 1),
                ((D2, Zero, false, false), 2),
                ((D2, Zero, true, false), 4),
                ((D2, Level, false, false), 5),
                ((D2, Zero, false, true), 6),
                ((D3, Zero, false, false), 7),
                ((Array2D, Zero, false, false), 8),
                ((D2, Level, true, false), 12),
            ];
            short_form(w, texture, 0xda00);
            let kind = Listed((texture.dim, lod, offset, multisample), KINDS, COMBINATION);
            fields! { w: 50..=52 => short_mask(w, texture.mask), 53..=56 => kind }
        }
        Op::Tld4s { texture, component, offset, compare } => {
            w.require(texture.dim == D2 && texture.mask == 0xf, COMBINATION);
            short_form(w, texture, 0xdf00);
            fields! { w: 50 => compare, 51 => offset, 52..=53 => component }
        }
        _ => return false,
    }
    true
}

fn short_form(w: &mut Word, texture: Texture, top: u16) {
    bind(w, texture, top, None);
    fields! { w: 20..=27 => w.reg(B), 28..=35 => w.reg_out(Second) }
}

/// The field's meaning depends on whether there is a second result.
fn short_mask(w: &mut Word, mask: u8) -> Among<u8> {
    let masks: &[u8] = match w.reg_out(Second) {
        Reg::ZERO => &[0b0001, 0b0010, 0b0100, 0b1000, 0b0011, 0b1001, 0b1010, 0b1100],
        _ => &[0b0111, 0b1011, 0b1101, 0b1110, 0b1111],
    };
    Among(
        mask,
        masks,
        unencodable!("components that the short form cannot return in these registers"),
    )
}

#[cfg_attr(not(target_os = "none"), inline(always))]
pub fn surface(w: &mut Word) -> bool {
    match w.op() {
        Op::Suld { surface, data, cache } => {
            addressed(w, 0xeb00, surface, B);
            surface_data(w, surface, data);
            fields! { w: 0..=7 => w.dst(), 24..=25 => load_policy(cache) }
        }
        Op::Sust { surface, data, cache } => {
            addressed(w, 0xeb20, surface, C);
            surface_data(w, surface, data);
            fields! { w: 0..=7 => w.reg(B), 24..=25 => store_policy(cache) }
        }
        Op::Suatom { surface, raw, op, ty } => surface_atomic(w, surface, raw, op, ty),
        #[cfg(feature = "all-instructions")]
        Op::Sured { surface, raw, op, ty } => {
            addressed(w, 0xeb40, surface, C);
            fields! { w: 0..=7 => w.reg(B), 24..=26 => op, 52 => raw }
            if raw {
                fields! { w: 20..=22 => ty, 23 => surface.byte_addressed }
            } else {
                formatted_atomic(w, surface, ty);
            }
        }
        _ => return false,
    }
    true
}

fn coordinates(w: &mut Word, top: u16, surface: Surface) {
    opcode(w, top);
    fields! { w: 8..=15 => w.reg(A), 33..=35 => surface.dim, 49..=50 => surface.clamp }
}

fn addressed(w: &mut Word, top: u16, surface: Surface, handle: Source) {
    coordinates(w, top, surface);
    match w.operand(handle) {
        Operand::Imm(slot) => fields! { w: 36..=48 => Unsigned(slot, SLOT), 51 => true },
        _ => fields! { w: 39..=46 => w.reg(handle) },
    }
}

fn surface_data(w: &mut Word, surface: Surface, data: SurfaceData) {
    match data {
        SurfaceData::Formatted(mask) => {
            w.require(mask != 0, MASK);
            w.require(!surface.byte_addressed, unencodable!("`.BA` on a formatted access"));
            fields! { w: 20..=23 => Unsigned(mask, MASK) }
        }
        SurfaceData::Raw(size) => {
            fields! { w: 20..=22 => size, 23 => surface.byte_addressed, 52 => true }
        }
    }
}

fn formatted_atomic(w: &mut Word, surface: Surface, ty: AtomicType) {
    let plain = ty == AtomicType::U32 && !surface.byte_addressed;
    w.require(plain, unencodable!("a type or `.BA` on a formatted atomic"));
}

fn surface_atomic(w: &mut Word, surface: Surface, raw: bool, op: AtomicOp, ty: AtomicType) {
    let swap = op == AtomicOp::CompareSwap;
    fields! { w: 0..=7 => w.dst(), 20..=27 => w.reg(B), 28 => surface.byte_addressed }
    if !swap {
        fields! { w: 29..=32 => op }
    }
    let top = if swap { 0xeac0 } else { 0xea60 };
    match w.operand(C) {
        _ if !raw => {
            w.require(!swap, unencodable!("a formatted compare-and-swap"));
            coordinates(w, top, surface);
            fields! { w: 39..=46 => w.reg(C) }
            formatted_atomic(w, surface, ty);
        }
        // The slot would lie over the type, so this form has opcodes of its own.
        Operand::Imm(slot) => {
            coordinates(w, if swap { 0xea80 } else { 0xea00 }, surface);
            fields! { w: 36..=48 => Unsigned(slot, SLOT), 51..=53 => ty }
        }
        _ => {
            addressed(w, top, surface, C);
            fields! { w: 36..=38 => ty, 52 => true }
        }
    }
}

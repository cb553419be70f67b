//! Textures and surfaces.

use super::memory::LOAD_CACHE;
use super::operands::*;

fn slot(f: &Fields) -> u32 {
    f.unsigned(36..49)
}

fn texture(f: &Fields, bindless: bool, dim: TexDim, mask: u8) -> Texture {
    let binding = if bindless { Binding::Bindless } else { Binding::Slot(slot(f) as u16) };
    Texture { no_dependents: f.flag(49), ..Texture::new(binding, dim, mask) }
}

fn long_texture(f: &Fields, bindless: bool) -> Option<Texture> {
    Some(texture(f, bindless, f.find(28..31, TEX_DIM)?, f.byte(31..35)))
}

fn long(f: &Fields, op: Op) -> Option<Instruction> {
    guarded(f, op, [d(f)], [a(f), f.register(20)])
}

pub fn tex<const BINDLESS: bool>(f: &Fields) -> Option<Instruction> {
    let (offset, lod) = if BINDLESS {
        const NO_LOD_CLAMP: u32 = 0;
        f.require(40..41, NO_LOD_CLAMP)?;
        (f.flag(36), f.find(37..40, LOD)?)
    } else {
        (f.flag(54), f.find(55..58, LOD)?)
    };
    let texture = long_texture(f, BINDLESS)?;
    long(f, Op::Tex { texture, lod, offset, compare: f.flag(50), ndv: f.flag(35) })
}

pub fn tld4<const BINDLESS: bool>(f: &Fields) -> Option<Instruction> {
    let (offsets, component) = if BINDLESS {
        f.require(40..41, 0)?;
        (f.pick(36, GATHER_OFFSETS)?, f.pick(38, COMPONENT)?)
    } else {
        (f.pick(54, GATHER_OFFSETS)?, f.pick(56, COMPONENT)?)
    };
    let texture = long_texture(f, BINDLESS)?;
    long(f, Op::Tld4 { texture, component, offsets, compare: f.flag(50), ndv: f.flag(35) })
}

pub fn tld(f: &Fields) -> Option<Instruction> {
    let (texture, lod) = (long_texture(f, f.flag(56))?, f.pick(55, FETCH_LOD)?);
    long(
        f,
        Op::Tld { texture, lod, offset: f.flag(35), multisample: f.flag(50), clamp: f.flag(54) },
    )
}

pub fn txd(f: &Fields) -> Option<Instruction> {
    long(f, Op::Txd { texture: long_texture(f, f.flag(54))?, offset: f.flag(35) })
}

pub fn tmml<const BINDLESS: bool>(f: &Fields) -> Option<Instruction> {
    let op = Op::Tmml { texture: long_texture(f, BINDLESS)?, ndv: f.flag(35) };
    // Without a handle the field is unused. Compilers fill it with `RZ`, which is no stray value.
    let b = f.register(20);
    guarded(f, op, [d(f)], [a(f), b]).filter(|_| BINDLESS || b == Src::RZ)
}

pub fn txq<const BINDLESS: bool>(f: &Fields) -> Option<Instruction> {
    let texture = texture(f, BINDLESS, TexDim::D2, f.byte(31..35));
    guarded(f, Op::Txq { texture, query: f.find(22..28, TEX_QUERY)? }, [d(f)], [a(f)])
}

pub fn txa(f: &Fields) -> Option<Instruction> {
    let texture = texture(f, false, TexDim::D2, f.byte(31..35));
    guarded(f, Op::Txa { texture, ndv: f.flag(35) }, [d(f)], [a(f)])
}

fn second_result(f: &Fields) -> Dst {
    Dst::reg(f.byte(28..36))
}

fn short_texture(f: &Fields, dim: TexDim) -> Option<Texture> {
    const NARROW: &[u8] = &[0b0001, 0b0010, 0b0100, 0b1000, 0b0011, 0b1001, 0b1010, 0b1100];
    const WIDE: &[u8] = &[0b0111, 0b1011, 0b1101, 0b1110, 0b1111];
    let mask = f.pick(50, if second_result(f) == Dst::RZ { NARROW } else { WIDE })?;
    Some(texture(f, false, dim, mask))
}

fn short(f: &Fields, op: Op) -> Option<Instruction> {
    guarded(f, op, [d(f), second_result(f)], [a(f), f.register(20)])
}

pub fn texs(f: &Fields) -> Option<Instruction> {
    use {Lod::*, TexDim::*};
    const MODES: &[(TexDim, Lod, bool)] = &[
        (D1, Zero, false),
        (D2, Auto, false),
        (D2, Zero, false),
        (D2, Level, false),
        (D2, Auto, true),
        (D2, Level, true),
        (D2, Zero, true),
        (Array2D, Auto, false),
        (Array2D, Zero, false),
        (Array2D, Zero, true),
        (D3, Auto, false),
        (D3, Zero, false),
        (Cube, Auto, false),
        (Cube, Level, false),
    ];
    let (dim, lod, compare) = f.pick(53, MODES)?;
    short(f, Op::Texs { texture: short_texture(f, dim)?, lod, compare })
}

pub fn tlds(f: &Fields) -> Option<Instruction> {
    use {Lod::*, TexDim::*};
    let (dim, lod, offset, multisample) = match f.unsigned(53..57) {
        0 => (D1, Zero, false, false),
        1 => (D1, Level, false, false),
        2 => (D2, Zero, false, false),
        4 => (D2, Zero, true, false),
        5 => (D2, Level, false, false),
        6 => (D2, Zero, false, true),
        7 => (D3, Zero, false, false),
        8 => (Array2D, Zero, false, false),
        12 => (D2, Level, true, false),
        _ => return None,
    };
    short(f, Op::Tlds { texture: short_texture(f, dim)?, lod, offset, multisample })
}

pub fn tld4s(f: &Fields) -> Option<Instruction> {
    let (texture, component) = (texture(f, false, TexDim::D2, 0xf), f.pick(52, COMPONENT)?);
    short(f, Op::Tld4s { texture, component, offset: f.flag(51), compare: f.flag(50) })
}

fn surface(f: &Fields, byte_addressed: bool) -> Option<Surface> {
    use {SurfaceClamp::*, SurfaceDim::*};
    let dim = f.pick(33, &[D1, Buffer, Array1D, D2, Array2D, D3])?;
    Some(Surface { dim, byte_addressed, clamp: f.pick(49, &[Ignore, Nearest, Trap])? })
}

fn surface_data(f: &Fields) -> Option<(Surface, SurfaceData)> {
    if f.flag(52) {
        Some((surface(f, f.flag(23))?, SurfaceData::Raw(f.pick(20, SIZE)?)))
    } else {
        let mask = Some(f.byte(20..24)).filter(|mask| *mask != 0)?;
        Some((surface(f, false)?, SurfaceData::Formatted(mask)))
    }
}

fn handle(f: &Fields, bound: bool) -> Src {
    if bound { Src::imm(slot(f)) } else { f.register(39) }
}

/// The residency predicate of sparse surfaces is stored inverted, so 0 is `PT`.
fn not_sparse(f: &Fields) -> Option<()> {
    f.require(30..33, 0)
}

pub fn suld(f: &Fields) -> Option<Instruction> {
    not_sparse(f)?;
    let (surface, data) = surface_data(f)?;
    let op = Op::Suld { surface, data, cache: f.pick(24, LOAD_CACHE)? };
    guarded(f, op, [d(f)], [a(f), handle(f, f.flag(51))])
}

pub fn sust(f: &Fields) -> Option<Instruction> {
    let (surface, kind) = surface_data(f)?;
    let op = Op::Sust { surface, data: kind, cache: f.pick(24, STORE_CACHE)? };
    guarded(f, op, [], [a(f), data(f), handle(f, f.flag(51))])
}

/// Only a raw atomic has a type and can count bytes.
fn surface_atomic(
    f: &Fields,
    raw: bool,
    type_low: u32,
    byte_addressed: u32,
) -> Option<(Surface, AtomicType)> {
    let ty = if raw { f.pick(type_low, ATOMIC_TYPE)? } else { AtomicType::U32 };
    Some((surface(f, raw && f.flag(byte_addressed))?, ty))
}

pub fn sured(f: &Fields) -> Option<Instruction> {
    let raw = f.flag(52);
    let (surface, ty) = surface_atomic(f, raw, 20, 23)?;
    let op = Op::Sured { surface, raw, op: f.pick(24, &ATOMIC_OP[..8])?, ty };
    guarded(f, op, [], [a(f), data(f), handle(f, f.flag(51))])
}

pub fn suatom<const COMPARE: bool>(f: &Fields) -> Option<Instruction> {
    let bound = f.sources == Sources::ConstantB;
    let raw = bound || f.flag(52);
    let (surface, ty) = surface_atomic(f, raw, if bound { 51 } else { 36 }, 28)?;
    let op = if COMPARE {
        not_sparse(f).and(raw.then_some(AtomicOp::CompareSwap))?
    } else {
        f.pick(29, ATOMIC_OP)?
    };
    guarded(
        f,
        Op::Suatom { surface, raw, op, ty },
        [d(f)],
        [a(f), f.register(20), handle(f, bound)],
    )
}

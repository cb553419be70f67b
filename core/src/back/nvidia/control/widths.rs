//! How many registers each operand stands for. The compiler knows, but a listing names only the first.

use crate::back::nvidia::machine::Line;
use crate::chip::Isa;
use crate::chip::nvidia::{
    Atomic, AtomicOp, AtomicType, Binding, GatherOffsets, Lod, Op, Size, Surface, SurfaceData,
    SurfaceDim, TexDim, Texture,
};

pub fn set_widths(line: &mut Line, isa: Isa) {
    let (results, sources) = match texture_widths(line.op) {
        // Kepler fills a texture operation's first source before it starts on the second.
        Some((results, [a, b, ..])) if isa.is_kepler() => {
            (results, [(a + b).min(4), (a + b).saturating_sub(4), 1, 1])
        }
        _ => widths(line.op),
    };
    for (operand, words) in line.dst.iter_mut().zip(results).chain(line.src.iter_mut().zip(sources))
    {
        *operand = operand.with_words(words);
    }
}

/// The registers in each result and each source.
fn widths(op: Op) -> ([u8; 2], [u8; 4]) {
    let words = |bits: u32| bits.div_ceil(32) as u8;
    let sized = |size: Size| words(8 * size.bytes());
    let address = |wide: bool| 1 + u8::from(wide);
    let (result, a, b) = match op {
        Op::Dadd { .. } | Op::Dmul { .. } | Op::Dfma { .. } | Op::Dmnmx => return ([2, 1], [2; 4]),
        Op::Dset { .. } | Op::Dsetp { .. } => (1, 2, 2),
        Op::F2f { to, from, .. } => (words(to.bits()), words(from.bits()), 1),
        Op::F2i { to, from, .. } => (words(to.bits()), words(from.bits()), 1),
        Op::I2f { to, from, .. } => (words(to.bits()), words(from.bits()), 1),
        Op::I2i { to, from, .. } => (words(to.bits()), words(from.bits()), 1),
        Op::Ld { access, .. } | Op::St(access) => {
            (sized(access.size), address(access.wide), sized(access.size))
        }
        Op::Ldc { size, .. } => (sized(size), 1, 1),
        Op::Ldslk { size, .. } | Op::Stsul { size, .. } => (sized(size), 1, sized(size)),
        Op::Suldga(access) | Op::Sustga(access) => {
            let data = surface_data(access.data, sized);
            (data, 2, if matches!(op, Op::Sustga(_)) { data } else { 1 })
        }
        Op::Atom(Atomic { op, ty, wide, .. }) | Op::Red(Atomic { op, ty, wide, .. }) => {
            (atomic_words(ty), address(wide), atomic_data(op, ty))
        }
        #[cfg(feature = "all-instructions")]
        Op::Cctl { wide, .. } => (1, address(wide), 1),
        #[cfg(feature = "all-instructions")]
        Op::Txa { texture, .. } => (texture.mask.count_ones() as u8, 3, 1),
        Op::Ald(attributes) => (attributes.words, 1, 1),
        Op::Ast(attributes) => (1, 1, attributes.words),
        Op::Suld { surface, data, .. } => {
            (surface_data(data, sized), surface_coordinates(surface), 1)
        }
        Op::Sust { surface, data, .. } => {
            (1, surface_coordinates(surface), surface_data(data, sized))
        }
        Op::Suatom { surface, op, ty, .. } => {
            (atomic_words(ty), surface_coordinates(surface), atomic_data(op, ty))
        }
        #[cfg(feature = "all-instructions")]
        Op::Sured { surface, op, ty, .. } => {
            (atomic_words(ty), surface_coordinates(surface), atomic_data(op, ty))
        }
        _ => return texture_widths(op).unwrap_or(([1; 2], [1; 4])),
    };
    ([result, 1], [a, b, 1, 1])
}

fn atomic_words(ty: AtomicType) -> u8 {
    if matches!(ty, AtomicType::U64 | AtomicType::S64) { 2 } else { 1 }
}

fn atomic_data(op: AtomicOp, ty: AtomicType) -> u8 {
    atomic_words(ty) << u8::from(op == AtomicOp::CompareSwap)
}

fn surface_data(data: SurfaceData, sized: impl Fn(Size) -> u8) -> u8 {
    match data {
        SurfaceData::Formatted(mask) => mask.count_ones() as u8,
        SurfaceData::Raw(size) => sized(size),
    }
}

fn surface_coordinates(surface: Surface) -> u8 {
    match surface.dim {
        SurfaceDim::D1 | SurfaceDim::Buffer => 1,
        SurfaceDim::Array1D | SurfaceDim::D2 => 2,
        SurfaceDim::Array2D | SurfaceDim::D3 => 3,
    }
}

fn texture_widths(op: Op) -> Option<([u8; 2], [u8; 4])> {
    let level = |lod: Lod| u8::from(!matches!(lod, Lod::Auto | Lod::Zero));
    let flags = |a: bool, b: bool| u8::from(a) + u8::from(b);
    let (texture, extras): (Texture, u8) = match op {
        Op::Tex { texture, lod, offset, compare, .. } => {
            (texture, level(lod) + flags(offset, compare))
        }
        Op::Texs { texture, lod, compare } => (texture, level(lod) + u8::from(compare)),
        Op::Tld { texture, lod, offset, multisample, .. }
        | Op::Tlds { texture, lod, offset, multisample } => {
            (texture, level(lod) + flags(offset, multisample))
        }
        Op::Tld4 { texture, offsets, compare, .. } => (
            texture,
            flags(offsets != GatherOffsets::None, offsets == GatherOffsets::Four)
                + u8::from(compare),
        ),
        Op::Tld4s { texture, offset, compare, .. } => (texture, flags(offset, compare)),
        Op::Txd { texture, .. } | Op::Tmml { texture, .. } | Op::Txq { texture, .. } => {
            (texture, 0)
        }
        _ => return None,
    };
    let (axes, layer) = match texture.dim {
        TexDim::D1 => (1, false),
        TexDim::Array1D => (1, true),
        TexDim::D2 => (2, false),
        TexDim::Array2D => (2, true),
        TexDim::D3 | TexDim::Cube => (3, false),
        TexDim::ArrayCube => (3, true),
    };
    let (position, handle) =
        (axes + u8::from(layer), u8::from(texture.binding == Binding::Bindless));
    let results = texture.mask.count_ones() as u8;
    let (a, b) = match op {
        Op::Txq { .. } => (handle + 1, 0),
        Op::Txd { offset, .. } => (handle + axes + u8::from(layer || offset), 2 * axes),
        Op::Texs { .. } | Op::Tlds { .. } | Op::Tld4s { .. } => {
            let all = position + extras;
            let first = if layer && matches!(op, Op::Tlds { .. }) { 1 } else { all.div_ceil(2) };
            return Some(([results.min(2), results.saturating_sub(2)], [first, all - first, 1, 1]));
        }
        _ => (position, handle + extras),
    };
    Some(([results, 1], [a, b, 1, 1]))
}

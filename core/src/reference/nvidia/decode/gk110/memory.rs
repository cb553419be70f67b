//! Memory, attributes, surfaces and textures.

use super::operands::*;
use crate::reference::nvidia::effects::has_room;

fn size(f: &Fields) -> Option<Size> {
    f.pick(51, SIZE)
}

fn near_offset(f: &Fields) -> i32 {
    f.signed(23..47)
}

fn transfer(
    f: &Fields,
    store: bool,
    cache_low: Option<u32>,
    access: Access,
    uniform: bool,
) -> Option<Instruction> {
    let policies = if store { STORE_CACHE } else { EARLY_LOAD_CACHE };
    let cache = cache_low.map_or(Some(Cache::Default), |low| f.pick(low, policies))?;
    let access = Access { cache, ..access };
    match store {
        true => guarded(f, Op::St(access), [], [a(f), data(f)]).filter(|_| !uniform),
        false => guarded(f, Op::Ld { access, uniform }, [d(f)], [a(f)]),
    }
}

pub fn generic(f: &Fields) -> Option<Instruction> {
    let ((size, uniform), wide, offset) = (f.size_or_uniform(56), f.flag(55), f.signed(23..55));
    transfer(f, f.flag(61), Some(59), Access { size, wide, offset, ..Access::default() }, uniform)
}

pub fn local_or_shared(f: &Fields) -> Option<Instruction> {
    let (space, cache) = if f.flag(54) { (Space::Shared, None) } else { (Space::Local, Some(47)) };
    transfer(
        f,
        f.flag(55),
        cache,
        Access { space, size: size(f)?, offset: near_offset(f), ..Access::default() },
        false,
    )
}

pub fn ldslk(f: &Fields) -> Option<Instruction> {
    guarded(f, Op::Ldslk { size: size(f)?, offset: near_offset(f) }, [d(f), f.pred_dst(48)], [a(f)])
}

pub fn stsul(f: &Fields) -> Option<Instruction> {
    guarded(
        f,
        Op::Stsul { size: size(f)?, offset: near_offset(f) },
        [f.pred_dst(48)],
        [a(f), data(f)],
    )
}

pub fn ldc(f: &Fields) -> Option<Instruction> {
    let op = Op::Ldc { size: size(f)?, indexing: f.pick(47, CONST_INDEXING)? };
    guarded(f, op, [d(f)], [a(f), Src::constant(f.byte(39..44), f.unsigned(23..39) as u16)])
}

fn atomic(f: &Fields, op: AtomicOp, ty: AtomicType) -> Option<Instruction> {
    let atomic =
        Atomic { space: Space::Global, op, ty, wide: f.flag(51), offset: f.signed(31..51) };
    let data = f.register(23);
    guarded(f, Op::Atom(atomic), [d(f)], [a(f), data]).filter(|_| has_room(atomic, data))
}

pub fn atom(f: &Fields) -> Option<Instruction> {
    atomic(
        f,
        f.pick(55, ATOMIC_OP)?,
        f.pick(52, ATOMIC_TYPE).filter(|ty| *ty != AtomicType::F16x2)?,
    )
}

pub fn atom_cas(f: &Fields) -> Option<Instruction> {
    atomic(f, AtomicOp::CompareSwap, f.pick(52, CAS_TYPE)?)
}

pub fn cctl(f: &Fields) -> Option<Instruction> {
    let (op, cache) = (f.find(2..6, CACHE_OP)?, f.pick(6, CACHE_KIND)?);
    guarded(f, Op::Cctl { op, cache, wide: f.flag(55), offset: f.signed(23..55) }, [], [a(f)])
}

pub fn cctll(f: &Fields) -> Option<Instruction> {
    const DATA_CACHE: u32 = 0;
    f.require(6..8, DATA_CACHE)?;
    guarded(f, Op::Cctll { op: f.find(2..6, CACHE_OP)?, offset: f.signed(25..47) * 4 }, [], [a(f)])
}

pub fn membar(f: &Fields) -> Option<Instruction> {
    guarded(f, Op::Membar(f.pick(10, &MEMORY_SCOPE[..3])?), [], [])
}

fn attributes(f: &Fields, output: bool) -> Attributes {
    Attributes {
        offset: f.unsigned(23..33) as i16,
        words: f.byte(50..52) + 1,
        output,
        patch: f.flag(34),
    }
}

pub fn ald(f: &Fields) -> Option<Instruction> {
    guarded(f, Op::Ald(attributes(f, f.flag(35))), [d(f)], [a(f), c(f)])
}

pub fn ast(f: &Fields) -> Option<Instruction> {
    guarded(f, Op::Ast(attributes(f, false)), [], [a(f), data(f), c(f)])
}

pub fn al2p(f: &Fields) -> Option<Instruction> {
    let (offset, words) = (f.signed(23..34) as i16, f.byte(50..52) + 1);
    guarded(
        f,
        Op::Al2p(Attributes { offset, words, output: f.flag(35), patch: false }),
        [d(f)],
        [a(f)],
    )
}

pub fn vild(f: &Fields) -> Option<Instruction> {
    guarded(f, Op::Vild { offset: f.signed(23..31) as i16 }, [d(f)], [a(f)])
}

pub fn ipa(f: &Fields) -> Option<Instruction> {
    let (mode, at) = (f.pick(53, INTERPOLATION)?, f.pick(51, SAMPLE_AT)?);
    let op = Op::Ipa { offset: f.unsigned(31..41) as u16, mode, at, saturate: f.flag(50) };
    guarded(f, op, [d(f)], abc(f, Kind::Int))
}

pub fn pixld(f: &Fields) -> Option<Instruction> {
    let op = Op::Pixld { info: f.pick(34, PIXEL_INFO)?, offset: f.signed(23..31) as i8 };
    guarded(f, op, [d(f), f.pred_dst(48)], [a(f)])
}

pub fn out(f: &Fields) -> Option<Instruction> {
    guarded(f, Op::Out(f.find(42..44, OUT_MODE)?), [d(f)], [a(f), b(f, Kind::Int)])
}

pub fn suclamp(f: &Fields) -> Option<Instruction> {
    let (layout, log2_bytes) = clamp_mode(f.byte(52..56))?;
    let op = Op::Suclamp {
        layout,
        log2_bytes,
        two_d: f.flag(56),
        signed: f.flag(51),
        offset: f.signed(42..48) as i8,
    };
    guarded(f, op, [d(f), f.pred_dst(48)], [a(f), b(f, Kind::Int)])
}

pub fn subfm(f: &Fields) -> Option<Instruction> {
    guarded(f, Op::Subfm { three_d: f.flag(50) }, [d(f), f.pred_dst(51)], abc(f, Kind::Int))
}

pub fn sueau(f: &Fields) -> Option<Instruction> {
    guarded(f, Op::Sueau, [d(f)], abc(f, Kind::Int))
}

fn from_constant(f: &Fields) -> bool {
    f.sources == Sources::ConstantB
}

pub fn suldga(f: &Fields) -> Option<Instruction> {
    let (size, cache) = if from_constant(f) { (56, 54) } else { (33, 31) };
    let access = SurfaceAccess {
        data: SurfaceData::Raw(f.pick(size, SIZE)?),
        cache: f.pick(cache, EARLY_LOAD_CACHE)?,
        clamp: f.find(46..48, GLOBAL_CLAMP)?,
        ty: f.pick(52, SURFACE_TYPE)?,
    };
    guarded(f, Op::Suldga(access), [d(f)], [a(f), b(f, Kind::Int), p(f)])
}

/// Where a raw store keeps its size is not known, so only formatted ones are decoded.
pub fn sustga(f: &Fields) -> Option<Instruction> {
    let (format, mask, cache, clamp, ty) = if from_constant(f) {
        (b(f, Kind::Int), 4..8, 54, 2..4, 8)
    } else {
        (data(f), 25..29, 31, 23..25, 29)
    };
    let access = SurfaceAccess {
        data: SurfaceData::Formatted(Some(f.byte(mask)).filter(|mask| *mask != 0)?),
        cache: f.pick(cache, STORE_CACHE)?,
        clamp: f.find(clamp, GLOBAL_CLAMP)?,
        ty: f.pick(ty, SURFACE_TYPE)?,
    };
    guarded(f, Op::Sustga(access), [], [a(f), c(f), format, f.pred_src(50)])
}

fn shaped(f: &Fields, slot_low: u32, dim: TexDim) -> Option<Texture> {
    let binding = if from_constant(f) {
        Binding::Slot(f.unsigned(slot_low..slot_low + 13) as u16)
    } else {
        Binding::Bindless
    };
    Some(Texture {
        binding,
        dim,
        mask: f.byte(34..38),
        no_dependents: f.flag(31),
        phase: f.pick(32, TEX_PHASE)?,
    })
}

fn texture(f: &Fields, slot_low: u32) -> Option<Texture> {
    shaped(f, slot_low, f.find(38..41, TEX_DIM)?)
}

fn sample(f: &Fields, op: Op) -> Option<Instruction> {
    guarded(f, op, [d(f)], [a(f), f.register(23)])
}

pub fn tex(f: &Fields) -> Option<Instruction> {
    let (texture, lod) = (texture(f, 47)?, f.find(44..47, LOD)?);
    sample(f, Op::Tex { texture, lod, offset: f.flag(43), compare: f.flag(42), ndv: f.flag(41) })
}

pub fn tld4(f: &Fields) -> Option<Instruction> {
    let (component, offsets) = (f.pick(45, COMPONENT)?, f.pick(43, GATHER_OFFSETS)?);
    sample(
        f,
        Op::Tld4 {
            texture: texture(f, 47)?,
            component,
            offsets,
            compare: f.flag(42),
            ndv: f.flag(41),
        },
    )
}

pub fn tld(f: &Fields) -> Option<Instruction> {
    let (texture, lod) = (texture(f, 45)?, f.pick(44, FETCH_LOD)?);
    sample(
        f,
        Op::Tld { texture, lod, offset: f.flag(41), multisample: f.flag(43), clamp: f.flag(42) },
    )
}

pub fn txd(f: &Fields) -> Option<Instruction> {
    sample(f, Op::Txd { texture: texture(f, 41)?, offset: f.flag(54) })
}

pub fn tmml(f: &Fields) -> Option<Instruction> {
    sample(f, Op::Tmml { texture: texture(f, 41)?, ndv: false })
}

pub fn txq(f: &Fields) -> Option<Instruction> {
    let op = Op::Txq { texture: shaped(f, 41, TexDim::D2)?, query: f.find(25..31, TEX_QUERY)? };
    guarded(f, op, [d(f)], [a(f)])
}

pub fn txa(f: &Fields) -> Option<Instruction> {
    guarded(f, Op::Txa { texture: shaped(f, 41, TexDim::D2)?, ndv: f.flag(30) }, [d(f)], [a(f)])
}

pub fn texdepbar(f: &Fields) -> Option<Instruction> {
    f.unconditional(2).and(guarded(f, Op::Texdepbar(f.byte(23..29)), [], []))
}

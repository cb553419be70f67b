//! Memory, attributes, surfaces and textures.

use super::operands::*;

fn size(f: &Fields) -> Option<Size> {
    f.pick(5, SIZE)
}

fn cache(f: &Fields, store: bool) -> Option<Cache> {
    f.pick(8, if store { STORE_CACHE } else { EARLY_LOAD_CACHE })
}

fn transfer(f: &Fields, store: bool, access: Access) -> Option<Instruction> {
    if store {
        guarded(f, Op::St(access), [], [a(f), data(f)])
    } else {
        guarded(f, Op::Ld { access, uniform: false }, [d(f)], [a(f)])
    }
}

pub fn generic(f: &Fields) -> Option<Instruction> {
    let (store, wide, offset) = (f.flag(60), f.flag(58), f.signed(26..58));
    transfer(
        f,
        store,
        Access { space: Space::Generic, size: size(f)?, cache: cache(f, store)?, wide, offset },
    )
}

pub fn local_or_shared(f: &Fields) -> Option<Instruction> {
    let store = f.flag(59);
    let (space, cache) =
        if f.flag(56) { (Space::Shared, Cache::Default) } else { (Space::Local, cache(f, store)?) };
    transfer(
        f,
        store,
        Access { space, size: size(f)?, cache, wide: false, offset: f.signed(26..50) },
    )
}

fn lock(f: &Fields, store: bool, success: Dst) -> Option<Instruction> {
    let (size, offset) = (size(f)?, f.signed(26..50));
    if store {
        guarded(f, Op::Stsul { size, offset }, [success], [a(f), data(f)])
    } else {
        guarded(f, Op::Ldslk { size, offset }, [d(f), success], [a(f)])
    }
}

pub fn fermi_lock(f: &Fields) -> Option<Instruction> {
    only_on(f, Isa::Sm20)?;
    let store = f.flag(59);
    lock(f, store, if store { Dst::PT } else { f.pred_dst(50) })
}

pub fn kepler_lock(f: &Fields) -> Option<Instruction> {
    only_on(f, Isa::Sm30)?;
    lock(f, f.flag(60), split_predicate(f))
}

pub fn ldc(f: &Fields) -> Option<Instruction> {
    let op = Op::Ldc { size: size(f)?, indexing: f.pick(8, CONST_INDEXING)? };
    guarded(f, op, [d(f)], [a(f), Src::constant(f.byte(42..47), f.unsigned(26..42) as u16)])
}

pub fn atomic(f: &Fields) -> Option<Instruction> {
    use AtomicOp::*;
    const COMPARE_SWAP: u32 = 9;
    let op = if f.unsigned(5..9) == COMPARE_SWAP { CompareSwap } else { f.pick(5, ATOMIC_OP)? };
    let (ty, words) = match (f.unsigned(59..62), f.flag(9), op) {
        (2, false, _) => (AtomicType::U32, 1),
        (2, true, Add | Exchange | CompareSwap) => (AtomicType::U64, 2),
        (3, true, Add | Min | Max) => (AtomicType::S32, 1),
        (5, true, Add) => (AtomicType::F32, 1),
        _ => return None,
    };
    let atomic = |offset| Atomic { space: Space::Global, op, ty, wide: f.flag(58), offset };
    if !f.flag(62) {
        let returns = matches!(op, Exchange | CompareSwap);
        return guarded(f, Op::Red(atomic(f.signed(26..58))), [], [a(f), data(f)])
            .filter(|_| !returns);
    }
    // The new value of a compare-and-swap has a field of its own, but must follow the expected one.
    let second = if op == CompareSwap { Src::reg(f.byte(14..20) + words) } else { Src::RZ };
    let offset = f.signed(55..58) << 17 | f.unsigned(26..43) as i32;
    guarded(f, Op::Atom(atomic(offset)), [result(f, 43)], [a(f), data(f)])
        .filter(|_| register(f, 49) == second)
}

pub fn cctl(f: &Fields) -> Option<Instruction> {
    let (op, cache) = (f.find(5..10, CACHE_OP)?, f.pick(26, CACHE_KIND)?);
    let op = Op::Cctl { op, cache, wide: f.flag(58), offset: f.signed(28..58) * 4 };
    guarded(f, op, [], [a(f)]).filter(|_| d(f) == Dst::RZ)
}

pub fn cctll(f: &Fields) -> Option<Instruction> {
    const DATA_CACHE: u32 = 0;
    f.require(26..28, DATA_CACHE)?;
    let op = Op::Cctll { op: f.find(5..10, CACHE_OP)?, offset: f.signed(28..50) * 4 };
    guarded(f, op, [], [a(f)]).filter(|_| d(f) == Dst::RZ)
}

pub fn membar(f: &Fields) -> Option<Instruction> {
    guarded(f, Op::Membar(f.pick(5, &MEMORY_SCOPE[..3])?), [], [])
}

fn attributes(f: &Fields, output: bool) -> Attributes {
    Attributes {
        offset: f.unsigned(32..42) as i16,
        words: f.byte(5..7) + 1,
        output,
        patch: f.flag(8),
    }
}

pub fn ald(f: &Fields) -> Option<Instruction> {
    guarded(f, Op::Ald(attributes(f, f.flag(9))), [d(f)], [a(f), register(f, 26)])
}

pub fn ast(f: &Fields) -> Option<Instruction> {
    guarded(f, Op::Ast(attributes(f, false)), [], [a(f), register(f, 26), register(f, 49)])
}

pub fn al2p(f: &Fields) -> Option<Instruction> {
    only_on(f, Isa::Sm30)?;
    let (offset, words) = (f.signed(32..43) as i16, f.byte(5..7) + 1);
    guarded(
        f,
        Op::Al2p(Attributes { offset, words, output: f.flag(9), patch: false }),
        [d(f)],
        [a(f)],
    )
}

pub fn vild(f: &Fields) -> Option<Instruction> {
    guarded(f, Op::Vild { offset: f.signed(26..42) as i16 }, [d(f)], [a(f)])
}

pub fn ipa(f: &Fields) -> Option<Instruction> {
    let (mode, at) = (f.pick(6, INTERPOLATION)?, f.pick(8, SAMPLE_AT)?);
    let op = Op::Ipa { offset: f.unsigned(32..42) as u16, mode, at, saturate: f.flag(5) };
    guarded(f, op, [d(f)], [a(f), register(f, 26), register(f, 49)])
}

pub fn pixld(f: &Fields) -> Option<Instruction> {
    let op = Op::Pixld { info: f.pick(5, PIXEL_INFO)?, offset: f.signed(26..34) as i8 };
    guarded(f, op, [d(f), f.pred_dst(53)], [a(f)])
}

pub fn out(f: &Fields) -> Option<Instruction> {
    guarded(f, Op::Out(f.find(5..7, OUT_MODE)?), [d(f)], [a(f), b(f, Kind::Int)?])
}

fn bound_surface(f: &Fields) -> Option<(Surface, Src)> {
    use {SurfaceClamp::*, SurfaceDim::*};
    let (dim, clamp) = (f.pick(44, &[D1, D2, D3, Array2D])?, f.pick(47, &[Ignore, Nearest, Trap])?);
    let handle = if f.flag(46) { Src::imm(f.unsigned(26..29)) } else { register(f, 26) };
    Some((Surface { dim, byte_addressed: false, clamp }, handle))
}

pub fn surface(f: &Fields) -> Option<Instruction> {
    let (store, kepler) = (f.flag(59), f.isa == Isa::Sm30);
    let kind = match f.byte(if kepler { 54..58 } else { 49..53 }) {
        0 => SurfaceData::Raw(size(f)?),
        mask => Some(SurfaceData::Formatted(mask)).filter(|_| store)?,
    };
    let cache = cache(f, store)?;
    if kepler {
        let (clamp, ty) = (f.find(47..49, GLOBAL_CLAMP)?, f.pick(45, SURFACE_TYPE)?);
        let access = SurfaceAccess { data: kind, cache, clamp, ty };
        let format = if f.flag(53) {
            Src::constant(f.byte(40..44), f.unsigned(26..40) as u16 * 4)
        } else {
            register(f, 26)
        };
        return if store {
            guarded(f, Op::Sustga(access), [], [a(f), data(f), format, p(f)])
        } else {
            guarded(f, Op::Suldga(access), [d(f)], [a(f), format, p(f)])
        };
    }
    let (surface, handle) = bound_surface(f)?;
    if store {
        guarded(f, Op::Sust { surface, data: kind, cache }, [], [a(f), data(f), handle])
    } else {
        guarded(f, Op::Suld { surface, data: kind, cache }, [d(f)], [a(f), handle])
    }
}

pub fn sulea(f: &Fields) -> Option<Instruction> {
    only_on(f, Isa::Sm20)?;
    let (surface, handle) = bound_surface(f)?;
    guarded(f, Op::Sulea { surface, size: size(f)? }, [d(f), f.pred_dst(54)], [a(f), handle])
}

pub fn suclamp(f: &Fields) -> Option<Instruction> {
    only_on(f, Isa::Sm30)?;
    let (layout, log2_bytes) = clamp_mode(f.byte(5..9))?;
    let op = Op::Suclamp {
        layout,
        log2_bytes,
        two_d: f.flag(48),
        signed: f.flag(9),
        offset: f.signed(49..55) as i8,
    };
    guarded(f, op, [d(f), f.pred_dst(55)], [a(f), b(f, Kind::Int)?])
}

pub fn subfm(f: &Fields) -> Option<Instruction> {
    only_on(f, Isa::Sm30)?;
    guarded(f, Op::Subfm { three_d: f.flag(48) }, [d(f), f.pred_dst(55)], abc(f, Kind::Int))
}

pub fn sueau(f: &Fields) -> Option<Instruction> {
    only_on(f, Isa::Sm30)?;
    guarded(f, Op::Sueau, [d(f)], abc(f, Kind::Int))
}

fn binding(f: &Fields) -> Option<Binding> {
    const NO_SLOT: u16 = 0x1fff;
    let indexed = f.flag(50);
    if f.isa == Isa::Sm20 {
        return Some(Binding::Units { image: f.byte(32..40), sampler: f.byte(40..45), indexed });
    }
    let slot = f.unsigned(32..45) as u16;
    if indexed { (slot == NO_SLOT).then_some(Binding::Bindless) } else { Some(Binding::Slot(slot)) }
}

pub fn texture(f: &Fields) -> Option<Instruction> {
    use TexQuery::*;
    const NOT_INDEXED: u32 = 0;
    const QUERIES: &[(u32, TexQuery)] = &[
        (0, Dimension),
        (1, TextureType),
        (2, SamplePosition),
        (8, Filter),
        (9, Lod),
        (10, Wrap),
        (11, BorderColor),
    ];
    let shaped = |dim| {
        let (no_dependents, phase) = (f.flag(9), f.pick(7, TEX_PHASE)?);
        Some(Texture { binding: binding(f)?, dim, mask: f.byte(46..50), no_dependents, phase })
    };
    let texture = || shaped(f.find(51..54, TEX_DIM)?);
    let (offset, compare, ndv) = (|| f.flag(54), || f.flag(56), || f.flag(45));
    let op = match f.unsigned(60..63) {
        0 => Op::Tex {
            texture: texture()?,
            lod: f.find(57..60, LOD)?,
            offset: offset(),
            compare: compare(),
            ndv: ndv(),
        },
        1 => Op::Tld {
            texture: texture()?,
            lod: f.pick(57, FETCH_LOD)?,
            offset: offset(),
            multisample: f.flag(55),
            clamp: f.flag(56),
        },
        2 => {
            let (component, offsets) = (f.pick(5, COMPONENT)?, f.pick(54, GATHER_OFFSETS)?);
            Op::Tld4 { texture: texture()?, component, offsets, compare: compare(), ndv: ndv() }
        }
        3 => Op::Tmml { texture: texture()?, ndv: ndv() },
        4 => {
            let op = Op::Txq { texture: shaped(TexDim::D2)?, query: f.find(54..60, QUERIES)? };
            return guarded(f, op, [d(f)], [a(f)]).filter(|_| register(f, 26) == Src::RZ);
        }
        5 => {
            f.require(50..51, NOT_INDEXED)?;
            return guarded(
                f,
                Op::Txa { texture: shaped(TexDim::D2)?, ndv: ndv() },
                [d(f)],
                [a(f)],
            );
        }
        6 => Op::Txd { texture: texture()?, offset: offset() },
        7 => {
            only_on(f, Isa::Sm30).and(f.unconditional(5))?;
            return guarded(f, Op::Texdepbar(f.byte(26..32)), [], []);
        }
        _ => return None,
    };
    guarded(f, op, [d(f)], [a(f), register(f, 26)])
}

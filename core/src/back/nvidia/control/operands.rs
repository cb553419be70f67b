//! Which registers an instruction reads and writes, as one set over all files.

use crate::back::nvidia::machine::{Line, Operand};
use crate::chip::nvidia::{
    Atomic, AtomicOp, AtomicType, Binding, Condition, GatherOffsets, Lod, Op, Pred, Reg, Size,
    Surface, SurfaceData, SurfaceDim, TexDim, Texture,
};

const WORDS: usize = 256;
const PREDICATES: usize = 8;
/// The general registers, then the predicates, then the carry.
pub const RESOURCES: usize = WORDS + PREDICATES + 1;
pub const CARRY: usize = RESOURCES - 1;

pub const fn is_predicate(resource: usize) -> bool {
    resource >= WORDS && resource != CARRY
}

pub const fn is_word(resource: usize) -> bool {
    resource < WORDS
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Set([u64; RESOURCES.div_ceil(64)]);

impl Set {
    pub fn of(resources: &[u16]) -> Self {
        let mut set = Self::default();
        resources.iter().for_each(|&resource| set.insert(resource));
        set
    }

    pub fn insert(&mut self, resource: u16) {
        self.0[usize::from(resource) / 64] |= 1 << (resource % 64);
    }

    pub fn contains(&self, resource: u16) -> bool {
        self.0[usize::from(resource) / 64] >> (resource % 64) & 1 != 0
    }

    pub fn includes(&self, other: &Self) -> bool {
        self.0.iter().zip(other.0).all(|(own, other)| other & !own == 0)
    }

    pub fn add(&mut self, other: &Self) {
        self.0.iter_mut().zip(other.0).for_each(|(own, other)| *own |= other);
    }
}

pub type Resources = heapless::Vec<u16, 20>;

pub struct Operands {
    pub reads: Resources,
    pub writes: Resources,
}

impl Operands {
    pub fn of(inst: &Line) -> Self {
        Self::with_widths(inst, widths(inst.op))
    }

    /// Kepler fills a texture operation's first source before it starts on the second.
    pub fn on_kepler(inst: &Line) -> Self {
        let Some((results, [a, b, ..])) = texture_widths(inst.op) else { return Self::of(inst) };
        Self::with_widths(inst, (results, [(a + b).min(4), (a + b).saturating_sub(4), 1, 1]))
    }

    fn with_widths(inst: &Line, (dst_words, src_words): ([u8; 2], [u8; 4])) -> Self {
        let mut operands = Self { reads: Resources::new(), writes: Resources::new() };
        add_predicate(&mut operands.reads, inst.guard.pred);
        for (&source, words) in inst.src.iter().zip(src_words) {
            add_operand(&mut operands.reads, source, words);
        }
        for (&result, words) in inst.dst.iter().zip(dst_words) {
            add_operand(&mut operands.writes, result, words);
        }
        if reads_carry(inst.op) {
            operands.reads.push(CARRY as u16).ok();
        }
        if inst.sets_cc {
            operands.writes.push(CARRY as u16).ok();
        }
        #[cfg(feature = "all-instructions")]
        match inst.op {
            Op::P2r { .. } => add_flags(&mut operands.reads),
            Op::R2p(_) => add_flags(&mut operands.writes),
            _ => {}
        }
        operands
    }
}

#[inline]
fn add_operand(list: &mut Resources, operand: Operand, words: u8) {
    if let Some(register) = operand.as_reg() {
        add_words(list, register, words);
    } else if let Some(predicate) = operand.resources().next() {
        list.push(predicate as u16).ok();
    }
}

#[inline]
fn add_words(list: &mut Resources, first: Reg, words: u8) {
    if words == 1 && first != Reg::ZERO {
        list.push(first.0.into()).ok();
        return;
    }
    for register in first.0..first.0.saturating_add(words) {
        list.push(register.into()).ok();
    }
}

fn add_predicate(list: &mut Resources, predicate: Pred) {
    if predicate < Pred::TRUE {
        list.push((WORDS + predicate.index()) as u16).ok();
    }
}

#[cfg(feature = "all-instructions")]
fn add_flags(list: &mut Resources) {
    list.push(CARRY as u16).ok();
    (0..Pred::TRUE.0).for_each(|number| add_predicate(list, Pred(number)));
}

fn reads_carry(op: Op) -> bool {
    match op {
        Op::Iadd { extended, .. }
        | Op::Iadd3 { extended, .. }
        | Op::Imad { extended, .. }
        | Op::Xmad { extended, .. }
        | Op::Iset { extended, .. }
        | Op::Isetp { extended, .. }
        | Op::Lop { extended, .. }
        | Op::Lop3 { extended, .. }
        | Op::Shl { extended, .. }
        | Op::Shr { extended, .. } => extended,
        Op::Imnmx { step, .. } => step != Default::default(),
        Op::Bra { condition, .. }
        | Op::Brx { condition, .. }
        | Op::Sync(condition)
        | Op::Brk(condition)
        | Op::Cont(condition)
        | Op::Ret(condition)
        | Op::Exit(condition)
        | Op::Kil(condition) => condition != Condition::True,
        #[cfg(feature = "all-instructions")]
        Op::Lea { extended, .. } | Op::Shf { extended, .. } => extended,
        #[cfg(feature = "all-instructions")]
        Op::Cset { .. } | Op::Csetp { .. } => true,
        #[cfg(feature = "all-instructions")]
        Op::Jmp { condition, .. } | Op::Jmx { condition, .. } => condition != Condition::True,
        _ => false,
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

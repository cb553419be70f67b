//! What each instruction reads and writes.

use crate::chip::Isa;
use crate::chip::nvidia::*;

/// Something that holds a lane's value. `RZ` and `PT` hold none.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Location {
    Reg(Reg),
    Pred(Pred),
    Cc,
}

/// How many registers each source spans, if it is a register. A texture's unused source spans none.
pub fn src_words(isa: Isa, instruction: &Instruction) -> [u8; MAX_SRCS] {
    let address = |wide| 1 + u8::from(wide);
    let [a, b] = match instruction.op {
        Op::Dfma { .. } => return [2; MAX_SRCS],
        Op::Dadd { .. } | Op::Dmul { .. } | Op::Dmnmx | Op::Dset { .. } | Op::Dsetp { .. } => {
            [2, 2]
        }
        Op::F2f { from, .. } | Op::F2i { from, .. } => [words(from.bits()), 1],
        Op::I2f { from, .. } | Op::I2i { from, .. } => [words(from.bits()), 1],
        Op::Ld { access, .. } | Op::St(access) => [address(access.wide), size_words(access.size)],
        Op::Atom(atomic) | Op::Red(atomic) => {
            [address(atomic.wide), data_words(atomic.op, atomic.ty)]
        }
        Op::Cctl { wide, .. } => [address(wide), 1],
        Op::Ast(attributes) => [1, attributes.words],
        Op::Stsul { size, .. } => [1, size_words(size)],
        Op::Suldga(access) | Op::Sustga(access) => {
            [2, if instruction.dst[0] == Dst::None { surface_words(access.data) } else { 1 }]
        }
        Op::Suld { surface, .. } | Op::Sulea { surface, .. } => {
            [surface_coordinates(surface.dim), 1]
        }
        Op::Sust { surface, data, .. } => [surface_coordinates(surface.dim), surface_words(data)],
        Op::Suatom { surface, op, ty, .. } | Op::Sured { surface, op, ty, .. } => {
            [surface_coordinates(surface.dim), data_words(op, ty)]
        }
        op => texture_words(isa, op).unwrap_or([1, 1]),
    };
    [a, b, 1, 1]
}

/// How many registers each result spans, if it is a register.
pub fn dst_words(_isa: Isa, instruction: &Instruction) -> [u8; MAX_DSTS] {
    let first = match instruction.op {
        Op::Dadd { .. } | Op::Dmul { .. } | Op::Dfma { .. } | Op::Dmnmx | Op::Sulea { .. } => 2,
        Op::Ldslk { size, .. } => size_words(size),
        Op::F2f { to, .. } | Op::I2f { to, .. } => words(to.bits()),
        Op::F2i { to, .. } | Op::I2i { to, .. } => words(to.bits()),
        Op::Ld { access: Access { size, .. }, .. } | Op::Ldc { size, .. } => size_words(size),
        Op::Atom(Atomic { ty, .. }) | Op::Suatom { ty, .. } => atomic_words(ty),
        Op::Ald(attributes) => attributes.words,
        Op::Suld { data, .. } | Op::Suldga(SurfaceAccess { data, .. }) => surface_words(data),
        Op::Texs { texture, .. } | Op::Tlds { texture, .. } | Op::Tld4s { texture, .. } => {
            let count = components(texture.mask);
            return [count.min(2), count.saturating_sub(2)];
        }
        op => texture_of(op).map_or(1, |texture| components(texture.mask)),
    };
    [first, 1]
}

/// What the instruction reads, apart from its guard.
pub fn reads(isa: Isa, instruction: &Instruction) -> impl Iterator<Item = Location> + use<> {
    let operands = instruction.src.into_iter().zip(src_words(isa, instruction));
    let cc = reads_cc(instruction.op).then_some(Location::Cc);
    let flags = if let Op::P2r { flags, .. } = instruction.op { Some(flags) } else { None };
    let flags = moved_flags(isa, flags, instruction.src[1]);
    operands.flat_map(|(source, words)| span(source.operand, words)).chain(cc).chain(flags)
}

pub fn writes(isa: Isa, instruction: &Instruction) -> impl Iterator<Item = Location> + use<> {
    let operands = instruction.dst.map(dst_operand).into_iter().zip(dst_words(isa, instruction));
    operands
        .flat_map(|(operand, words)| span(operand, words))
        .chain(implied_writes(isa, instruction))
}

/// What the instruction writes that is not among its results.
pub fn implied_writes(
    isa: Isa,
    instruction: &Instruction,
) -> impl Iterator<Item = Location> + use<> {
    let cc = instruction.sets_cc.then_some(Location::Cc);
    let flags = if let Op::R2p(flags) = instruction.op { Some(flags) } else { None };
    cc.into_iter().chain(moved_flags(isa, flags, instruction.src[1]))
}

/// What a bit of the mask of a `P2R` or an `R2P` stands for. Before Maxwell the condition code shares
/// a word with the predicates, where envytools puts it.
pub fn flag_at(isa: Isa, flags: Flags, bit: u32) -> Option<Location> {
    match (flags, bit) {
        (Flags::Predicates, 0..7) => Some(Location::Pred(Pred(bit as u8))),
        (Flags::Predicates, 12..16) if !isa.is_maxwell() => Some(Location::Cc),
        (Flags::ConditionCode, 0..4) => Some(Location::Cc),
        _ => None,
    }
}

/// Where the flags are that a `P2R` or an `R2P` may move. With no `flags` it moves none.
fn moved_flags(isa: Isa, flags: Option<Flags>, mask: Src) -> impl Iterator<Item = Location> {
    let mask = if let Operand::Imm(mask) = mask.operand { mask } else { u32::MAX };
    let bits = 0..if flags.is_some() { u16::BITS } else { 0 };
    bits.filter(move |bit| mask >> bit & 1 != 0).filter_map(move |bit| flag_at(isa, flags?, bit))
}

pub fn dst_operand(dst: Dst) -> Operand {
    match dst {
        Dst::None => Operand::None,
        Dst::Reg(reg) => Operand::Reg(reg),
        Dst::Pred(pred) => Operand::Pred(pred),
    }
}

pub fn span(operand: Operand, words: u8) -> impl Iterator<Item = Location> {
    let (registers, pred) = match operand {
        Operand::Reg(Reg(first)) => (first..first.saturating_add(words), None),
        Operand::Pred(pred) if pred != Pred::TRUE => (0..0, Some(Location::Pred(pred))),
        _ => (0..0, None),
    };
    registers.map(|number| Location::Reg(Reg(number))).chain(pred)
}

/// The test of the condition code that a control-flow operation depends on.
pub fn branch_condition(op: Op) -> Option<Condition> {
    match op {
        Op::Bra { condition, .. } | Op::Brx { condition, .. } => Some(condition),
        Op::Jmp { condition, .. } | Op::Jmx { condition, .. } => Some(condition),
        Op::Sync(condition) | Op::Brk(condition) | Op::Cont(condition) => Some(condition),
        Op::Ret(condition) | Op::Exit(condition) | Op::Kil(condition) => Some(condition),
        _ => None,
    }
}

/// Whether an operation goes to, or pushes, an address that moves with the code.
pub fn is_relative(op: Op) -> bool {
    use Op::*;
    matches!(op, Bra { .. } | Brx { .. } | Cal { .. } | Pret { .. } | Ssy | Pbk | Pcnt)
}

/// Whether it goes to one that does not.
pub fn is_absolute(op: Op) -> bool {
    matches!(op, Op::Jmp { .. } | Op::Jmx { .. } | Op::Jcal { .. })
}

/// The address that an operation goes to or pushes, if it moves with the code and is in the word.
pub fn named_target(instruction: &Instruction) -> Option<u32> {
    match instruction.src[0].operand {
        Operand::Imm(target) if is_relative(instruction.op) => Some(target),
        _ => None,
    }
}

/// Whether an instruction takes its target from a register or a constant.
pub fn has_computed_target(instruction: &Instruction) -> bool {
    (is_relative(instruction.op) || is_absolute(instruction.op))
        && !matches!(instruction.src[0].operand, Operand::Imm(_))
}

fn reads_cc(op: Op) -> bool {
    match op {
        Op::Iadd { extended, .. }
        | Op::Iadd3 { extended, .. }
        | Op::Lea { extended, .. }
        | Op::Imad { extended, .. }
        | Op::Xmad { extended, .. }
        | Op::Iset { extended, .. }
        | Op::Isetp { extended, .. }
        | Op::Lop { extended, .. }
        | Op::Lop3 { extended, .. }
        | Op::Shl { extended, .. }
        | Op::Shr { extended, .. }
        | Op::Shf { extended, .. } => extended,
        Op::Imnmx { step, .. } => matches!(step, MinMaxStep::Low | MinMaxStep::Middle),
        Op::Cset { .. } | Op::Csetp { .. } => true,
        _ => !matches!(branch_condition(op), None | Some(Condition::True | Condition::False)),
    }
}

pub fn is_half_precision(op: Op) -> bool {
    use Op::*;
    matches!(op, Hadd2 { .. } | Hmul2 { .. } | Hfma2 { .. } | Hset2 { .. } | Hsetp2 { .. })
}

pub fn texture_of(op: Op) -> Option<Texture> {
    match op {
        Op::Tex { texture, .. }
        | Op::Tld { texture, .. }
        | Op::Tld4 { texture, .. }
        | Op::Txd { texture, .. }
        | Op::Tmml { texture, .. }
        | Op::Txq { texture, .. }
        | Op::Txa { texture, .. }
        | Op::Texs { texture, .. }
        | Op::Tlds { texture, .. }
        | Op::Tld4s { texture, .. } => Some(texture),
        _ => None,
    }
}

/// The sizes of a texture operation's two vectors of arguments.
fn texture_words(isa: Isa, op: Op) -> Option<[u8; 2]> {
    let texture = texture_of(op)?;
    let (axes, layer) = match texture.dim {
        TexDim::D1 => (1, 0),
        TexDim::Array1D => (1, 1),
        TexDim::D2 => (2, 0),
        TexDim::Array2D => (2, 1),
        TexDim::D3 | TexDim::Cube => (3, 0),
        TexDim::ArrayCube => (3, 1),
    };
    let handle = u8::from(texture.binding == Binding::Bindless);
    let extras = extra_arguments(op);
    let indexed = u8::from(matches!(texture.binding, Binding::Units { indexed: true, .. }));
    let in_one_run = |count: u8| [count.min(4), count.saturating_sub(4)];
    Some(match op {
        Op::Txq { .. } => [handle + indexed + 1, 0],
        Op::Txa { .. } => [3, 0],
        // On Fermi an index shares the layer's word.
        Op::Txd { offset, .. } if isa == Isa::Sm20 => {
            [layer.max(indexed) + axes + u8::from(offset), 2 * axes]
        }
        _ if isa == Isa::Sm20 => [layer.max(indexed) + axes, extras],
        Op::Txd { offset, .. } if isa.is_kepler() => {
            in_one_run(handle + layer.max(offset.into()) + 3 * axes)
        }
        _ if isa.is_kepler() => in_one_run(handle + layer + axes + extras),
        // The offset shares the layer's word.
        Op::Txd { offset, .. } => [handle + axes + layer.max(offset.into()), 2 * axes],
        Op::Tlds { .. } if layer != 0 => [1, 2],
        Op::Texs { .. } | Op::Tlds { .. } | Op::Tld4s { .. } => {
            let count = axes + layer + extras;
            let first = if count > 2 { 2 } else { 1 };
            [first, count - first]
        }
        _ => [axes + layer, handle + extras],
    })
}

/// The words for a level, offsets, a sample number and a depth reference.
fn extra_arguments(op: Op) -> u8 {
    let (lod, offsets, last) = match op {
        Op::Tex { lod, offset, compare, .. } => (lod, offset.into(), compare),
        Op::Texs { lod, compare, .. } => (lod, 0, compare),
        Op::Tld { lod, offset, multisample, .. } | Op::Tlds { lod, offset, multisample, .. } => {
            (lod, offset.into(), multisample)
        }
        Op::Tld4 { offsets: GatherOffsets::Four, compare, .. } => (Lod::Auto, 2, compare),
        Op::Tld4 { offsets, compare, .. } => {
            (Lod::Auto, (offsets == GatherOffsets::One).into(), compare)
        }
        Op::Tld4s { offset, compare, .. } => (Lod::Auto, offset.into(), compare),
        _ => (Lod::Auto, 0, false),
    };
    u8::from(!matches!(lod, Lod::Auto | Lod::Zero)) + offsets + u8::from(last)
}

fn words(bits: u32) -> u8 {
    bits.div_ceil(u32::BITS) as u8
}

fn size_words(size: Size) -> u8 {
    words(size.bytes() * u8::BITS)
}

fn components(mask: u8) -> u8 {
    mask.count_ones() as u8
}

pub fn atomic_words(ty: AtomicType) -> u8 {
    1 + u8::from(matches!(ty, AtomicType::U64 | AtomicType::S64))
}

/// Whether an atomic encodes but is not carried out, as nxgpucatch found on a Switch. In global
/// memory it then changes nothing, and in shared memory it stops the kernel.
pub fn is_inert(Atomic { space, op, ty, .. }: Atomic) -> bool {
    use {AtomicOp::*, AtomicType::*};
    match (op, ty) {
        (Exchange | CompareSwap, U32 | S32 | U64 | S64) | (_, U32) => false,
        (Inc | Dec, _) => true,
        (_, U64 | S64) if space == Space::Shared => true,
        (_, S32 | U64) | (Min | Max, S64 | F16x2) | (Add, F32 | F16x2) => false,
        _ => true,
    }
}

/// Whether nvdisasm lists an instruction although its tables call the encoding illegal. Maxwell
/// keeps only the plain `VABSDIFF4`.
pub fn is_illegal(isa: Isa, op: Op) -> bool {
    let Op::Vector(op, vector) = op else { return false };
    let is_plain = !vector.saturate
        && !vector.signed_result
        && vector.mask == vector.lanes.all()
        && [vector.a, vector.b] == vector.lanes.usual_selectors(op);
    isa.is_maxwell() && !is_plain
}

/// Whether there are registers after a compare-and-swap's expected value, to hold the new one.
pub fn has_room(atomic: Atomic, data: Src) -> bool {
    let Operand::Reg(Reg(first)) = data.operand else { return true };
    atomic.op != AtomicOp::CompareSwap
        || first.saturating_add(atomic_words(atomic.ty)) < Reg::ZERO.0
}

fn data_words(op: AtomicOp, ty: AtomicType) -> u8 {
    atomic_words(ty) << u8::from(op == AtomicOp::CompareSwap)
}

fn surface_coordinates(dim: SurfaceDim) -> u8 {
    match dim {
        SurfaceDim::D1 | SurfaceDim::Buffer => 1,
        SurfaceDim::Array1D | SurfaceDim::D2 => 2,
        SurfaceDim::Array2D | SurfaceDim::D3 => 3,
    }
}

fn surface_words(data: SurfaceData) -> u8 {
    match data {
        SurfaceData::Formatted(mask) => components(mask),
        SurfaceData::Raw(size) => size_words(size),
    }
}

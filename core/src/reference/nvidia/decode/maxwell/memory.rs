//! Loads, stores, atomics and attributes.

use super::operands::*;
use crate::reference::nvidia::effects::has_room;

pub const LOAD_CACHE: &[Cache] =
    &[Cache::Default, Cache::Global, Cache::Incoherent, Cache::Volatile];
const LOCAL_LOAD_CACHE: &[Cache] =
    &[Cache::Default, Cache::LastUse, Cache::Incoherent, Cache::Volatile];

fn transfer(f: &Fields, store: bool, access: Access, uniform: bool) -> Option<Instruction> {
    if store {
        guarded(f, Op::St(access), [], [a(f), data(f)]).filter(|_| !uniform)
    } else {
        guarded(f, Op::Ld { access, uniform }, [d(f)], [a(f)])
    }
}

pub fn generic(f: &Fields) -> Option<Instruction> {
    let (store, (size, uniform)) = (f.flag(61), f.size_or_uniform(53));
    let cache = f.pick(56, if store { STORE_CACHE } else { LOAD_CACHE })?;
    let access =
        Access { space: Space::Generic, size, cache, wide: f.flag(52), offset: f.signed(20..52) };
    let mut instruction = transfer(f, store, access, uniform)?;
    let is_not_shared = Src::pred(f.byte(58..61));
    if is_not_shared != Src::PT {
        instruction.src[1 + usize::from(store)] = is_not_shared;
    }
    Some(instruction)
}

pub fn global(f: &Fields) -> Option<Instruction> {
    let (store, (size, uniform)) = (f.flag(51), f.size_or_uniform(48));
    let cache = f.pick(46, if store { STORE_CACHE } else { LOAD_CACHE })?;
    let access =
        Access { space: Space::Global, size, cache, wide: f.flag(45), offset: f.signed(20..44) };
    transfer(f, store, access, uniform)
}

pub fn local_or_shared(f: &Fields) -> Option<Instruction> {
    let (store, shared) = (f.flag(52), f.flag(51));
    let (space, cache) = if shared {
        (Space::Shared, Cache::Default)
    } else {
        (Space::Local, f.pick(44, if store { STORE_CACHE } else { LOCAL_LOAD_CACHE })?)
    };
    let access =
        Access { space, size: f.pick(48, SIZE)?, cache, wide: false, offset: f.signed(20..44) };
    transfer(f, store, access, shared && !store && f.flag(44))
}

pub fn ldc(f: &Fields) -> Option<Instruction> {
    let size = f.pick(48, SIZE).filter(|size| *size != Size::B128)?;
    let op = Op::Ldc { size, indexing: f.pick(44, CONST_INDEXING)? };
    guarded(f, op, [d(f)], [a(f), Src::constant(f.byte(36..41), f.unsigned(20..36) as u16)])
}

fn global_atomic(f: &Fields, op: AtomicOp, ty: AtomicType) -> Atomic {
    Atomic { space: Space::Global, op, ty, wide: f.flag(48), offset: f.signed(28..48) }
}

fn shared_atomic(f: &Fields, op: AtomicOp, ty: AtomicType) -> Atomic {
    Atomic { space: Space::Shared, op, ty, wide: false, offset: f.signed(30..52) * 4 }
}

fn returning(f: &Fields, atomic: Atomic) -> Option<Instruction> {
    let data = f.register(20);
    guarded(f, Op::Atom(atomic), [d(f)], [a(f), data]).filter(|_| has_room(atomic, data))
}

pub fn atom(f: &Fields) -> Option<Instruction> {
    returning(f, global_atomic(f, f.pick(52, ATOMIC_OP)?, f.pick(49, ATOMIC_TYPE)?))
}

/// The compare-and-swap forms can take the new value from elsewhere than the next register.
const NEXT_REGISTER: u32 = 0;

pub fn atom_cas(f: &Fields) -> Option<Instruction> {
    f.require(50..52, NEXT_REGISTER)?;
    returning(f, global_atomic(f, AtomicOp::CompareSwap, f.pick(49, CAS_TYPE)?))
}

pub fn atoms(f: &Fields) -> Option<Instruction> {
    let ty = f.pick(28, &[AtomicType::U32, AtomicType::S32, AtomicType::U64, AtomicType::S64])?;
    returning(f, shared_atomic(f, f.pick(52, ATOMIC_OP)?, ty))
}

pub fn atoms_cas(f: &Fields) -> Option<Instruction> {
    f.require(28..30, NEXT_REGISTER)?;
    returning(f, shared_atomic(f, AtomicOp::CompareSwap, f.pick(52, CAS_TYPE)?))
}

pub fn red(f: &Fields) -> Option<Instruction> {
    let atomic = global_atomic(f, f.pick(23, &ATOMIC_OP[..8])?, f.pick(20, ATOMIC_TYPE)?);
    guarded(f, Op::Red(atomic), [], [a(f), data(f)])
}

/// Invalidating everything takes no address.
fn cache_op(f: &Fields, offset: i32) -> Option<CacheOp> {
    f.find(0..4, CACHE_OP)
        .filter(|&op| op != CacheOp::InvalidateAll || a(f) == Src::RZ && offset == 0)
}

pub fn cctll(f: &Fields) -> Option<Instruction> {
    const DATA_CACHE: u32 = 0;
    f.require(4..6, DATA_CACHE)?;
    let offset = f.signed(22..44) * 4;
    guarded(f, Op::Cctll { op: cache_op(f, offset)?, offset }, [], [a(f)])
}

pub fn cctl(f: &Fields) -> Option<Instruction> {
    let offset = f.signed(22..52) * 4;
    let op = cache_op(f, offset)?;
    const NOT_THE_STACK: u32 = 0;
    f.require(6..7, NOT_THE_STACK)?;
    guarded(f, Op::Cctl { op, cache: f.pick(4, CACHE_KIND)?, wide: f.flag(52), offset }, [], [a(f)])
}

pub fn membar(f: &Fields) -> Option<Instruction> {
    const INVALIDATE_DATA: u32 = 1;
    let scope = match (f.pick(8, MEMORY_SCOPE)?, f.unsigned(0..2)) {
        (scope, 0) => scope,
        (MemoryScope::Device, INVALIDATE_DATA) => MemoryScope::DeviceInvalidating,
        (MemoryScope::System, INVALIDATE_DATA) => MemoryScope::SystemInvalidating,
        _ => return None,
    };
    guarded(f, Op::Membar(scope), [], [])
}

fn attributes(f: &Fields, output: bool) -> Option<Attributes> {
    let patch = f.flag(31);
    let offset = match (a(f) == Src::RZ, patch) {
        (true, _) => f.unsigned(20..30) as i16,
        (false, true) => f.signed(20..31) as i16,
        // A physical address takes no offset.
        (false, false) => f.require(20..31, 0).map(|()| 0)?,
    };
    Some(Attributes { offset, words: f.byte(47..49) + 1, output, patch })
}

pub fn ald(f: &Fields) -> Option<Instruction> {
    guarded(f, Op::Ald(attributes(f, f.flag(32))?), [d(f)], [a(f), c(f)])
}

pub fn ast(f: &Fields) -> Option<Instruction> {
    guarded(f, Op::Ast(attributes(f, false)?), [], [a(f), data(f), c(f)])
}

pub fn al2p(f: &Fields) -> Option<Instruction> {
    no_predicate(f, 44)?;
    let offset = if a(f) == Src::RZ { f.unsigned(20..30) as i16 } else { f.signed(20..31) as i16 };
    let words = f.byte(47..49) + 1;
    let op = Op::Al2p(Attributes { offset, words, output: f.flag(32), patch: false });
    guarded(f, op, [d(f)], [a(f)])
}

pub fn ipa(f: &Fields) -> Option<Instruction> {
    let indexed = f.flag(38);
    if f.pred_src(47) != Src::PT || indexed == (a(f) == Src::RZ) {
        return None;
    }
    let offset = if indexed { 0 } else { f.unsigned(28..38) as u16 };
    let mode = f.pick(54, INTERPOLATION)?;
    let op = Op::Ipa { offset, mode, at: f.pick(52, SAMPLE_AT)?, saturate: f.flag(51) };
    guarded(f, op, [d(f)], [a(f), f.register(20), c(f)])
}

pub fn isberd(f: &Fields) -> Option<Instruction> {
    use StageBuffer::*;
    let buffer = f.pick(33, &[Map, Patch, Primitive, Attribute])?;
    let size = f.pick(47, &[Size::U8, Size::U16, Size::B32])?;
    guarded(f, Op::Isberd { buffer, output: f.flag(32), skew: f.flag(31), size }, [d(f)], [a(f)])
}

pub fn pixld(f: &Fields) -> Option<Instruction> {
    let op = Op::Pixld { info: f.pick(31, PIXEL_INFO)?, offset: f.signed(20..28) as i8 };
    guarded(f, op, [d(f), f.pred_dst(45)], [a(f)])
}

pub fn out(f: &Fields) -> Option<Instruction> {
    guarded(f, Op::Out(f.find(39..41, OUT_MODE)?), [d(f)], [a(f), b(f, Kind::Int)])
}

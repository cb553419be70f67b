//! How long operations take: on Maxwell as ptxas's code and nvdisasm show it, and on Kepler as
//! ptxas's and Mesa's code do. Fermi's hardware tracks every dependence itself.

use super::effects::{Location, branch_condition, is_half_precision, texture_of, writes};
use crate::chip::Isa;
use crate::chip::nvidia::{CacheKind, CacheOp, Control, Instruction, MAX_SRCS, Op, Operand, Space};

/// Cycles from an ALU operation to the use of its predicate, or of its condition code by a branch.
pub const PREDICATE_LATENCY: u8 = 13;
pub const ALU_LATENCY: u8 = 6;
pub const KEPLER_LATENCY: u8 = 9;
/// The Kepler code that issues an instruction together with the next.
pub const KEPLER_PAIR: u8 = 0x04;
/// Cycles until a barrier shows that it was set.
pub const BARRIER_LATENCY: u8 = 2;

/// Where an operation runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    /// A fixed latency, which stalls cover.
    Alu,
    /// No result, and no barrier.
    Flow,
    /// A variable latency, which barriers cover.
    Queued(Queue),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Queue {
    /// Global and local memory, textures and surfaces, which all go through the texture unit.
    Global,
    /// Shared memory and shuffles.
    Shared,
    SpecialFunction,
    /// Doubles, and `VMAD` on whole words.
    Double,
    MultiplyAdd,
    Half,
    Unordered,
}

impl Queue {
    /// Whether ptxas counts on its operations to read their sources and finish in order.
    pub fn keeps_order(self) -> bool {
        !matches!(self, Self::Half | Self::Unordered)
    }
}

/// Kepler's hardware waits for whatever takes longer than an ALU operation, except textures.
pub fn unit_on(isa: Isa, op: Op) -> Unit {
    match texture_of(op) {
        _ if !isa.is_kepler() => unit(op),
        Some(_) => Unit::Queued(Queue::Global),
        None => Unit::Alu,
    }
}

/// The unit on Maxwell.
pub fn unit(op: Op) -> Unit {
    use Op::*;
    let memory = |space| if space == Space::Shared { Queue::Shared } else { Queue::Global };
    Unit::Queued(match op {
        Ld { access, .. } | St(access) => memory(access.space),
        Atom(atomic) | Red(atomic) => memory(atomic.space),
        Shfl(_) => Queue::Shared,
        Cctl {
            op: CacheOp::InvalidateAll,
            cache: CacheKind::Constant | CacheKind::Instruction,
            ..
        } => return Unit::Flow,
        Cctl { .. } | Cctll { .. } => Queue::Global,
        Vmad { video, .. } if video.a.bits().max(video.b.bits()) > 16 => Queue::Double,
        Mufu { .. } | F2f { .. } | F2i { .. } | I2f { .. } | I2i { .. } | Popc | Flo { .. } => {
            Queue::SpecialFunction
        }
        Dadd { .. } | Dmul { .. } | Dfma { .. } | Dmnmx | Dset { .. } | Dsetp { .. } => {
            Queue::Double
        }
        Imad { .. } => Queue::MultiplyAdd,
        _ if is_half_precision(op) => Queue::Half,
        Suld { .. } | Sust { .. } | Suatom { .. } | Sured { .. } => Queue::Global,
        _ if texture_of(op).is_some() => Queue::Global,
        Imul { .. } | S2r(_) | B2r | Bar(_) | Ldc { .. } | Membar(_) => Queue::Unordered,
        Ald(_) | Ast(_) | Al2p(_) | Ipa { .. } | Isberd { .. } | Pixld { .. } | Out(_) => {
            Queue::Unordered
        }
        Cal { .. } | Jcal { .. } | Pret { .. } | Ssy | Pbk | Pcnt | Sam | Ram => return Unit::Flow,
        Depbar { .. } | Bpt { .. } | Nop => return Unit::Flow,
        _ if branch_condition(op).is_some() => return Unit::Flow,
        _ => return Unit::Alu,
    })
}

/// The least distance from an ALU operation that writes `location` to a source of `reader`. Queued
/// operations fetch their registers late, so they may follow sooner.
pub fn read_latency(isa: Isa, delays: Delays, location: Location, reader: Op) -> u8 {
    let as_ptxas = delays.are_shortened(isa);
    match (location, unit(reader)) {
        (Location::Reg(_), _) if as_ptxas && texture_of(reader).is_some() => 1,
        (Location::Reg(_), _) if isa.is_kepler() => KEPLER_LATENCY,
        (Location::Pred(_), _) if as_ptxas => PREDICATE_LATENCY - 1,
        _ if isa.is_kepler() => PREDICATE_LATENCY,
        (Location::Pred(_), _) | (Location::Cc, Unit::Flow) => PREDICATE_LATENCY,
        (Location::Cc, _) => ALU_LATENCY,
        (_, Unit::Queued(Queue::Global | Queue::SpecialFunction)) => 2,
        (_, Unit::Queued(Queue::Shared)) => 4,
        _ if matches!(reader, Op::Dadd { .. } | Op::Dmul { .. } | Op::Dfma { .. }) => ALU_LATENCY,
        (_, Unit::Queued(Queue::Double | Queue::MultiplyAdd)) => 4,
        _ if matches!(reader, Op::Ldc { .. }) => 4,
        _ => ALU_LATENCY,
    }
}

/// The cycles that an instruction's stall is good for. Without a yield the hardware cuts a stall
/// of 12 or more short. ptxas counts such stalls in full, but never on an ALU operation that
/// sets a predicate.
pub fn cycles(isa: Isa, instruction: &Instruction, control: Control) -> u8 {
    const LONG_STALL: u8 = 12;
    if isa.is_kepler() {
        return kepler_cycles(instruction.op, control.sched);
    }
    if drains(instruction.op, control) {
        return PREDICATE_LATENCY;
    }
    let sets_predicate = || {
        unit(instruction.op) == Unit::Alu
            && writes(isa, instruction).any(|it| matches!(it, Location::Pred(_)))
    };
    if control.stall >= LONG_STALL && !control.yields && sets_predicate() {
        ALU_LATENCY
    } else {
        control.stall
    }
}

/// A stall of 0 that yields is no pair. ptxas gives it to a `MEMBAR`, and counts on it to outlast
/// every fixed latency.
pub fn drains(op: Op, control: Control) -> bool {
    matches!(op, Op::Membar(_)) && control.stall == 0 && control.yields
}

/// Mesa counts on a texture barrier to outlast every fixed latency.
fn kepler_cycles(op: Op, code: u8) -> u8 {
    const SUSPENDED: u8 = 32;
    match code {
        KEPLER_PAIR => 0,
        0x80.. if matches!(op, Op::Texdepbar(_)) => SUSPENDED,
        0x80.. => (code & 0xf) * 2 + 1,
        0x20.. => (code & 0x1f) + 1,
        _ => SUSPENDED,
    }
}

/// The least stall that the operation itself needs.
pub fn least_stall(op: Op) -> u8 {
    match op {
        Op::Kil(_) => 0,
        Op::Bar(_) | Op::Cal { .. } | Op::Jcal { .. } => 5,
        _ if branch_condition(op).is_some() => 5,
        _ => 0,
    }
}

/// For each source, the reuse bit that keeps its register in the operand cache.
pub fn reuse_bits(instruction: &Instruction) -> [Option<u8>; MAX_SRCS] {
    let mut bits = match instruction.op {
        Op::Fadd { .. } | Op::Dadd { .. } | Op::Hadd2 { .. } | Op::Fswzadd { .. } => {
            [Some(0), Some(2), None, None]
        }
        Op::Hmul2 { .. } | Op::Hset2 { .. } | Op::Hsetp2 { .. } => [Some(0), Some(1), None, None],
        Op::Mov { .. } | Op::Rro(_) => [Some(1), None, None, None],
        Op::Dmul { .. } | Op::Dfma { .. } | Op::Hfma2 { .. } => [Some(0), Some(1), Some(2), None],
        op if unit(op) == Unit::Alu => [Some(0), Some(1), Some(2), None],
        _ => [None; MAX_SRCS],
    };
    for (bit, source) in bits.iter_mut().zip(instruction.src) {
        *bit = bit.filter(|_| matches!(source.operand, Operand::Reg(_)));
    }
    bits
}

/// The cycles that ptxas gives a register on `sm35` when it is read in a later block.
pub const CARRIED_LATENCY: u8 = 3;
/// The same for the condition code, as seen after `IADD.S` with `.CC`.
pub const CARRIED_CC_LATENCY: u8 = 12;

/// Whose delays Kepler code is held to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Delays {
    /// Mesa's, which our compiler keeps too.
    Full,
    /// The least that any compiler is seen to use.
    Least,
}

impl Delays {
    /// Only ptxas's code has shorter ones, and none of it for `sm30` has been seen.
    pub fn are_shortened(self, isa: Isa) -> bool {
        self == Self::Least && isa == Isa::Sm35
    }
}

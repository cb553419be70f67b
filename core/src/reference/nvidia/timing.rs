//! How long Maxwell's operations take, as far as ptxas's code and nvdisasm show it.

use super::effects::{Location, branch_condition, texture_of};
use crate::isa::nvidia::{Control, Dst, Instruction, MAX_SRCS, Op, Operand, Pred, Space};

/// Cycles from an ALU operation to the use of its predicate, or of its condition code by a branch.
pub const PREDICATE_LATENCY: u8 = 13;
pub const ALU_LATENCY: u8 = 6;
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

/// The operations of one queue read their sources and finish in order, apart from `Unordered`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Queue {
    Global,
    Shared,
    Shuffle,
    SpecialFunction,
    Double,
    Texture,
    Unordered,
}

pub fn unit(op: Op) -> Unit {
    use Op::*;
    let memory = |space| if space == Space::Shared { Queue::Shared } else { Queue::Global };
    Unit::Queued(match op {
        Ld { access, .. } | St(access) => memory(access.space),
        Atom(atomic) | Red(atomic) => memory(atomic.space),
        Shfl(_) => Queue::Shuffle,
        Vmad { video, .. } if video.a.bits().max(video.b.bits()) > 16 => Queue::Unordered,
        Mufu { .. } | F2f { .. } | F2i { .. } | I2f { .. } | I2i { .. } | Popc | Flo { .. } => {
            Queue::SpecialFunction
        }
        Dadd { .. } | Dmul { .. } | Dfma { .. } | Dmnmx | Dset { .. } | Dsetp { .. } => {
            Queue::Double
        }
        Suld { .. } | Sust { .. } | Suatom { .. } | Sured { .. } => Queue::Texture,
        _ if texture_of(op).is_some() => Queue::Texture,
        Imul { .. }
        | Imad { .. }
        | S2r(_)
        | B2r
        | Bar(_)
        | Ldc { .. }
        | Cctl { .. }
        | Membar(_) => Queue::Unordered,
        Ald(_) | Ast(_) | Al2p(_) | Ipa { .. } | Isberd { .. } | Pixld { .. } | Out(_) => {
            Queue::Unordered
        }
        Cal { .. } | Jcal { .. } | Pret { .. } | Ssy | Pbk | Pcnt | Sam | Ram => return Unit::Flow,
        Depbar { .. } | Bpt { .. } | Nop => return Unit::Flow,
        _ if branch_condition(op).is_some() => return Unit::Flow,
        _ => return Unit::Alu,
    })
}

/// The least distance from an ALU operation that writes `location` to `reader`. Queued operations
/// fetch their registers late, so they may follow sooner.
pub fn read_latency(location: Location, reader: Op) -> u8 {
    match (location, unit(reader)) {
        (Location::Pred(_), _) | (Location::Cc, Unit::Flow) => PREDICATE_LATENCY,
        (Location::Cc, _) => ALU_LATENCY,
        (_, Unit::Queued(Queue::Global | Queue::SpecialFunction | Queue::Texture)) => 2,
        (_, Unit::Queued(Queue::Shared | Queue::Shuffle)) => 4,
        _ if matches!(reader, Op::Ldc { .. } | Op::Dsetp { .. } | Op::Dset { .. } | Op::Dmnmx) => 4,
        _ => ALU_LATENCY,
    }
}

/// The cycles that an instruction's stall is good for. Without a yield the hardware cuts a stall
/// of 12 or more short. ptxas counts such stalls in full, but never on a predicate's own producer.
pub fn cycles(instruction: &Instruction, control: Control) -> u8 {
    const LONG_STALL: u8 = 12;
    let sets_predicate =
        instruction.dst.iter().any(|dst| matches!(dst, Dst::Pred(pred) if *pred != Pred::TRUE));
    if control.stall >= LONG_STALL && !control.yields && sets_predicate {
        ALU_LATENCY
    } else {
        control.stall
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
        Op::Fadd { .. } | Op::Dadd { .. } | Op::Fswzadd { .. } => [Some(0), Some(2), None, None],
        Op::Mov { .. } | Op::Rro(_) => [Some(1), None, None, None],
        Op::Dmul { .. } | Op::Dfma { .. } => [Some(0), Some(1), Some(2), None],
        op if unit(op) == Unit::Alu => [Some(0), Some(1), Some(2), None],
        _ => [None; MAX_SRCS],
    };
    for (bit, source) in bits.iter_mut().zip(instruction.src) {
        *bit = bit.filter(|_| matches!(source.operand, Operand::Reg(_)));
    }
    bits
}

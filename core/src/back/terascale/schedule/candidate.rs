//! What an ALU node asks of the group that is to hold it.

use super::group::VECTOR_SLOTS;
use crate::back::terascale::machine::{Compute, Function, NodeId, Purpose, Row};
use crate::back::terascale::operations::{Unit, traits};
use crate::chip::terascale::{AluOp, Generation};

const X_ONLY: u8 = 0b0001;

/// Things that cannot all happen in one group.
pub mod uses {
    /// A predicate, a kill, the LDS or a barrier: one of them a group.
    pub const SEQUENCER: u8 = 1;
    pub const LOADS_ADDRESS: u8 = 2;
    pub const ADDRESS_OR_ARRAY: u8 = 4;
    pub const WRITES_ARRAY: u8 = 8;
    pub const ENDS_CLAUSE: u8 = 16;

    pub fn conflict(group: u8, new: u8) -> bool {
        let has_both = |pair: u8| (group | new) & pair == pair;
        group & new & (SEQUENCER | LOADS_ADDRESS) != 0
            || has_both(LOADS_ADDRESS | ADDRESS_OR_ARRAY)
            || has_both(LOADS_ADDRESS | ENDS_CLAUSE)
    }
}

/// An ALU node, or one that might be made.
#[derive(Clone, Copy)]
pub struct Candidate<'a> {
    pub node: NodeId,
    pub compute: Compute,
    /// One for each slot.
    pub rows: &'a [Row],
}

impl Candidate<'_> {
    pub fn uses(&self) -> u8 {
        use AluOp::{Kille, KilleInt, Killge, KillgeInt, KillgeUint, Killgt, KillgtInt};
        use AluOp::{KillgtUint, Killne, KillneInt};
        let by_op = match self.compute.op {
            _ if self.compute.lds.is_some() => uses::SEQUENCER,
            AluOp::MovaInt | AluOp::MovaGprInt => uses::LOADS_ADDRESS,
            Kille
            | Killgt
            | Killge
            | Killne
            | KillgtUint
            | KillgeUint
            | KilleInt
            | KillgtInt
            | KillgeInt
            | KillneInt
            | AluOp::GroupBarrier => uses::SEQUENCER | uses::ENDS_CLAUSE,
            AluOp::Mov if self.rows[0].result.is_in_array() => {
                uses::ADDRESS_OR_ARRAY | uses::WRITES_ARRAY
            }
            AluOp::Mov if self.rows[0].sources[0].is_in_array() => uses::ADDRESS_OR_ARRAY,
            _ => 0,
        };
        by_op
            | match self.compute.purpose {
                Purpose::Branch | Purpose::Predicate | Purpose::Pop => uses::SEQUENCER,
                Purpose::Indexed => uses::ADDRESS_OR_ARRAY,
                _ => 0,
            }
    }

    pub fn unit(&self, generation: Generation) -> Unit {
        match self.compute.op {
            _ if self.compute.lds.is_some() || self.compute.purpose == Purpose::Pop => Unit::Vector,
            AluOp::SetCfIdx0 | AluOp::SetCfIdx1 | AluOp::GroupBarrier => Unit::Vector,
            op => traits(op).unit(generation),
        }
    }

    /// Those that its first result may take. `uses` are its own.
    pub fn channels(&self, uses: u8, function: &Function) -> u8 {
        let result = self.rows[0].result;
        match result.var() {
            Some(var) => function.open_channels(var),
            None if result.is_in_array() => 1 << result.channel() as u8,
            None if matches!(self.compute.purpose, Purpose::Branch | Purpose::Predicate) => {
                VECTOR_SLOTS
            }
            None if uses & uses::ENDS_CLAUSE != 0 && self.rows[0].sources[0].is_used() => {
                VECTOR_SLOTS
            }
            None => X_ONLY,
        }
    }
}

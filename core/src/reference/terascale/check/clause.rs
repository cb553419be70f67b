//! The rules that span the groups of an ALU clause.

use super::super::code::{Group, SCALAR_SLOT, Slot};
use super::super::operations::{Kind, kind, queued_results};
use super::Checker;
use crate::chip::terascale::{
    AluClause, AluExtension, AluOp, Channel, Generation, IndexMode, Inline, KcacheLock, KcacheMode,
    Operand, Operation, PredicateSelect, Register, Source,
};

/// What earlier groups of the clause have left.
#[derive(Default)]
struct State {
    locks: [KcacheLock; 4],
    previous: Group,
    has_predicate: bool,
    /// For each channel of AR, the operation that loaded it.
    address: [Option<AluOp>; 4],
    queued: [u32; 2],
    /// The channels of the clause temporaries that are written.
    temporaries: u16,
}

fn is_relative(slot: &Slot) -> bool {
    slot.alu.write && slot.alu.destination.relative || slot.sources().iter().any(|it| it.relative)
}

fn temporary_bit(register: u8, channel: Channel) -> u16 {
    1 << (register % 4 * 4 + channel as u8)
}

impl Checker<'_> {
    pub(super) fn alu_clause(&mut self, clause: &AluClause, prefix: Option<AluExtension>) {
        let ([first, second], [third, fourth]) = (clause.kcache, prefix.unwrap_or_default().kcache);
        let mut state = State { locks: [first, second, third, fourth], ..State::default() };
        for group in self.code.groups(clause) {
            let Some(group) = self.readable(group) else { return };
            self.address = group.address;
            self.group(&group);
            self.ports(&group);
            for slot in &group.slots {
                self.uses(slot, &group, &state);
                slot.sources().iter().for_each(|source| self.source(source, &state));
                self.predicated_forwarding(slot, &state.previous);
                self.address_load(slot, clause);
            }
            self.advance(group, &mut state);
        }
        self.require(
            state.queued == [0; 2],
            "lds-queue",
            "the clause ends before a result is popped",
        );
        let loads_ar = state.previous.slots.iter().any(|slot| self.loaded_channel(slot).is_some());
        self.require(!loads_ar, "address-register", "AR is loaded at the end of a clause");
    }

    fn loaded_channel(&self, slot: &Slot) -> Option<usize> {
        match self.chip.generation {
            _ if kind(&slot.alu) != Kind::Address => None,
            Generation::Cayman if slot.alu.destination.number != 0 => None,
            Generation::R600 | Generation::R700 => Some(slot.number % SCALAR_SLOT),
            _ => Some(0),
        }
    }

    fn address_load(&mut self, slot: &Slot, clause: &AluClause) {
        if self.chip.generation == Generation::R600
            && !self.chip.mova_gpr
            && slot.alu.op == AluOp::MovaInt.into()
        {
            self.require(clause.alternate, "address-register", "the clause needs USES_WATERFALL");
        }
    }

    /// What an instruction needs from earlier groups, apart from its sources.
    fn uses(&mut self, slot: &Slot, group: &Group, state: &State) {
        let alu = &slot.alu;
        let has_predicate = alu.predicate == PredicateSelect::Off || state.has_predicate;
        self.require(has_predicate, "predicate", "the predicate is not set in this clause");
        if alu.write && (alu.destination.relative || !self.is_temporary(alu.destination.number)) {
            self.require_declared(alu.destination, 1);
        }
        let sets_index = alu.op == AluOp::SetCfIdx0.into() || alu.op == AluOp::SetCfIdx1.into();
        let channel = match alu.index_mode {
            _ if sets_index => 0,
            _ if !is_relative(slot) => return,
            IndexMode::Loop | IndexMode::Global => return,
            IndexMode::GlobalArX => 0,
            mode => mode as usize,
        };
        let is_loading = group.slots.iter().any(|it| self.loaded_channel(it) == Some(channel));
        let is_loaded = state.address[channel].is_some() && !is_loading;
        self.require(
            is_loaded,
            "address-register",
            "AR is not loaded by an earlier group of the clause",
        );
        let indexes_registers = alu.destination.relative
            || slot.sources().iter().any(|it| it.relative && matches!(it.operand, Operand::Gpr(_)));
        if self.chip.mova_gpr && indexes_registers && is_loaded {
            let is_right = state.address[channel] == Some(AluOp::MovaGprInt);
            self.require(
                is_right,
                "address-register",
                "this chip indexes registers with MOVA_GPR_INT",
            );
        }
    }

    /// A predicated instruction leaves a result only in the lanes that ran it.
    fn predicated_forwarding(&mut self, reader: &Slot, previous: &Group) {
        let has_changed = previous.slots.iter().any(|slot| slot.alu.update_predicate);
        let writers = reader.sources().iter().filter_map(|source| match source.operand {
            Operand::PreviousVector => previous.slot(source.channel as usize),
            Operand::PreviousScalar => previous.slot(SCALAR_SLOT),
            _ => None,
        });
        let is_whole = writers.map(|writer| writer.alu.predicate).all(|predicate| {
            predicate == PredicateSelect::Off || predicate == reader.alu.predicate && !has_changed
        });
        self.require(
            is_whole,
            "predicate",
            "PV or PS comes from other lanes than those that read it",
        );
    }

    fn is_temporary(&self, register: u8) -> bool {
        self.chip.is_clause_temporary(register.into())
    }

    fn source(&mut self, source: &Source, state: &State) {
        let can_be_relative = matches!(source.operand, Operand::Gpr(_) | Operand::Constant(_));
        self.require(
            can_be_relative || !source.relative,
            "operand",
            "this operand cannot be indexed",
        );
        match source.operand {
            Operand::Gpr(number) => self.register_source(number, source, state),
            Operand::Kcache { set, index } => {
                let vectors = match state.locks[usize::from(set)].mode {
                    KcacheMode::Unlocked => 0,
                    KcacheMode::OneLine => 16,
                    KcacheMode::TwoLines | KcacheMode::LoopIndex => 32,
                };
                self.require(index < vectors, "kcache", "the clause has not locked this constant");
            }
            Operand::PreviousVector | Operand::PreviousScalar => {
                let is_scalar = source.operand == Operand::PreviousScalar;
                let number = if is_scalar { SCALAR_SLOT } else { source.channel as usize };
                let is_forwarded = state.previous.slot(number).is_some_and(|slot| {
                    let in_x =
                        kind(&slot.alu) == Kind::Reduction && slot.alu.op != AluOp::Cube.into();
                    kind(&slot.alu) != Kind::Lds && (number == 0 || !in_x)
                });
                self.require(is_forwarded, "forwarding", "the previous group has no result there");
            }
            Operand::Inline(Inline::QueueA | Inline::QueueAPop) => {
                self.require(
                    state.queued[0] > 0,
                    "lds-queue",
                    "nothing in this clause filled queue A",
                );
            }
            Operand::Inline(Inline::QueueB | Inline::QueueBPop) => {
                self.require(
                    state.queued[1] > 0,
                    "lds-queue",
                    "nothing in this clause filled queue B",
                );
            }
            _ => {}
        }
    }

    fn register_source(&mut self, number: u8, source: &Source, state: &State) {
        if self.is_temporary(number) && !source.relative {
            let is_written = state.temporaries & temporary_bit(number, source.channel) != 0;
            self.require(
                is_written,
                "clause-temporary",
                "the clause has not written this temporary",
            );
        } else {
            self.require_declared(Register::new(number), 1);
        }
        // The extent of an array is not in the code, so the simulator finds the other cases.
        for writer in state.previous.slots.iter().map(|slot| &slot.alu) {
            let is_same = writer.destination.number == number && writer.channel == source.channel;
            let is_hazard = self.chip.relative_write_hazard && writer.destination.relative
                || self.chip.relative_read_hazard && source.relative;
            if writer.write && is_same && is_hazard {
                let message = "this chip needs a group between the write and this read";
                self.conflict(Some(state.previous.address), "relative-hazard", message);
            }
        }
    }

    fn advance(&self, group: Group, state: &mut State) {
        for (queued, pop) in state.queued.iter_mut().zip([Inline::QueueAPop, Inline::QueueBPop]) {
            let pops = group.sources().any(|source| source.operand == Operand::Inline(pop));
            *queued = queued.saturating_sub(pops.into());
        }
        for slot in &group.slots {
            let alu = &slot.alu;
            state.has_predicate |= alu.update_predicate;
            if alu.write && self.is_temporary(alu.destination.number) {
                state.temporaries |= temporary_bit(alu.destination.number, alu.channel);
            }
            match (alu.op, self.loaded_channel(slot)) {
                (Operation::Lds { op, .. }, _) => {
                    for (queued, adds) in state.queued.iter_mut().zip(queued_results(op)) {
                        *queued += u32::from(adds);
                    }
                }
                (Operation::Alu(op), Some(channel)) => state.address[channel] = Some(op),
                _ => {}
            }
        }
        state.previous = group;
    }
}

//! One group of ALU instructions, as it fills up.
//!
//! A vector slot writes its own channel, so placing an instruction also chooses where its result lives.
//! Until the group closes, an instruction can move aside for one that has less choice.

use super::REPLICA;
use super::locks::Locks;
use super::ports::{Constants, Cycles, Reads, solve};
use crate::back::terascale::machine::{Arg, Compute, Function, Kind, NodeId, Purpose, Var};
use crate::back::terascale::operations::{Unit, traits};
use crate::chip::capabilities::terascale::Chip;
use crate::chip::terascale::{AluOp, Generation, Inline, Operation};

pub const T: usize = 4;
const T_BIT: u8 = 1 << T;
const VECTOR_SLOTS: u8 = 0b1111;
const X_ONLY: u8 = 0b0001;

/// Things that cannot all happen in one group.
pub mod uses {
    /// A predicate, a kill, the LDS or a barrier: one of them a group.
    pub const SEQUENCER: u8 = 1;
    pub const LOADS_ADDRESS: u8 = 2;
    pub const ADDRESS_OR_ARRAY: u8 = 4;
    pub const WRITES_ARRAY: u8 = 8;
    pub const ENDS_CLAUSE: u8 = 16;
}

#[derive(Clone, Copy)]
pub struct Lane {
    pub node: NodeId,
    pub part: u8,
    pub result: Option<Var>,
    /// The channels that its result may take.
    channels: u8,
    /// The slots that it may move to.
    slots: u8,
    pub reads: Reads,
}

/// What a group needs to know of the program around it.
pub struct Surroundings<'a, 'f> {
    pub function: &'a Function<'f>,
    pub chip: &'a Chip,
    /// The results of the group before, by slot.
    pub previous: &'a [Option<Var>; 5],
    /// The channels, from the one with the fewest live variables.
    pub preference: [u8; 4],
}

impl Surroundings<'_, '_> {
    #[inline]
    pub fn best(&self, channels: u8) -> Option<usize> {
        self.preference.into_iter().find(|channel| channels >> channel & 1 != 0).map(usize::from)
    }
}

#[derive(Clone, Copy, Default)]
pub struct Group {
    pub lanes: [Option<Lane>; 5],
    pub filled: u8,
    pub uses: u8,
    pub constants: Constants,
    pub locks: Locks,
    cycles: Cycles,
    /// Whether a lane has moved to the t slot, whose swizzles mean other cycles.
    cycles_are_stale: bool,
    /// A group reads one interpolation parameter.
    parameter: Option<u8>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Refusal {
    /// It would fit in a new clause.
    Locks,
    Other,
}

/// An ALU node, or one that might be made.
#[derive(Clone, Copy)]
pub struct Candidate<'a> {
    pub node: NodeId,
    pub compute: Compute,
    pub results: &'a [Arg],
    /// An equal share for each result.
    pub sources: &'a [Arg],
}

pub fn is_double(op: Operation) -> bool {
    use AluOp::{Add64, Flt32ToFlt64, Flt64ToFlt32, Fma64, Max64, Min64, Mul64};
    use AluOp::{Sete64, Setge64, Setgt64, Setne64};
    matches!(
        op,
        Operation::Alu(Add64 | Mul64 | Fma64 | Min64 | Max64 | Flt32ToFlt64 | Flt64ToFlt32)
    ) || matches!(op, Operation::Alu(Sete64 | Setne64 | Setgt64 | Setge64))
}

impl Candidate<'_> {
    fn uses(&self) -> u8 {
        use AluOp::{Kille, KilleInt, Killge, KillgeInt, KillgeUint, Killgt, KillgtInt};
        use AluOp::{KillgtUint, Killne, KillneInt};
        let by_op = match self.compute.op {
            Operation::Lds { .. } => uses::SEQUENCER,
            Operation::Alu(AluOp::MovaInt | AluOp::MovaGprInt) => uses::LOADS_ADDRESS,
            Operation::Alu(Kille | Killgt | Killge | Killne | KillgtUint | KillgeUint)
            | Operation::Alu(KilleInt | KillgtInt | KillgeInt | KillneInt | AluOp::GroupBarrier) => {
                uses::SEQUENCER | uses::ENDS_CLAUSE
            }
            Operation::Alu(AluOp::Mov) if self.results[0].is_in_array() => {
                uses::ADDRESS_OR_ARRAY | uses::WRITES_ARRAY
            }
            Operation::Alu(AluOp::Mov) if self.sources[0].is_in_array() => uses::ADDRESS_OR_ARRAY,
            _ => 0,
        };
        by_op
            | match self.compute.purpose {
                Purpose::Branch | Purpose::Predicate | Purpose::Pop => uses::SEQUENCER,
                Purpose::Indexed => uses::ADDRESS_OR_ARRAY,
                _ => 0,
            }
    }

    fn unit(&self, generation: Generation) -> Unit {
        match self.compute.op {
            Operation::Alu(op) if self.compute.purpose != Purpose::Pop => match op {
                AluOp::SetCfIdx0 | AluOp::SetCfIdx1 | AluOp::GroupBarrier => Unit::Vector,
                _ => traits(op).unit(generation),
            },
            _ => Unit::Vector,
        }
    }

    #[inline]
    fn channels(&self, function: &Function) -> u8 {
        let result = self.results[0];
        match result.var() {
            Some(var) => function.open_channels(var),
            None if result.is_in_array() => 1 << result.channel as u8,
            None if matches!(self.compute.purpose, Purpose::Branch | Purpose::Predicate) => {
                VECTOR_SLOTS
            }
            None if self.uses() & uses::ENDS_CLAUSE != 0 && !self.sources.is_empty() => {
                VECTOR_SLOTS
            }
            None => X_ONLY,
        }
    }

    #[inline]
    fn reads(&self, part: usize, around: &Surroundings) -> Reads {
        /// Variables take the numbers above those of the arrays' registers.
        const FIRST_VAR: u32 = 512;
        let count = self.sources.len() / self.results.len();
        let forwards = !is_double(self.compute.op);
        let mut reads = Reads::default();
        for (n, source) in self.sources[part * count..][..count].iter().enumerate() {
            let (port, channel) = match source.kind {
                Kind::Var => {
                    let var = Var::new(source.number as usize);
                    if forwards && around.previous.contains(&Some(var)) {
                        reads.timed |= 1 << n;
                        continue;
                    }
                    (
                        FIRST_VAR + source.number,
                        around.function.vars[var].channel.unwrap_or_default(),
                    )
                }
                Kind::Register => (1 + source.number, source.channel),
                Kind::RelativeRegister => (FIRST_VAR / 2 + source.number, source.channel),
                Kind::Parameter => {
                    reads.swizzle_is_fixed = count == 2;
                    continue;
                }
                Kind::Inline(Inline::QueueAPop) => continue,
                _ => {
                    reads.constants += 1;
                    continue;
                }
            };
            (reads.ports[n], reads.channels[n]) = (port, channel as u8);
            reads.timed |= 1 << n;
        }
        reads
    }
}

impl Group {
    pub fn new(locks: Locks) -> Self {
        Self { locks, ..Self::default() }
    }

    pub fn is_full(&self, chip: &Chip) -> bool {
        self.filled == VECTOR_SLOTS | if chip.has_t_slot() { T_BIT } else { 0 }
    }

    /// Adds a node, or leaves the group as it was.
    pub fn add(&mut self, new: Candidate, around: &Surroundings) -> Result<(), Refusal> {
        let unit = new.unit(around.chip.generation);
        let replicated = unit == Unit::Transcendental && !around.chip.has_t_slot();
        let needed = if replicated { 3 } else { new.results.len() as u32 };
        let uses = new.uses();
        let addressing = uses::LOADS_ADDRESS | uses::ADDRESS_OR_ARRAY;
        let clause_end = uses::ENDS_CLAUSE | uses::LOADS_ADDRESS;
        if self.filled.count_ones() + needed > 4 + u32::from(around.chip.has_t_slot())
            || self.uses & uses & (uses::SEQUENCER | uses::LOADS_ADDRESS) != 0
            || (self.uses | uses) & addressing == addressing
            || (self.uses | uses) & clause_end == clause_end
        {
            return Err(Refusal::Other);
        }
        let (mut constants, mut locks) = (self.constants, self.locks);
        let mut parameter = self.parameter;
        for &source in new.sources.iter().filter(|source| source.kind != Kind::Var) {
            let number = source.number as u8;
            if !constants.add(source, around.chip.generation)
                || source.kind == Kind::Parameter && *parameter.get_or_insert(number) != number
            {
                return Err(Refusal::Other);
            }
            if source.kind == Kind::Uniform && !locks.add(source.number, around.chip.lock_sets()) {
                return Err(Refusal::Locks);
            }
        }
        match needed {
            1 => self.place_single(new, unit, around),
            _ => self.attempt(around, |group| group.place_wide(new, replicated, around)),
        }
        .ok_or(Refusal::Other)?;
        (self.constants, self.locks, self.parameter) = (constants, locks, parameter);
        self.uses |= uses;
        Ok(())
    }

    /// Keeps a change only if all the rules still hold after it.
    fn attempt(
        &mut self,
        around: &Surroundings,
        change: impl FnOnce(&mut Self) -> Option<()>,
    ) -> Option<()> {
        let mut trial = *self;
        change(&mut trial)?;
        if trial.lanes[T].is_some() {
            trial.t_channel(around)?;
        }
        if core::mem::take(&mut trial.cycles_are_stale) {
            let lanes = trial.lanes.iter_mut().enumerate();
            let mut slots: heapless::Vec<_, 5> = lanes
                .filter_map(|(slot, lane)| Some((&mut lane.as_mut()?.reads, slot == T)))
                .collect();
            trial.cycles = solve(&mut slots)?;
        }
        *self = trial;
        Some(())
    }

    /// Fails if the slot is taken.
    fn put(&mut self, slot: usize, mut lane: Lane) -> Option<()> {
        self.lanes[slot].is_none().then_some(())?;
        if !self.cycles_are_stale {
            match lane.reads.fit(slot == T, self.cycles) {
                Some(cycles) => self.cycles = cycles,
                None => self.cycles_are_stale = true,
            }
        }
        self.lanes[slot] = Some(lane);
        self.filled |= 1 << slot;
        Some(())
    }

    #[inline]
    fn place_single(&mut self, new: Candidate, unit: Unit, around: &Surroundings) -> Option<()> {
        let (channels, mut reads) = (new.channels(around.function), new.reads(0, around));
        let slots = match unit {
            Unit::Transcendental => T_BIT,
            Unit::Any if reads.constants < 3 => channels | T_BIT,
            _ => channels,
        };
        let lane = |reads| Lane {
            node: new.node,
            part: 0,
            result: new.results[0].var(),
            channels,
            slots,
            reads,
        };
        let free = around.best(slots & !self.filled);
        if let Some(slot) = free {
            if self.lanes[T].is_none()
                && let Some(cycles) = reads.fit(false, self.cycles)
            {
                (self.lanes[slot], self.cycles) = (Some(lane(reads)), cycles);
                self.filled |= 1 << slot;
                return Some(());
            }
            return self.attempt(around, |group| group.put(slot, lane(reads)));
        }
        // Moving within the vector slots comes first, as it keeps the t slot for what needs it.
        let crowded = || (0..T).filter(move |slot| slots >> slot & 1 != 0);
        let displace = |group: &mut Self, to: u8| {
            crowded().find_map(|slot| {
                let occupant = group.lanes[slot]?;
                (occupant.slots & to & !group.filled != 0).then_some(())?;
                group.attempt(around, |group| {
                    group.vacate(slot, to, around)?;
                    group.put(slot, lane(reads))
                })
            })
        };
        displace(self, VECTOR_SLOTS)
            .or_else(|| {
                (slots & T_BIT & !self.filled != 0).then_some(())?;
                self.attempt(around, |group| group.put(T, lane(reads)))
            })
            .or_else(|| displace(self, T_BIT))
            .or_else(|| {
                (slots == T_BIT && self.lanes[T]?.slots & !self.filled != 0).then_some(())?;
                self.attempt(around, |group| {
                    group.vacate(T, VECTOR_SLOTS, around)?;
                    group.put(T, lane(reads))
                })
            })
    }

    /// Moves a slot's lane, if it has one, to a free one of the slots `to`.
    fn vacate(&mut self, slot: usize, to: u8, around: &Surroundings) -> Option<()> {
        let Some(lane) = self.lanes[slot].take() else { return Some(()) };
        let open = lane.slots & to & !self.filled;
        let new = around.best(open).or((open & T_BIT != 0).then_some(T))?;
        self.lanes[new] = Some(lane);
        self.filled ^= 1 << slot | 1 << new;
        self.cycles_are_stale |= slot == T || new == T;
        Some(())
    }

    /// Cayman runs what used to need the t slot in x, y and z, and in w too if that is to be written.
    fn place_wide(
        &mut self,
        new: Candidate,
        replicated: bool,
        around: &Surroundings,
    ) -> Option<()> {
        let mut written = None;
        let slots = if replicated {
            let channels = new.channels(around.function);
            let is_multiply = new.sources.len() == 2;
            let usable = if is_multiply { VECTOR_SLOTS } else { VECTOR_SLOTS >> 1 };
            let slot = around.best(channels & usable).or(around.best(channels))?;
            written = Some(slot);
            0..usable.count_ones().max(slot as u32 + 1) as usize
        } else {
            let first = new.results[0].channel as usize;
            first..first + new.results.len()
        };
        let others = !((1 << slots.end) - (1 << slots.start));
        for slot in slots.clone() {
            self.vacate(slot, others, around)?;
        }
        for (part, slot) in slots.enumerate() {
            let (part, result) = match written {
                None => (part as u8, new.results[part].var()),
                Some(written) if written == slot => (0, new.results[0].var()),
                Some(_) => (REPLICA, None),
            };
            let reads = new.reads(if replicated { 0 } else { part.into() }, around);
            self.put(slot, Lane { node: new.node, part, result, channels: 0, slots: 0, reads })?;
        }
        Some(())
    }

    /// The channel that the t slot writes. An operation that a vector slot can run reaches the t slot
    /// only if its own channel's slot is taken.
    pub fn t_channel(&self, around: &Surroundings) -> Option<usize> {
        let lane = self.lanes[T].as_ref()?;
        let mut channels =
            lane.channels & if lane.slots == T_BIT { VECTOR_SLOTS } else { self.filled };
        for mate in lane.result.into_iter().flat_map(|var| around.function.ring(var).skip(1)) {
            let writes_mate =
                |lane: &Option<Lane>| lane.is_some_and(|lane| lane.result == Some(mate));
            if let Some(slot) = self.lanes.iter().position(writes_mate) {
                channels &= !(1 << slot);
            }
        }
        around.best(channels)
    }
}

//! One group of ALU instructions, as it fills up.
//!
//! A vector slot writes its own channel, so placing an instruction also chooses where its result lives.
//! Until the group closes, an instruction can move aside for one that has less choice. So the *lanes*
//! stay in the order in which they came, and a small *seating* has all that a trial changes.

use super::REPLICA;
use super::candidate::{Candidate, uses};
use super::live::Live;
use super::locks::Locks;
use super::ports::{Constants, Cycles, Port, Reads};
use crate::back::terascale::machine::{Arg, Function, Kind, NodeId, Row};
use crate::back::terascale::operations::{Unit, is_double};
use crate::chip::capabilities::terascale::Chip;
use crate::chip::terascale::{AluOp, Inline};

pub const T: usize = 4;
const T_BIT: u8 = 1 << T;
pub const VECTOR_SLOTS: u8 = 0b1111;

/// The slot from which the next group can read a lane's result.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Forwarding {
    Own,
    /// That of a reduction, whichever slot writes it.
    X,
    None,
}

#[derive(Clone, Copy)]
pub struct Lane {
    pub node: NodeId,
    pub result: Arg,
    reads: Reads,
    pub part: u8,
    pub forwarding: Forwarding,
    /// The channels that its result may take.
    channels: u8,
    /// The slots that it may move to.
    slots: u8,
}

/// What a group needs to know of the program around it.
pub struct Surroundings<'a, 'f> {
    pub function: &'a Function<'f>,
    pub chip: &'a Chip,
    pub live: &'a Live,
}

#[derive(Clone, Copy, Default)]
struct Seating {
    cycles: Cycles,
    /// By slot.
    lanes: [u8; 5],
    swizzles: [u8; 5],
    filled: u8,
    /// Whether the swizzles must be searched again.
    is_stale: bool,
}

#[derive(Clone, Copy)]
pub struct Group {
    lanes: [Lane; 5],
    count: usize,
    seating: Seating,
    pub uses: u8,
    pub constants: Constants,
    /// Those of the whole clause.
    pub locks: Locks,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Refusal {
    /// It would fit in a new clause.
    Locks,
    Other,
}

impl Group {
    pub fn new(chip: &Chip) -> Self {
        let lane = Lane {
            node: NodeId::new(0),
            result: Arg::UNUSED,
            reads: Reads::default(),
            part: 0,
            forwarding: Forwarding::None,
            channels: 0,
            slots: 0,
        };
        let ((seating, locks), constants) = (Default::default(), Constants::new(chip.generation()));
        Self { lanes: [lane; 5], count: 0, seating, uses: 0, constants, locks }
    }

    /// Starts the next group of the clause.
    #[inline]
    pub fn clear(&mut self, chip: &Chip) {
        (self.count, self.seating, self.uses) = Default::default();
        self.constants = Constants::new(chip.generation());
    }

    /// How many slots are taken.
    #[inline(always)]
    pub fn count(&self) -> usize {
        self.count
    }

    /// A bit for each of those.
    #[inline(always)]
    pub fn filled(&self) -> u8 {
        self.seating.filled
    }

    /// The lane in a slot that is taken, and its bank swizzle.
    #[inline]
    pub fn slot(&self, slot: usize) -> (&Lane, u8) {
        (&self.lanes[usize::from(self.seating.lanes[slot])], self.seating.swizzles[slot])
    }

    /// Adds a node, or leaves the group as it was.
    pub fn add(&mut self, new: &Candidate, around: &Surroundings) -> Result<(), Refusal> {
        let (unit, uses) = (new.unit(around.chip.generation()), new.uses());
        let replicated = unit == Unit::Transcendental && !around.chip.has_t_slot();
        let needed = if replicated { 3 } else { new.rows.len() };
        if self.count + needed > around.chip.slots() || uses::conflict(self.uses, uses) {
            return Err(Refusal::Other);
        }
        let channels = new.channels(uses, around.function);
        if needed == 1 {
            self.add_single(new.node, &new.rows[0], unit, &|| channels, around)?;
        } else {
            let before = (self.constants, self.locks);
            self.place_wide(new, replicated.then_some(channels), around)
                .inspect_err(|_| (self.constants, self.locks) = before)?;
        }
        self.uses |= uses;
        Ok(())
    }

    /// The same for a node of one slot that has no [`uses`], and a group that is not full.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn add_single(
        &mut self,
        node: NodeId,
        row: &Row,
        unit: Unit,
        channels: &dyn Fn() -> u8,
        around: &Surroundings,
    ) -> Result<(), Refusal> {
        let before = (self.constants, self.locks);
        let refusal = match self.read(self.count, &row.sources, true, around) {
            Ok(()) => {
                let (lane, channels) = (&mut self.lanes[self.count], channels());
                let slots = match unit {
                    Unit::Transcendental => T_BIT,
                    Unit::Any if lane.reads.constants < 3 => channels | T_BIT,
                    _ => channels,
                };
                (lane.node, lane.result, lane.part) = (node, row.result, 0);
                (lane.forwarding, lane.channels, lane.slots) = (Forwarding::Own, channels, slots);
                if self.seat_at_once(slots, around) || self.seat(slots, around) {
                    self.count += 1;
                    return Ok(());
                }
                Refusal::Other
            }
            Err(refusal) => refusal,
        };
        (self.constants, self.locks) = before;
        Err(refusal)
    }

    /// Takes the constants of a lane, and notes what else it reads.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn read(
        &mut self,
        lane: usize,
        sources: &[Arg; 3],
        forwards: bool,
        around: &Surroundings,
    ) -> Result<(), Refusal> {
        /// Variables take the numbers above those of the arrays' registers.
        const FIRST_VAR: u32 = 512;
        let (Surroundings { function, chip, .. }, reads) = (around, &mut self.lanes[lane].reads);
        *reads = Reads::default();
        let mut bit = 1;
        for (port, &source) in reads.ports.iter_mut().zip(sources) {
            let number = source.number();
            if let Some(var) = source.var() {
                let variable = &function.vars[var];
                if variable.forwarded == 0 || !forwards {
                    *port = Port::new(FIRST_VAR + number, variable.channel.unwrap_or_default());
                }
                reads.timed |= bit;
            } else if !source.is_used() {
                break;
            } else if source.is(Kind::Uniform) {
                if !self.constants.add_uniform(source) {
                    return Err(Refusal::Other);
                } else if !self.locks.add(number, chip.lock_sets()) {
                    return Err(Refusal::Locks);
                }
                reads.constants += 1;
            } else if source.is_in_array() {
                let first = if source.is(Kind::Register) { 1 } else { FIRST_VAR / 2 };
                *port = Port::new(first + number, source.channel());
                reads.timed |= bit;
            } else if !self.constants.add(source, function) {
                return Err(Refusal::Other);
            } else if source.is(Kind::Parameter) {
                reads.interpolates = sources[1].is_used();
            } else if source != Arg::inline(Inline::QueueAPop) {
                reads.constants += 1;
            }
            bit <<= 1;
        }
        Ok(())
    }

    /// Seats the new lane, if that concerns no other.
    #[inline]
    fn seat_at_once(&mut self, slots: u8, around: &Surroundings) -> bool {
        if let Some(slot) = around.live.emptiest(slots & !self.filled())
            && (self.filled() & T_BIT == 0 || !self.has_mates(self.slot(T).0, around))
            && let Some(swizzle) = self.seating.cycles.fit(&self.lanes[self.count].reads, false)
        {
            (self.seating.lanes[slot], self.seating.swizzles[slot]) = (self.count as u8, swizzle);
            self.seating.filled |= 1 << slot;
            return true;
        }
        false
    }

    #[inline]
    fn has_mates(&self, lane: &Lane, around: &Surroundings) -> bool {
        lane.result.var().is_some_and(|var| around.function.vars[var].mate != var)
    }

    /// Seats the new lane, and moves another aside if it has to.
    fn seat(&mut self, slots: u8, around: &Surroundings) -> bool {
        if let Some(slot) = around.live.emptiest(slots & !self.filled()) {
            return self.attempt(slot, 0, around);
        }
        // Moving within the vector slots comes first, as it keeps the t slot for what needs it.
        let is_t_free = self.filled() & T_BIT == 0;
        self.displace(slots & VECTOR_SLOTS, VECTOR_SLOTS, around)
            || is_t_free && slots & T_BIT != 0 && self.attempt(T, 0, around)
            || self.displace(slots & VECTOR_SLOTS, T_BIT, around)
            || !is_t_free && slots == T_BIT && self.displace(T_BIT, VECTOR_SLOTS, around)
    }

    /// Tries each of some taken slots whose lane can move to a free one of the slots `to`.
    #[inline]
    fn displace(&mut self, mut slots: u8, to: u8, around: &Surroundings) -> bool {
        let free = to & !self.filled();
        while slots != 0 && free != 0 {
            let slot = slots.trailing_zeros() as usize;
            if self.slot(slot).0.slots & free != 0 && self.attempt(slot, to, around) {
                return true;
            }
            slots &= slots - 1;
        }
        false
    }

    /// Puts the new lane in a slot, and any that is there in one of the slots `to`.
    fn attempt(&mut self, slot: usize, to: u8, around: &Surroundings) -> bool {
        let before = self.seating;
        let holds = self.vacate(slot, to, around) && {
            self.put(slot, self.count);
            self.holds(around)
        };
        if !holds {
            self.seating = before;
        }
        holds
    }

    /// Moves a slot's lane, if it has one, to a free one of the slots `to`.
    #[inline]
    fn vacate(&mut self, slot: usize, to: u8, around: &Surroundings) -> bool {
        if self.filled() >> slot & 1 == 0 {
            return true;
        }
        let open = self.slot(slot).0.slots & to & !self.filled();
        let new = around.live.emptiest(open).or((open & T_BIT != 0).then_some(T));
        let Some(new) = new else { return false };
        let seating = &mut self.seating;
        (seating.lanes[new], seating.swizzles[new]) = (seating.lanes[slot], seating.swizzles[slot]);
        seating.filled ^= 1 << slot | 1 << new;
        // The t slot's swizzles mean other cycles.
        seating.is_stale |= slot == T || new == T;
        true
    }

    #[inline]
    fn put(&mut self, slot: usize, lane: usize) {
        let seating = &mut self.seating;
        if !seating.is_stale {
            match seating.cycles.fit(&self.lanes[lane].reads, slot == T) {
                Some(swizzle) => seating.swizzles[slot] = swizzle,
                None => seating.is_stale = true,
            }
        }
        seating.lanes[slot] = lane as u8;
        seating.filled |= 1 << slot;
    }

    /// Whether the t slot has a channel to write, and the ports suffice.
    #[inline]
    fn holds(&mut self, around: &Surroundings) -> bool {
        (self.filled() & T_BIT == 0 || self.t_channels(around.function) != 0)
            && (!core::mem::take(&mut self.seating.is_stale) || self.search_swizzles())
    }

    fn search_swizzles(&mut self) -> bool {
        let (Seating { lanes, swizzles, filled, cycles, .. }, none) =
            (&mut self.seating, Reads::default());
        let mut reads = [&none; 5];
        for slot in (0..=T).filter(|slot| *filled >> slot & 1 != 0) {
            reads[slot] = &self.lanes[usize::from(lanes[slot])].reads;
        }
        Cycles::may_suffice(&reads)
            && Cycles::default().search(*filled, &reads, swizzles).map(|it| *cycles = it).is_some()
    }

    /// Cayman runs what used to need the t slot in x, y and z, and in w too if that is to be written.
    /// Such a node comes with the channels that its result may take.
    fn place_wide(
        &mut self,
        new: &Candidate,
        replicated: Option<u8>,
        around: &Surroundings,
    ) -> Result<(), Refusal> {
        let (mut first, mut count) = (new.rows[0].result.channel() as usize, new.rows.len());
        let mut written = None;
        if let Some(channels) = replicated {
            count = if new.rows[0].sources[1].is_used() { 4 } else { 3 };
            let usual = around.live.emptiest(channels % (1 << count));
            let slot = usual.or(around.live.emptiest(channels)).ok_or(Refusal::Other)?;
            (first, count, written) = (0, count.max(slot + 1), Some(slot));
        }
        if self.count + count > around.chip.slots() {
            return Err(Refusal::Other);
        }
        let forwarding = match new.compute.op {
            AluOp::Dot4Ieee => Forwarding::X,
            op if is_double(op) => Forwarding::None,
            _ => Forwarding::Own,
        };
        for n in 0..count {
            let (part, result) = match written {
                None => (n as u8, new.rows[n].result),
                Some(written) if written == n => (0, new.rows[0].result),
                Some(_) => (REPLICA, Arg::UNUSED),
            };
            let sources = &new.rows[if written.is_some() { 0 } else { n }].sources;
            self.read(self.count + n, sources, forwarding != Forwarding::None, around)?;
            let lane = &mut self.lanes[self.count + n];
            (lane.node, lane.result, lane.part) = (new.node, result, part);
            (lane.forwarding, lane.channels, lane.slots) = (forwarding, 0, 0);
        }
        let (before, others) = (self.seating, !(((1 << count) - 1) << first));
        if (first..first + count).all(|slot| self.vacate(slot, others, around)) {
            (0..count).for_each(|n| self.put(first + n, self.count + n));
            if self.holds(around) {
                self.count += count;
                return Ok(());
            }
        }
        self.seating = before;
        Err(Refusal::Other)
    }

    /// The channels that the t slot, which is taken, can write. An operation that a vector slot can run
    /// reaches the t slot only if its own channel's slot is taken.
    #[inline]
    pub fn t_channels(&self, function: &Function) -> u8 {
        let (lane, _) = self.slot(T);
        let mut channels =
            lane.channels & if lane.slots == T_BIT { VECTOR_SLOTS } else { self.filled() };
        let Some(var) = lane.result.var() else { return channels };
        let mut mate = function.vars[var].mate;
        while mate != var {
            for slot in (0..T).filter(|slot| self.filled() >> slot & 1 != 0) {
                channels &= !(u8::from(self.slot(slot).0.result.var() == Some(mate)) << slot);
            }
            mate = function.vars[mate].mate;
        }
        channels
    }
}

//! What is in flight in a warp, and which instructions it forbids.
//!
//! The checker steps a [`Scoreboard`] along every path, and the simulator along the one that runs.
//! The rules are the least that ptxas keeps.

mod fetches;

use super::code::Slot;
use super::effects::{
    Location, branch_condition, dst_operand, dst_words, implied_writes, reads, span, src_words,
    texture_of, writes,
};
use super::rule::{Rule, Violation};
use super::timing::{self, Delays, Queue, Unit};
use crate::chip::Isa;
use crate::chip::nvidia::{Control, Guard, Instruction, Op, Operand, Pred};

/// Room for a read of every register by a store that nothing waits for, and half as much again.
const CAPACITY: usize = 384;
/// The only barrier on which `DEPBAR.LE` is known to count in order.
const COUNTING_BARRIER: u8 = 5;
const MAX_COUNT: u8 = 63;

/// Consecutive locations, with the predicates and the condition code numbered after the registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Span {
    start: u16,
    end: u16,
}

impl Span {
    const NONE: Self = Self { start: 0, end: 0 };

    fn of(locations: impl IntoIterator<Item = Location>) -> Option<Self> {
        let number = |location| match location {
            Location::Reg(reg) => u16::from(reg.0),
            Location::Pred(pred) => 0x100 + u16::from(pred.0),
            Location::Cc => 0x200,
        };
        let mut numbers = locations.into_iter().map(number);
        let start = numbers.next()?;
        Some(Self { start, end: numbers.last().unwrap_or(start) + 1 })
    }

    /// The cycles that ptxas gives it when it is read in a later block.
    fn carried_latency(self) -> u8 {
        match self {
            _ if self.is_predicate() => timing::PREDICATE_LATENCY,
            _ if self.has(Location::Cc) => timing::CARRIED_CC_LATENCY,
            _ => timing::CARRIED_LATENCY,
        }
    }

    fn is_predicate(self) -> bool {
        self.start > u8::MAX.into() && !self.has(Location::Cc)
    }

    fn has(self, location: Location) -> bool {
        Self::of([location]).is_some_and(|other| self.covers(other))
    }

    fn covers(self, other: Self) -> bool {
        self.start <= other.start && other.end <= self.end
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Kind {
    /// A result with a fixed latency.
    Computing,
    /// The same from an earlier block, where ptxas's delays apply.
    Carried,
    Writing(Queue),
    Reading(Queue),
    /// A register that is kept for reuse in this operand slot.
    Cached(u8),
    /// A barrier that does not show yet.
    Signalling(u8),
    /// Kepler's count of fetches. Its progress is how many more it can hold.
    Fetches,
}

/// One thing that an earlier instruction has not finished.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pending {
    kind: Kind,
    span: Span,
    /// Cycles since it issued. If it is queued: how many later operations count on barrier 5.
    progress: u8,
    /// A wait on any of these ends it.
    barriers: u8,
    guard: Guard,
    lanes: u32,
    address: u32,
}

impl Pending {
    /// Whether this forbids all that `other` does, for at least as long.
    pub fn outlasts(&self, other: &Self) -> bool {
        self.kind == other.kind
            && self.span.covers(other.span)
            && self.progress <= other.progress
            && self.barriers & !other.barriers == 0
            && (self.guard == Guard::ALWAYS || self.guard == other.guard)
            && other.lanes & !self.lanes == 0
    }

    fn concerns(&self, location: Location, guard: Guard, lanes: u32) -> bool {
        let opposite = self.guard.pred == guard.pred && self.guard.not != guard.not;
        self.span.has(location) && self.lanes & lanes != 0 && !opposite
    }
}

/// The instruction that is issuing.
struct Issue<'a> {
    isa: Isa,
    instruction: &'a Instruction,
    control: Control,
    unit: Unit,
    lanes: u32,
    address: u32,
}

#[derive(Clone, Debug)]
pub struct Scoreboard {
    isa: Isa,
    delays: Delays,
    pending: heapless::Vec<Pending, CAPACITY>,
}

impl Scoreboard {
    pub const ALL_LANES: u32 = u32::MAX;

    pub fn new(isa: Isa, delays: Delays) -> Self {
        Self { isa, delays, pending: heapless::Vec::new() }
    }

    pub fn pending(&self) -> &[Pending] {
        &self.pending
    }

    /// Continues from what another scoreboard had pending. Returns whether all of it fits.
    pub fn restore(&mut self, pending: &[Pending]) -> bool {
        self.pending.clear();
        pending.iter().all(|&entry| self.pending.push(entry).is_ok())
    }

    /// Forgets what only the lanes that pass `guard` have pending, when those have gone elsewhere.
    pub fn leave_out(&mut self, guard: Guard) {
        self.pending
            .retain(|entry| entry.guard != guard || matches!(entry.kind, Kind::Signalling(_)));
    }

    /// Comes to a branch's target, or to what follows a branch. There ptxas reads a result early,
    /// and leaves the hardware to wait.
    pub fn start_block(&mut self) {
        if self.delays.are_shortened(self.isa) {
            let computing = self.pending.iter_mut().filter(|entry| entry.kind == Kind::Computing);
            computing.for_each(|it| it.kind = Kind::Carried);
        }
    }

    /// The address of a queued operation whose write of `location` nothing has waited for.
    #[cfg(feature = "simulator")]
    pub fn unfinished_write(&self, location: Location, lanes: u32) -> Option<u32> {
        let mut writes = self.pending.iter().filter(|entry| matches!(entry.kind, Kind::Writing(_)));
        writes
            .find(|entry| entry.concerns(location, Guard::ALWAYS, lanes))
            .map(|entry| entry.address)
    }

    /// Issues an instruction, and reports what it does too early. `lanes` are those that execute
    /// it: an instruction that is guarded off still waits, stalls and sets its barriers.
    pub fn issue(&mut self, slot: &Slot, lanes: u32, mut report: impl FnMut(Violation)) {
        let Some(instruction) = slot.instruction.as_ref().filter(|_| self.isa != Isa::Sm20) else {
            return;
        };
        let (isa, mut control, address) = (self.isa, slot.control, slot.address);
        // Kepler counts texture operations as Maxwell counts those that set its counting barrier.
        if isa.is_kepler() && texture_of(instruction.op).is_some() {
            control.write_barrier = Some(COUNTING_BARRIER);
        }
        let issue = Issue {
            isa,
            instruction,
            control,
            unit: timing::unit_on(isa, instruction.op),
            lanes,
            address,
        };
        let mut conflict =
            |rule, entry: &Pending| report(Violation { rule, cause: Some(entry.address) });
        self.wait(&issue, &mut conflict);
        self.check_reads(&issue, &mut conflict);
        self.follow_in_queue(&issue);
        let fits = self.cache_operands(&issue);
        self.check_writes(&issue, &mut conflict);
        if !(self.start(&issue) && fits) {
            report(Rule::TooComplex.into());
        }
        if !self.count_fetches(&issue) {
            report(Rule::FetchLimit.into());
        }
        self.advance(timing::cycles(isa, instruction, control));
        let ends_thread = matches!(instruction.op, Op::Exit(_) | Op::Kil(_));
        if instruction.join || branch_condition(instruction.op).is_some() && !ends_thread {
            self.start_block();
        }
    }

    fn wait(&mut self, issue: &Issue, conflict: &mut impl FnMut(Rule, &Pending)) {
        let (mask, at_most) = match issue.instruction.op {
            Op::Depbar { mask, at_most } => (mask | issue.control.wait, at_most),
            Op::Texdepbar(count) if issue.instruction.guard == Guard::ALWAYS => {
                (0, Some((COUNTING_BARRIER, count)))
            }
            _ => (issue.control.wait, None),
        };
        let fence = matches!(issue.instruction.op, Op::Membar(_));
        if mask == 0 && at_most.is_none() && !fence {
            return;
        }
        self.pending.retain(|entry| {
            let counted = at_most.is_some_and(|(barrier, count)| {
                let in_order = barrier == COUNTING_BARRIER && entry.progress >= count;
                entry.barriers & bit(Some(barrier)) != 0 && (count == 0 || in_order)
            });
            if matches!(entry.kind, Kind::Signalling(barrier) if mask & bit(Some(barrier)) != 0) {
                conflict(Rule::WaitTooSoon, entry);
            }
            let fenced = fence && entry.kind == Kind::Reading(Queue::Shared);
            entry.barriers & mask == 0 && !counted && !fenced
        });
    }

    fn check_reads(&self, issue: &Issue, conflict: &mut impl FnMut(Rule, &Pending)) {
        let Instruction { guard, op, .. } = *issue.instruction;
        // Which lanes read the guard is not known, only which of them pass it.
        let guards = span(Operand::Pred(guard.pred), 1).map(|location| (location, None));
        let sources = reads(issue.isa, issue.instruction).map(|read| (read, Some(guard)));
        for (location, guard) in sources.chain(guards) {
            let latency = || match guard {
                Some(_) => timing::read_latency(self.isa, self.delays, location, op),
                None => timing::PREDICATE_LATENCY,
            };
            let guard = guard.unwrap_or(Guard::ALWAYS);
            for entry in
                self.pending.iter().filter(|entry| entry.concerns(location, guard, issue.lanes))
            {
                match entry.kind {
                    Kind::Computing if entry.progress < latency() => {
                        conflict(Rule::ReadTooSoon, entry);
                    }
                    Kind::Carried
                        if entry.progress < latency().min(entry.span.carried_latency()) =>
                    {
                        conflict(Rule::ReadTooSoon, entry);
                    }
                    Kind::Writing(_) => conflict(Rule::ReadBeforeWait, entry),
                    _ => {}
                }
            }
        }
    }

    fn check_writes(&mut self, issue: &Issue, conflict: &mut impl FnMut(Rule, &Pending)) {
        let guard = issue.instruction.guard;
        let in_order = |queue: Queue| queue.keeps_order() && issue.unit == Unit::Queued(queue);
        for location in writes(issue.isa, issue.instruction) {
            self.pending.retain_mut(|entry| {
                let concerned = entry.concerns(location, guard, issue.lanes);
                if location == Location::Pred(entry.guard.pred) {
                    entry.guard = Guard::ALWAYS;
                }
                match entry.kind {
                    _ if !concerned => {}
                    Kind::Writing(queue) if !in_order(queue) => {
                        conflict(Rule::WriteBeforeWait, entry)
                    }
                    Kind::Reading(queue) if !in_order(queue) => {
                        conflict(Rule::SourceOverwritten, entry)
                    }
                    Kind::Cached(_) => conflict(Rule::StaleReuse, entry),
                    // The wait for a queued result outlasts the fixed latency, whatever its guard.
                    Kind::Computing | Kind::Carried => return issue.unit == Unit::Alu,
                    _ => {}
                }
                true
            });
        }
    }

    /// Lets this instruction's barriers stand for the operations ahead of it in its queue.
    fn follow_in_queue(&mut self, issue: &Issue) {
        let Unit::Queued(own) = issue.unit else { return };
        let (write, read) = (bit(issue.control.write_barrier), bit(issue.control.read_barrier));
        let counting = bit(Some(COUNTING_BARRIER));
        for entry in &mut self.pending {
            if entry.barriers & (write | read) & counting != 0 {
                entry.progress = MAX_COUNT.min(entry.progress + 1);
            }
            entry.barriers |= match entry.kind {
                _ if !own.keeps_order() => 0,
                Kind::Writing(queue) if queue == own => write,
                Kind::Reading(queue) if queue == own => write | read,
                _ => 0,
            };
        }
    }

    /// A register stays cached until it is read again, or its slot takes another.
    fn cache_operands(&mut self, issue: &Issue) -> bool {
        let slots = timing::reuse_bits(issue.instruction);
        self.pending.retain(|entry| match entry.kind {
            Kind::Cached(slot) => {
                !slots.contains(&Some(slot))
                    && !reads(issue.isa, issue.instruction).any(|read| entry.span.has(read))
            }
            _ => true,
        });
        slots.into_iter().zip(issue.sources()).all(|cached| match cached {
            (Some(slot), Some(span)) if issue.control.reuse >> slot & 1 != 0 => {
                self.add(issue.pending(Kind::Cached(slot), span, 0))
            }
            _ => true,
        })
    }

    /// Records what the instruction leaves unfinished. Returns whether there was room.
    fn start(&mut self, issue: &Issue) -> bool {
        let Control { write_barrier, read_barrier, .. } = issue.control;
        let (write, read) = (bit(write_barrier), bit(read_barrier));
        let mut results = issue.results();
        let Unit::Queued(queue) = issue.unit else {
            // ptxas gives a predicate from an instruction that joins one cycle less, even as a guard.
            let is_early = issue.instruction.join && self.delays.are_shortened(self.isa);
            return results.all(|span| {
                let progress = u8::from(is_early && span.is_predicate());
                self.add(Pending { progress, ..issue.pending(Kind::Computing, span, 0) })
            });
        };
        // Kepler's hardware protects the sources.
        let mut sources = issue.sources().into_iter().flatten().filter(|_| issue.isa.is_maxwell());
        let mut signals = [write_barrier, read_barrier].into_iter().flatten();
        results.all(|span| self.add(issue.pending(Kind::Writing(queue), span, write)))
            && sources.all(|span| self.add(issue.pending(Kind::Reading(queue), span, write | read)))
            && signals
                .all(|barrier| self.add(issue.pending(Kind::Signalling(barrier), Span::NONE, 0)))
    }

    fn add(&mut self, new: Pending) -> bool {
        if new.lanes == 0 && !matches!(new.kind, Kind::Signalling(_)) {
            return true;
        }
        self.pending.retain(|old| !new.outlasts(old));
        self.pending.push(new).is_ok()
    }

    fn advance(&mut self, cycles: u8) {
        self.pending.retain_mut(|entry| {
            let latency = match entry.kind {
                Kind::Computing => timing::PREDICATE_LATENCY,
                Kind::Carried => entry.span.carried_latency(),
                Kind::Signalling(_) => timing::BARRIER_LATENCY,
                _ => return true,
            };
            entry.progress = entry.progress.saturating_add(cycles);
            entry.progress < latency
        });
    }
}

impl Issue<'_> {
    fn pending(&self, kind: Kind, span: Span, barriers: u8) -> Pending {
        let guard = self.instruction.guard;
        let rewritten = |pred: Pred| {
            writes(self.isa, self.instruction).any(|write| write == Location::Pred(pred))
        };
        let guard =
            if guard != Guard::ALWAYS && rewritten(guard.pred) { Guard::ALWAYS } else { guard };
        Pending {
            kind,
            span,
            progress: 0,
            barriers,
            guard,
            lanes: self.lanes,
            address: self.address,
        }
    }

    /// The registers of each source. Predicates are read at issue.
    fn sources(&self) -> [Option<Span>; crate::chip::nvidia::MAX_SRCS] {
        let words = src_words(self.isa, self.instruction);
        core::array::from_fn(|index| match self.instruction.src[index].operand {
            operand @ Operand::Reg(_) => Span::of(span(operand, words[index])),
            _ => None,
        })
    }

    fn results(&self) -> impl Iterator<Item = Span> {
        let results = self.instruction.dst.into_iter().zip(dst_words(self.isa, self.instruction));
        let implied =
            implied_writes(self.isa, self.instruction).filter_map(|write| Span::of([write]));
        results.filter_map(|(dst, words)| Span::of(span(dst_operand(dst), words))).chain(implied)
    }
}

fn bit(barrier: Option<u8>) -> u8 {
    barrier.filter(|barrier| *barrier < Control::BARRIERS).map_or(0, |barrier| 1 << barrier)
}

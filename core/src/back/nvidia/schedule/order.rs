//! Places a block's instructions, from the last to the first.

use super::graph::{Life, Node, NodeId, OUTSIDE, for_each_held_back};
use super::{Pressure, Scheduler};
use crate::back::nvidia::machine::Inst;
use crate::back::nvidia::operations::{ALU_LATENCY, Ordering};

const WINDOW: usize = 28;
/// Values have further to go to reach their uses than to fill a stall.
const WIDE_WINDOW: usize = 96;
const PREDICATE_BUDGET: i32 = 5;
/// What one instruction can write: two vectors.
const MOST_RESULTS: i32 = 8;

/// A merit has a penalty in its top bits, and below that the three things that break a tie. A penalty
/// is at most one latency, so it has eight bits.
const PENALTY_SHIFT: u32 = 55;
const COPY_SHIFT: u32 = 54;
const DEPTH_SHIFT: u32 = 23;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Goal {
    FewRegisters,
    FewStalls,
}

/// An instruction that is ready.
#[derive(Clone, Copy)]
struct Candidate {
    /// A copy, which costs nothing, comes before the end of the longest chain, and that before the
    /// lowest instruction.
    precedence: i64,
    /// Its penalty is how far off this is: the cycle from which it stalls nobody, or the registers that it takes.
    due: u32,
    /// Once its registers are counted, a bit for each that it reads, by the low bits of its number.
    reads: u32,
    id: NodeId,
}

impl Candidate {
    /// Makes its merit that of taking few registers. That changes only when another reads one of the same.
    #[inline]
    fn count_registers(&mut self, lives: &[Life], inst: &Inst) {
        inst.for_each_use(|register| self.reads |= 1 << (register.index() as u32 % u32::BITS));
        self.due = (growth(lives, inst).words() + MOST_RESULTS) as u32;
        self.precedence = self.id.index() as i64;
    }
}

#[derive(Default)]
struct Ready {
    candidates: heapless::Vec<Candidate, WIDE_WINDOW>,
    /// The cycle of the topmost placed instruction that uses the carry.
    carry_read_at: u32,
}

impl Ready {
    /// An instruction has one thing less to wait for.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn release(&mut self, node: &mut Node, id: NodeId) {
        node.waiting -= 1;
        if node.waiting == 0 {
            let carry =
                if node.writes_carry { self.carry_read_at + u32::from(ALU_LATENCY) } else { 0 };
            let precedence = i64::from(node.is_free) << COPY_SHIFT
                | i64::from(node.depth) << DEPTH_SHIFT
                | id.index() as i64;
            self.candidates
                .push(Candidate { precedence, due: node.ready_at.max(carry), reads: 0, id })
                .ok();
        }
    }
}

/// The position of the one with the most merit.
#[cfg_attr(not(target_os = "none"), inline(always))]
fn best(candidates: &[Candidate], cycle: u32) -> usize {
    let (mut best, mut best_merit) = (0, i64::MIN);
    for (position, candidate) in candidates.iter().enumerate() {
        let penalty = i64::from(candidate.due.saturating_sub(cycle));
        let merit = candidate.precedence - (penalty << PENALTY_SHIFT);
        if merit > best_merit {
            (best, best_merit) = (position, merit);
        }
    }
    best
}

/// How the pressure changes where an instruction sinks past.
#[cfg_attr(not(target_os = "none"), inline(always))]
fn growth(lives: &[Life], inst: &Inst) -> Pressure {
    let mut growth = Pressure::default();
    inst.for_each_use(|register| growth.add(lives[register].cost));
    inst.for_each_def(|register| growth.add(lives[register].cost - lives[register].weight));
    growth
}

/// Whether an instruction may sink past all below it. `pressure` is that under the lowest of them.
#[cfg_attr(not(target_os = "none"), inline(always))]
fn fits(nodes: &[Node], id: NodeId, growth: Pressure, mut pressure: Pressure, words: i32) -> bool {
    let (more_words, more_predicates) = (growth.words() > 0, growth.predicates() > 0);
    if !more_words && !more_predicates {
        return true;
    }
    let most =
        if more_words { Pressure::up_to(words - growth.words()) } else { Pressure(i32::MAX) };
    let mut passed = nodes[OUTSIDE].above;
    while passed != id {
        if pressure > most
            || more_predicates && pressure.predicates() + growth.predicates() > PREDICATE_BUDGET
        {
            return false;
        }
        pressure.add(nodes[passed].rise.0);
        passed = nodes[passed].above;
    }
    true
}

impl Scheduler<'_> {
    /// Each goal gets a copy without the other's work, except in firmware.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn order(&mut self, insts: &mut [Inst], goal: Goal, words: i32) {
        let (lives, nodes) = (&mut *self.lives, &mut *self.nodes);
        let origins = &mut self.origins[..insts.len()];
        let window = if goal == Goal::FewStalls { WINDOW } else { WIDE_WINDOW };
        let (mut ready, mut pressure) = (Ready::default(), self.pressure);
        let (mut unseen, mut now, mut just_read) = (insts.len().saturating_sub(window), 0, 0);
        for (index, node) in nodes[..=insts.len()].iter_mut().enumerate().skip(unseen + 1) {
            ready.release(node, NodeId::new(index));
        }
        for origin in origins.iter_mut().rev() {
            let inst_of = |id: NodeId| &insts[id.index() - 1];
            let mut left = &mut *ready.candidates;
            let cycle = if goal == Goal::FewStalls { now + 1 } else { 0 };
            if goal == Goal::FewRegisters && left.len() > 1 {
                let is_stale = |it: &&mut Candidate| it.reads == 0 || it.reads & just_read != 0;
                for candidate in left.iter_mut().filter(is_stale) {
                    candidate.count_registers(lives, inst_of(candidate.id));
                }
            }
            // The lowest instruction is always ready, and passes nothing.
            let chosen = loop {
                if left.len() <= 1 {
                    break 0;
                }
                let best = best(left, cycle);
                let id = left[best].id;
                if id == nodes[OUTSIDE].above
                    || fits(nodes, id, growth(lives, inst_of(id)), pressure, words)
                {
                    break best;
                }
                left.swap(best, left.len() - 1);
                left.split_off_last_mut();
            };
            let Candidate { id, reads, .. } = ready.candidates.swap_remove(chosen);
            just_read = reads;
            *origin = id.index() as u32 - 1;

            let Node { above, below, ready_at, read_delay, is_free, ordering, .. } = nodes[id];
            (nodes[above].below, nodes[below].above) = (below, above);
            if !is_free {
                now = ready_at.max(now + 1);
            }
            let cycle = if is_free { ready_at } else { now };
            if ordering == Ordering::Carry {
                ready.carry_read_at = cycle;
            }
            for_each_held_back(nodes, id, |node, id| ready.release(node, id));
            let inst = inst_of(id);
            inst.for_each_def(|register| {
                let life = &mut lives[register];
                pressure.add(life.cost - life.weight);
                (life.writer, life.last_reader) = (OUTSIDE, OUTSIDE);
                (life.latency, life.cost) = (0, life.weight);
            });
            let read_at = cycle.saturating_sub(read_delay.into());
            inst.for_each_use(
                #[cfg_attr(not(target_os = "none"), inline(always))]
                |register| {
                    let life = &mut lives[register];
                    let cost = core::mem::take(&mut life.cost);
                    pressure.add(cost);
                    nodes[core::mem::replace(&mut life.last_reader, OUTSIDE)].rise.add(-cost);
                    let writer = &mut nodes[life.writer];
                    writer.ready_at = writer.ready_at.max(read_at + u32::from(life.latency));
                    ready.release(writer, life.writer);
                },
            );
            if unseen > 0 {
                ready.release(&mut nodes[unseen], NodeId::new(unseen));
                unseen -= 1;
            }
        }
        self.pressure = pressure;
        permute(insts, origins);
    }
}

/// Moves each instruction from its origin, a cycle at a time.
fn permute(insts: &mut [Inst], origins: &mut [u32]) {
    for start in 0..insts.len() {
        if origins[start] as usize == start {
            continue;
        }
        let (first, mut hole) = (insts[start], start);
        loop {
            let origin = core::mem::replace(&mut origins[hole], hole as u32) as usize;
            if origin == start {
                break;
            }
            insts[hole] = insts[origin];
            hole = origin;
        }
        insts[hole] = first;
    }
}

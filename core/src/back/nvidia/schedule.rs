//! Orders each block to hide latency, as far as that costs no occupancy.
//!
//! It is a list scheduler that works upwards, through a window of the last instructions that are not
//! yet placed. One is *ready* once all its readers are placed, and stalls nobody once its latency
//! has passed since the topmost of them. The one that stalls least is placed next.
//!
//! The invariant is that the placed instructions, below the others in their original order, are
//! always a valid block within the budget: one may sink past the others only if the pressure there
//! allows it. So the result never needs more registers than the larger of the budget and the
//! original order. If the original order is over the budget, a first pass orders for few registers.
//!
//! ```text
//! a = fmul x, y        t = tex u         The add is placed first. Then `a` is due in 6 cycles
//! t = tex u            a = fmul x, y     and `t` in 160, so the multiply sinks, and runs while
//! r = fadd t, a        r = fadd t, a     the texture is fetched.
//! ```

use core::num::NonZeroU32;

use super::liveness::{Block, Liveness};
use super::machine::{Code, File, Function, Inst, Register, Virtual};
use super::operations::{ALU_LATENCY, Ordering, PREDICATE_LATENCY, Unit};
use crate::storage::{Arena, Full};

const WINDOW: usize = 28;
/// Values have further to go to reach their uses than to fill a stall.
const WIDE_WINDOW: usize = 96;
const PREDICATE_BUDGET: i32 = 5;
/// What one instruction can read: a texture operation's two vectors, and the sources of `PSETP`.
const MOST_READS: i32 = 8;
const MOST_PREDICATES: i32 = 3;

/// A count of words and of predicates.
#[derive(Clone, Copy, Default)]
struct Pressure([i32; 2]);

impl Pressure {
    fn add(&mut self, file: File, count: i32) {
        self.0[file as usize] += count;
    }
}

#[derive(Clone, Copy, Default)]
struct Life {
    /// Whether a placed instruction, or a later block, reads it.
    live: bool,
    /// Readers in this block that are not yet placed.
    readers: u32,
    /// The last of them, by its original position.
    last_reader: u32,
    /// One more than the original position of the instruction of this block that writes it.
    writer: Option<NonZeroU32>,
    /// The cycle of the topmost placed reader, counted up from the block's end.
    read_at: u32,
    /// The longest chain of latencies from the block's start to its result.
    depth: u32,
}

#[derive(Clone, Copy)]
struct Candidate {
    index: u32,
    ordering: Ordering,
    /// The pressure just after it, while it stays where it is.
    after: Pressure,
    /// Decides between two that are ready as soon: a copy, which costs nothing, comes before the end
    /// of the longest chain.
    rank: u32,
    /// The cycle from which it stalls nobody, or `NOT_READY` until all its readers are placed.
    ready_at: u32,
    writes_carry: bool,
    timing: Timing,
}

const NOT_READY: u32 = u32::MAX;
const RANK_OF_COPY: u32 = 1 << 31;

#[derive(Clone, Copy)]
struct Timing {
    is_free: bool,
    unit: Unit,
}

impl Timing {
    fn of(inst: &Inst) -> Self {
        match inst.code.op() {
            Some(op) => Self { is_free: false, unit: Unit::of(op) },
            _ => Self { is_free: inst.copied().is_some(), unit: Unit::Alu },
        }
    }

    fn latency(self, result: File) -> u32 {
        match result {
            _ if self.is_free => 0,
            File::Predicates => self.unit.typical_latency().max(PREDICATE_LATENCY.into()),
            File::Words => self.unit.typical_latency(),
        }
    }
}

struct Scheduler<'a, 'f> {
    registers: &'a [Register],
    lives: &'f mut [Life],
    /// While pressure is measured, a register is live if this holds the number of the present walk.
    live_in_walk: &'f mut [u32],
    walk: u32,
    /// By original position: the pressure after each instruction, and where it ends up.
    pressures: &'f mut [Pressure],
    destinations: &'f mut [u32],
    /// The bottom one is first.
    window: heapless::Vec<Candidate, WIDE_WINDOW>,
    /// A bit for each of its positions whose readers are all placed.
    ready: u128,
    goal: Goal,
    budget: Pressure,
    now: u32,
    carry_read_at: u32,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Goal {
    FewRegisters,
    FewStalls,
}

/// Keeps to `budget` live words if it can, and returns the bound that it did keep to.
pub fn schedule(
    function: &mut Function,
    liveness: &Liveness,
    arena: Arena,
    budget: u32,
) -> Result<u32, Full> {
    let mut scheduler = Scheduler {
        registers: &function.registers,
        lives: arena.slice(function.registers.len(), Life::default())?,
        live_in_walk: arena.slice(function.registers.len(), 0)?,
        walk: 0,
        pressures: arena.slice(function.insts.len(), Pressure::default())?,
        destinations: arena.slice_with(function.insts.len(), |index| index as u32)?,
        window: heapless::Vec::new(),
        ready: 0,
        goal: Goal::FewRegisters,

        budget: Pressure::default(),
        now: 0,
        carry_read_at: 0,
    };
    let insts = &mut *function.insts;
    let mut most = scheduler.measure_all(insts, liveness);
    if most > budget {
        scheduler.order_all(insts, liveness, Goal::FewRegisters, most);
        most = scheduler.measure_all(insts, liveness);
    }
    scheduler.order_all(insts, liveness, Goal::FewStalls, budget.max(most));
    Ok(budget.max(most))
}

impl Scheduler<'_, '_> {
    /// Gives the most words that are live at once.
    fn measure_all(&mut self, insts: &[Inst], liveness: &Liveness) -> u32 {
        liveness
            .blocks
            .iter()
            .for_each(|block| self.measure(insts, block, liveness.live_out(block)));
        self.pressures
            .iter()
            .map(|pressure| pressure.0[File::Words as usize] as u32)
            .max()
            .unwrap_or(0)
    }

    fn order_all(&mut self, insts: &mut [Inst], liveness: &Liveness, goal: Goal, words: u32) {
        (self.goal, self.budget) = (goal, Pressure([words as i32, PREDICATE_BUDGET]));
        liveness.blocks.iter().for_each(|block| self.order(insts, block, liveness.live_out(block)));
        for index in 0..insts.len() {
            while self.destinations[index] as usize != index {
                let destination = self.destinations[index] as usize;
                insts.swap(index, destination);
                self.destinations.swap(index, destination);
            }
        }
    }

    #[inline]
    fn set_live(&mut self, register: Virtual, live: bool, pressure: &mut Pressure) {
        let mark = if live { self.walk } else { 0 };
        let was_live = core::mem::replace(&mut self.live_in_walk[register], mark) == self.walk;
        pressure.add(self.registers[register].file, i32::from(live) - i32::from(was_live));
    }

    fn measure(&mut self, insts: &[Inst], block: &Block, live_out: &[Virtual]) {
        let mut pressure = Pressure::default();
        self.walk += 1;
        live_out.iter().for_each(|&register| self.set_live(register, true, &mut pressure));
        for index in block.insts().rev() {
            self.pressures[index] = pressure;
            insts[index].for_each_def(|register| self.set_live(register, false, &mut pressure));
            insts[index].for_each_use(|register| self.set_live(register, true, &mut pressure));
        }
    }

    fn order(&mut self, insts: &[Inst], block: &Block, live_out: &[Virtual]) {
        let start = block.insts().start;
        let end =
            start + insts[block.insts()].iter().take_while(|inst| inst.code.is_ordinary()).count();
        if end - start < 2 {
            return;
        }
        for (index, inst) in (start as u32..).zip(&insts[start..end]) {
            let mut depth = 0;
            inst.for_each_use(|register| {
                let life = &mut self.lives[register];
                (life.readers, life.last_reader) = (life.readers + 1, index);
                depth = depth.max(life.depth);
            });
            let timing = Timing::of(inst);
            inst.for_each_def(|register| {
                let life = &mut self.lives[register];
                life.depth = depth + timing.latency(self.registers[register].file);
                life.writer = NonZeroU32::new(index + 1);
            });
            // Until it is placed, its destination holds its depth.
            self.destinations[index as usize] = depth;
        }
        let for_each_later_use = |visit: &mut dyn FnMut(Virtual)| {
            live_out.iter().copied().for_each(&mut *visit);
            insts[end..block.insts().end].iter().for_each(|inst| inst.for_each_use(&mut *visit));
        };
        for_each_later_use(&mut |register| self.lives[register].live = true);

        (self.now, self.carry_read_at) = (0, 0);
        let mut unseen = start..end;
        for destination in (start..end).rev() {
            while self.window.len()
                < if self.goal == Goal::FewStalls { WINDOW } else { WIDE_WINDOW }
                && let Some(index) = unseen.next_back()
            {
                self.admit(&insts[index], index);
            }
            let chosen = self.choose(insts);
            self.destinations[self.window[chosen].index as usize] = destination as u32;
            self.place(insts, chosen);
        }
        for_each_later_use(&mut |register| self.lives[register] = Life::default());
    }

    fn admit(&mut self, inst: &Inst, index: usize) {
        let (timing, depth) = (Timing::of(inst), self.destinations[index]);
        let candidate = Candidate {
            index: index as u32,
            ordering: Ordering::of(inst),
            after: self.pressures[index],
            rank: if timing.is_free { RANK_OF_COPY | depth } else { depth },
            ready_at: self.ready_at(inst, timing),
            writes_carry: matches!(inst.code, Code::AddWithCarry),
            timing,
        };
        self.ready |= u128::from(candidate.ready_at != NOT_READY) << self.window.len();
        self.window.push(candidate).ok();
    }

    #[inline]
    fn ready_at(&self, inst: &Inst, timing: Timing) -> u32 {
        let mut cycle = 0;
        inst.for_each_def(|register| {
            let life = &self.lives[register];
            cycle = cycle.max(match life.readers {
                0 => life.read_at + timing.latency(self.registers[register].file),
                _ => NOT_READY,
            });
        });
        cycle
    }

    /// How the pressure changes where an instruction sinks past.
    fn growth(&self, inst: &Inst) -> Pressure {
        let mut growth = Pressure::default();
        inst.for_each_use(|register| {
            growth.add(self.registers[register].file, (!self.lives[register].live).into())
        });
        inst.for_each_def(|register| {
            growth.add(self.registers[register].file, -i32::from(self.lives[register].live))
        });
        growth
    }

    /// Higher is better, and none is 0.
    #[inline]
    fn merit(&self, candidate: &Candidate, insts: &[Inst]) -> u64 {
        if self.goal == Goal::FewRegisters {
            let growth = self.growth(&insts[candidate.index as usize]).0[File::Words as usize];
            return (i32::MAX / 2 - growth) as u64;
        }
        let mut cycle = candidate.ready_at.max(self.now + 1);
        if candidate.writes_carry {
            cycle = cycle.max(self.carry_read_at + u32::from(ALU_LATENCY));
        }
        u64::from(!cycle) << 32 | u64::from(candidate.rank)
    }

    fn choose(&self, insts: &[Inst]) -> usize {
        let (mut best, mut best_merit) = (0, 0);
        let (mut passed, mut passed_count) = (Passed::default(), 0);
        let mut ready = self.ready;
        while ready != 0 {
            let position = ready.trailing_zeros() as usize;
            ready &= ready - 1;
            let candidate = &self.window[position];

            let merit = self.merit(candidate, insts);
            if merit > best_merit {
                self.window[passed_count..position].iter().for_each(|below| passed.add(below));
                passed_count = position;
                if position == 0
                    || passed.allows(candidate.ordering)
                        && self.fits(passed.most, &insts[candidate.index as usize])
                {
                    (best, best_merit) = (position, merit);
                }
            }
        }
        best
    }

    fn fits(&self, most: Pressure, inst: &Inst) -> bool {
        let Pressure([words, predicates]) = most;
        if words + MOST_READS <= self.budget.0[0]
            && predicates + MOST_PREDICATES <= PREDICATE_BUDGET
        {
            return true;
        }
        let growth = self.growth(inst);
        (0..2)
            .all(|file| growth.0[file] <= 0 || most.0[file] + growth.0[file] <= self.budget.0[file])
    }

    /// A register is forgotten once its writer and all its readers are placed.
    fn place(&mut self, insts: &[Inst], position: usize) {
        let chosen = self.window.remove(position);
        let below = (1 << position) - 1;
        self.ready = self.ready & below | self.ready >> 1 & !below;

        let inst = &insts[chosen.index as usize];
        let ready_at = Some(chosen.ready_at).filter(|&cycle| cycle != NOT_READY);
        let cycle = match chosen.timing.is_free {
            true => ready_at.unwrap_or(self.now),
            false => {
                self.now = ready_at.unwrap_or(0).max(self.now + 1);
                self.now
            }
        };
        if chosen.ordering == Ordering::Carry {
            self.carry_read_at = cycle;
        }
        inst.for_each_def(|register| {
            let life = &mut self.lives[register];
            if life.live {
                let file = self.registers[register].file;
                self.window[..position].iter_mut().for_each(|passed| passed.after.add(file, -1));
            }
            *life =
                Life { readers: life.readers, last_reader: life.last_reader, ..Life::default() };
        });
        let read_at = cycle.saturating_sub(chosen.timing.unit.read_delay().into());
        inst.for_each_use(|register| {
            let life = &mut self.lives[register];
            life.readers -= 1;
            life.read_at = life.read_at.max(read_at);
            if !core::mem::replace(&mut life.live, true) {
                let (file, last_reader) = (self.registers[register].file, life.last_reader);
                let passed = self.window[..position].iter_mut();
                let stretched = passed.take_while(|passed| passed.index >= last_reader);
                stretched.for_each(|passed| passed.after.add(file, 1));
            }
            match (life.readers, life.writer) {
                (0, Some(writer)) => self.release(insts, writer.get() - 1, position),
                (0, None) => *life = Life::default(),
                _ => {}
            }
        });
    }

    /// One of an instruction's results has no more readers to wait for.
    fn release(&mut self, insts: &[Inst], index: u32, above: usize) {
        if self.window.last().is_some_and(|top| top.index <= index)
            && let Some(offset) = self.window[above..].iter().position(|it| it.index == index)
        {
            let position = above + offset;
            let cycle = self.ready_at(&insts[index as usize], self.window[position].timing);
            self.window[position].ready_at = cycle;
            self.ready |= u128::from(cycle != NOT_READY) << position;
        }
    }
}

/// What an instruction would sink past.
#[derive(Default)]
struct Passed {
    most: Pressure,
    /// A bit for each [`Ordering`].
    orderings: u8,
}

impl Passed {
    #[inline]
    fn add(&mut self, candidate: &Candidate) {
        let (Pressure([words, predicates]), after) = (self.most, candidate.after.0);
        self.most = Pressure([words.max(after[0]), predicates.max(after[1])]);
        self.orderings |= 1 << candidate.ordering as u8;
    }

    fn allows(&self, ordering: Ordering) -> bool {
        let has = |ordering: Ordering| self.orderings >> ordering as u8 & 1 != 0;
        match ordering {
            Ordering::Free => true,
            Ordering::Carry => !has(Ordering::Carry),
            Ordering::Reads => !has(Ordering::Writes),
            Ordering::Writes => !has(Ordering::Writes) && !has(Ordering::Reads),
        }
    }
}

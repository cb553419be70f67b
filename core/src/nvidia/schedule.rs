//! Orders each block to hide latency, as far as that costs no occupancy.
//!
//! It works upwards through a window of the last instructions that are not yet placed. One may sink
//! past the others only if the pressure there stays within the budget, so the result never needs
//! more registers than the larger of the budget and the original order.

use super::liveness::{Block, Liveness};
use super::machine::{Code, File, Function, Inst, Register, Virtual};
use super::traits::{ALU_LATENCY, Ordering, PREDICATE_LATENCY, Unit};
use crate::storage::{Arena, Full};

const WINDOW: usize = 28;
/// Values have further to go to reach their uses than to fill a stall.
const WIDE_WINDOW: usize = 96;
const PREDICATE_BUDGET: i32 = 5;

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
    depth: u32,
    /// The cycle from which it stalls nobody, once all its readers are placed.
    ready_at: Option<u32>,
}

struct Scheduler<'a, 'f> {
    registers: &'a [Register],
    lives: &'f mut [Life],
    /// By original position: the pressure after each instruction, and where it ends up.
    pressures: &'f mut [Pressure],
    destinations: &'f mut [u32],
    /// The bottom one is first.
    window: heapless::Vec<Candidate, WIDE_WINDOW>,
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
        pressures: arena.slice(function.insts.len(), Pressure::default())?,
        destinations: arena.slice_with(function.insts.len(), |index| index as u32)?,
        window: heapless::Vec::new(),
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

fn is_free(inst: &Inst) -> bool {
    inst.copied().is_some()
}

fn unit(inst: &Inst) -> Unit {
    match inst.code {
        Code::Op(op) | Code::OpWithCarry(op) => Unit::of(op),
        _ => Unit::Alu,
    }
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

    fn latency(&self, inst: &Inst, result: Virtual) -> u32 {
        match self.registers[result].file {
            _ if is_free(inst) => 0,
            File::Predicates => unit(inst).typical_latency().max(PREDICATE_LATENCY.into()),
            File::Words => unit(inst).typical_latency(),
        }
    }

    fn set_live(&mut self, register: Virtual, live: bool, pressure: &mut Pressure) {
        if core::mem::replace(&mut self.lives[register].live, live) != live {
            pressure.add(self.registers[register].file, if live { 1 } else { -1 });
        }
    }

    fn forget(&mut self, insts: &[Inst], live_out: &[Virtual]) {
        live_out.iter().for_each(|&register| self.lives[register] = Life::default());
        for inst in insts {
            inst.for_each_use(|register| self.lives[register] = Life::default());
        }
    }

    fn measure(&mut self, insts: &[Inst], block: &Block, live_out: &[Virtual]) {
        let mut pressure = Pressure::default();
        live_out.iter().for_each(|&register| self.set_live(register, true, &mut pressure));
        for index in block.insts().rev() {
            self.pressures[index] = pressure;
            insts[index].for_each_def(|register| self.set_live(register, false, &mut pressure));
            insts[index].for_each_use(|register| self.set_live(register, true, &mut pressure));
        }
        self.forget(&insts[block.insts()], live_out);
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
            inst.for_each_def(|register| {
                self.lives[register].depth = depth + self.latency(inst, register)
            });
        }
        live_out.iter().for_each(|&register| self.lives[register].live = true);
        for inst in &insts[end..block.insts().end] {
            inst.for_each_use(|register| self.lives[register].live = true);
        }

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
        self.forget(&insts[block.insts()], live_out);
    }

    fn admit(&mut self, inst: &Inst, index: usize) {
        let mut depth = 0;
        inst.for_each_use(|register| depth = depth.max(self.lives[register].depth));
        let (ordering, after) = (Ordering::of(inst), self.pressures[index]);
        let ready_at = self.ready_at(inst);
        self.window.push(Candidate { index: index as u32, ordering, after, depth, ready_at }).ok();
    }

    fn ready_at(&self, inst: &Inst) -> Option<u32> {
        let mut cycle = 0;
        for register in inst.dst.iter().flat_map(|place| place.registers()) {
            let life = &self.lives[register];
            if life.readers > 0 {
                return None;
            }
            cycle = cycle.max(life.read_at + self.latency(inst, register));
        }
        Some(cycle)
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

    fn choose(&self, insts: &[Inst]) -> usize {
        let mut best = (0, None);
        let mut passed = Passed::default();
        for (position, candidate) in self.window.iter().enumerate() {
            if let Some(mut ready_at) =
                candidate.ready_at.filter(|_| passed.allows(candidate.ordering))
            {
                let inst = &insts[candidate.index as usize];
                if matches!(inst.code, Code::OpWithCarry(_)) {
                    ready_at = ready_at.max(self.carry_read_at + u32::from(ALU_LATENCY));
                }
                // Sooner is better, then a copy, which costs nothing, then the end of the longest chain.
                let merit = Some(match self.goal {
                    Goal::FewStalls => {
                        (-i64::from(ready_at.max(self.now + 1)), is_free(inst), candidate.depth)
                    }
                    Goal::FewRegisters => {
                        (-i64::from(self.growth(inst).0[File::Words as usize]), false, 0)
                    }
                });
                if merit > best.1 && (position == 0 || self.fits(passed.most, self.growth(inst))) {
                    best = (position, merit);
                }
            }
            passed.add(candidate);
        }
        best.0
    }

    fn fits(&self, most: Pressure, growth: Pressure) -> bool {
        (0..2)
            .all(|file| growth.0[file] <= 0 || most.0[file] + growth.0[file] <= self.budget.0[file])
    }

    fn place(&mut self, insts: &[Inst], position: usize) {
        let chosen = self.window.remove(position);
        let inst = &insts[chosen.index as usize];
        let cycle = match is_free(inst) {
            true => chosen.ready_at.unwrap_or(self.now),
            false => {
                self.now = chosen.ready_at.unwrap_or(0).max(self.now + 1);
                self.now
            }
        };
        if chosen.ordering == Ordering::Carry {
            self.carry_read_at = cycle;
        }
        inst.for_each_def(|register| {
            if core::mem::take(&mut self.lives[register].live) {
                self.window[..position]
                    .iter_mut()
                    .for_each(|passed| passed.after.add(self.registers[register].file, -1));
            }
        });
        let mut frees_others = false;
        inst.for_each_use(|register| {
            let life = &mut self.lives[register];
            life.readers -= 1;
            life.read_at = life.read_at.max(cycle.saturating_sub(unit(inst).read_delay().into()));
            frees_others |= life.readers == 0;
            if !core::mem::replace(&mut life.live, true) {
                let stretched = self.window[..position]
                    .iter_mut()
                    .take_while(|passed| passed.index >= life.last_reader);
                stretched.for_each(|passed| passed.after.add(self.registers[register].file, 1));
            }
        });
        for position in position..if frees_others { self.window.len() } else { 0 } {
            if self.window[position].ready_at.is_none() {
                self.window[position].ready_at =
                    self.ready_at(&insts[self.window[position].index as usize]);
            }
        }
    }
}

/// What an instruction would sink past.
#[derive(Default)]
struct Passed {
    most: Pressure,
    carry: bool,
    reads: bool,
    writes: bool,
}

impl Passed {
    fn add(&mut self, candidate: &Candidate) {
        self.most = Pressure([0, 1].map(|file| self.most.0[file].max(candidate.after.0[file])));
        self.carry |= candidate.ordering == Ordering::Carry;
        self.reads |= candidate.ordering == Ordering::Reads;
        self.writes |= candidate.ordering == Ordering::Writes;
    }

    fn allows(&self, ordering: Ordering) -> bool {
        match ordering {
            Ordering::Free => true,
            Ordering::Carry => !self.carry,
            Ordering::Reads => !self.writes,
            Ordering::Writes => !self.writes && !self.reads,
        }
    }
}

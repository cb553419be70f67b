//! Orders each block to hide latency, as far as that costs no occupancy.
//!
//! It is a list scheduler that works upwards, through a window of the last instructions that are not
//! yet placed. One is *ready* once all that must follow it are placed, and stalls nobody once its
//! latency has passed since the topmost of its readers. The one that stalls least is placed next.
//!
//! The invariant is that the placed instructions, below the others in their original order, are
//! always a valid block within the budget: one may sink past the others only if the pressure there
//! allows it. So the result never needs more registers than the larger of the budget and the
//! original order. A block that is over the budget is first ordered for few registers, and if it
//! is still over, that is the budget from there on.
//!
//! ```text
//! a = fmul x, y        t = tex u         The add is placed first. Then `a` is due in 6 cycles
//! t = tex u            a = fmul x, y     and `t` in 160, so the multiply sinks, and runs while
//! r = fadd t, a        r = fadd t, a     the texture is fetched.
//! ```
//!
//! `graph` works out what a block's instructions wait for, and `order` places them.

mod graph;
mod order;

use super::liveness::Liveness;
use super::machine::{Code, Function, Inst, Virtual};
use crate::ir::RegionKind;
use crate::storage::{Arena, Full};
use graph::{Life, Node};
use order::Goal;

/// With this many live words nearly all are spilled, whatever the window can save.
const HOPELESS_PRESSURE: i32 = 1024;

/// A count of words, and below it one of predicates, so that both change by one addition. More
/// predicates than fit count as a few words, which does no harm: they have to be spilled to words.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Pressure(i32);

impl Pressure {
    const WORD: i32 = 1 << i8::BITS;

    /// The highest with this many words.
    #[inline]
    const fn up_to(words: i32) -> Self {
        Self(words.wrapping_mul(Self::WORD) | i8::MAX as i32)
    }

    #[inline]
    fn add(&mut self, change: impl Into<i32>) {
        self.0 = self.0.wrapping_add(change.into());
    }

    #[inline]
    const fn words(self) -> i32 {
        self.0.wrapping_sub(i8::MIN as i32) >> i8::BITS
    }

    #[inline]
    const fn predicates(self) -> i32 {
        self.0 as i8 as i32
    }
}

struct Scheduler<'f> {
    /// By register.
    lives: &'f mut [Life],
    /// [`graph::OUTSIDE`], and then one for each instruction of the block.
    nodes: &'f mut [Node],
    /// For each position in the block, the one whose instruction goes there.
    origins: &'f mut [u32],
    /// Just above what is placed.
    pressure: Pressure,
    /// The most words that may be live.
    budget: i32,
}

/// Keeps to `budget` live words if it can, and returns the bound that it did keep to.
#[inline(never)]
pub fn schedule(
    function: &mut Function,
    liveness: &Liveness,
    arena: Arena,
    budget: u32,
) -> Result<u32, Full> {
    let longest = liveness.blocks.iter().map(|block| block.insts().len()).max().unwrap_or(0);
    let (registers, insts) = (&*function.registers, &mut *function.insts);
    let mut scheduler = Scheduler {
        lives: arena.slice_with(registers.len(), |index| Life::new(registers[index].file))?,
        nodes: arena.slice(longest + 1, Node::NEW)?,
        origins: arena.slice(longest, 0)?,
        pressure: Pressure::default(),
        budget: budget.max(liveness.words_across) as i32,
    };
    for (block, changes) in liveness.backwards() {
        changes.iter().for_each(|change| scheduler.set_live(change.register(), change.is_live()));
        let before = insts.get(block.start.wrapping_sub(1)).map(|inst| inst.code);
        let mut block = &mut insts[block];
        // Such a block writes a phi's register after it reads it, and the graph knows no such order.
        let is_endless = matches!(before, Some(Code::Open { kind: RegionKind::Loop, .. }))
            && block.last().is_some_and(|inst| matches!(inst.code, Code::End));
        while let Some(last) = block.last() {
            // Nothing would be placed before a copy at the end.
            if last.code.is_ordinary() && last.copied().is_none() && block.len() > 1 && !is_endless
            {
                scheduler.reorder(block);
                break;
            }
            scheduler.leave_in_place(last);
            block.split_off_last_mut();
        }
    }
    Ok(scheduler.budget as u32)
}

impl Scheduler<'_> {
    #[inline]
    fn set_live(&mut self, register: Virtual, is_live: bool) {
        let life = &mut self.lives[register];
        let cost = if is_live { 0 } else { life.weight };
        self.pressure.add(core::mem::replace(&mut life.cost, cost) - cost);
    }

    fn leave_in_place(&mut self, inst: &Inst) {
        self.budget = self.budget.max(self.pressure.words());
        inst.for_each_def(|register| self.set_live(register, false));
        inst.for_each_use(|register| self.set_live(register, true));
    }

    #[inline(never)]
    fn reorder(&mut self, insts: &mut [Inst]) {
        let at_end = self.pressure;
        let mut most = self.build_graph(insts);
        if most > self.budget {
            if most < HOPELESS_PRESSURE {
                self.order(insts, Goal::FewRegisters, most);
                self.pressure = at_end;
                self.restore_lives(insts);
                most = self.build_graph(insts);
            }
            self.budget = self.budget.max(most);
        }
        self.order(insts, Goal::FewStalls, self.budget);
    }
}

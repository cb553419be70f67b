//! Basic blocks, and how the live registers change between one and the next.
//!
//! The edges are those of a single lane. Inactive lanes keep their registers, so two arms of a
//! divergent if can use the same ones.
//!
//! Whoever needs liveness walks the function backwards: a use makes its register live, and a
//! definition ends that. Only where control does not simply fall through is that wrong, so each
//! block lists the *changes* to make at its end. A value that lives across a thousand blocks costs
//! nothing in any of them.
//!
//! ```text
//! if p
//!     x = fmul a, a
//! else                  `x` becomes live, and `a` dead
//!     x = copy a
//! end
//! y = fadd x, x
//! ```
//!
//! `crossings` finds the registers that pass between blocks, and `changes` follows them.

mod changes;
mod crossings;

use core::ops::Range;

use super::machine::{Function, Inst, Virtual};
use crate::storage::{Arena, Full, List};
use crossings::Crossings;

/// Instructions that the scheduler may reorder, then any that it may not.
#[derive(Clone, Copy)]
pub struct Block {
    start: u32,
    end: u32,
    /// How many changes there are at its end.
    changes: u32,
    pub loop_depth: u32,
}

impl Block {
    pub fn insts(&self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// A register, and whether it is live at a block's end. It may be so already.
#[derive(Clone, Copy)]
pub struct Change(u32);

impl Change {
    const fn new(register: Virtual, is_live: bool) -> Self {
        Self((register.index() as u32) << 1 | is_live as u32)
    }

    pub const fn register(self) -> Virtual {
        Virtual::new(self.0 as usize >> 1)
    }

    pub const fn is_live(self) -> bool {
        self.0 & 1 != 0
    }
}

pub struct Liveness<'f> {
    pub blocks: &'f [Block],
    /// The last block's are first.
    pub changes: &'f [Change],
    /// This many words are live at the end of some block, so no order can do with fewer.
    pub words_across: u32,
}

impl<'f> Liveness<'f> {
    #[inline(never)]
    pub fn find(function: &Function, arena: Arena<'f>) -> Result<Self, Full> {
        let blocks = split(&function.insts, arena)?;
        let (mut changes, mut words_across) = (List::new(arena), 0);
        if blocks.len() > 1 {
            changes.set_capacity(function.insts.len() / 2 + 4 * blocks.len())?;
            words_across = arena.nested(|scratch| {
                let crossings = Crossings::find(function, blocks, scratch)?;
                changes::find(function, blocks, crossings, &mut changes, scratch)
            })?;
            changes.set_capacity(0)?;
        }
        Ok(Self { blocks, changes: changes.into_slice(), words_across })
    }

    /// The blocks from the last to the first, each with the changes at its end.
    pub fn backwards(&self) -> impl Iterator<Item = (Range<usize>, &[Change])> {
        let mut rest = self.changes;
        self.blocks.iter().rev().map(move |block| {
            let own;
            (own, rest) = rest.split_at(block.changes as usize);
            (block.insts(), own)
        })
    }
}

fn split<'f>(insts: &[Inst], arena: Arena<'f>) -> Result<&'f mut [Block], Full> {
    let (mut blocks, mut start) = (List::new(arena), 0);
    while start < insts.len() {
        let mut end = start;
        while insts.get(end).is_some_and(|inst| inst.code.is_ordinary()) {
            end += 1;
        }
        while let Some(inst) = insts.get(end).filter(|inst| !inst.code.is_ordinary()) {
            end += 1;
            if inst.code.is_flow() {
                break;
            }
        }
        blocks.push(Block { start: start as u32, end: end as u32, changes: 0, loop_depth: 0 })?;
        start = end;
    }
    if blocks.len() > 1 {
        blocks.set_capacity(0)?;
    }
    Ok(blocks.into_slice())
}

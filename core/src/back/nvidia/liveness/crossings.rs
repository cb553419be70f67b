//! Finds, in one walk forwards, the registers that pass from one block to another.

use super::Block;
use crate::back::nvidia::machine::{Code, Function, Role, Virtual};
use crate::ir::RegionKind;
use crate::storage::{Arena, Full, List};

const NOWHERE: u32 = u32::MAX;

#[derive(Clone, Copy)]
pub struct Crossing {
    pub register: Virtual,
    pub kind: Kind,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// A block reads what an earlier one wrote.
    Use,
    /// A block writes a register that is written on other ways too.
    Join,
    /// A loop's carrier lives only from the end of one block into the start of the next.
    EdgeRead,
    EdgeWrite,
}

#[derive(Clone, Copy)]
pub struct Sighting {
    /// The first block that writes the register.
    pub defined_in: u32,
    /// The last block so far that reads or writes the register.
    seen_in: u32,
}

#[derive(Clone, Copy)]
pub struct Links {
    /// Where the block's crossings start.
    pub first: u32,
    /// If it ends a region, the block that ends with that region's head.
    pub entry: u32,
    /// If it ends with a loop's head, the last of that loop's invariants.
    invariant: u32,
}

/// A register that a loop reads, and that is written before it but inside any loop around it.
#[derive(Clone, Copy)]
struct Invariant {
    register: Virtual,
    previous: u32,
}

pub struct Crossings<'f> {
    /// In the order of their blocks.
    pub all: List<'f, Crossing>,
    pub sightings: &'f mut [Sighting],
    /// By block.
    pub links: &'f mut [Links],
    invariants: List<'f, Invariant>,
    /// The blocks that end with the heads of the open loops.
    loops: List<'f, u32>,
}

impl<'f> Crossings<'f> {
    pub fn find(function: &Function, blocks: &mut [Block], arena: Arena<'f>) -> Result<Self, Full> {
        let unseen = Sighting { defined_in: 0, seen_in: NOWHERE };
        let mut crossings = Self {
            sightings: arena.slice(function.registers.len(), unseen)?,
            links: arena.slice(blocks.len(), Links { first: 0, entry: 0, invariant: NOWHERE })?,
            all: List::with_capacity(arena, function.insts.len()),
            invariants: List::new(arena),
            loops: List::new(arena),
        };
        let mut innermost = 0;
        for (here, block) in (0..).zip(blocks) {
            block.loop_depth = crossings.loops.len() as u32;
            let first = crossings.all.len();
            let insts = &function.insts[block.insts()];
            let mut room = Ok(());
            for inst in insts {
                inst.for_each_use(|register| {
                    if crossings.sightings[register].seen_in != here {
                        room = room.and(crossings.add_use(function, register, here));
                    }
                });
                inst.for_each_def(|register| {
                    let sighting = &mut crossings.sightings[register];
                    if core::mem::replace(&mut sighting.seen_in, here) == NOWHERE {
                        sighting.defined_in = here;
                    }
                    let kind = match function.registers[register].role {
                        Role::Joined => Kind::Join,
                        Role::Edge => Kind::EdgeWrite,
                        Role::Plain | Role::Temporary => return,
                    };
                    room = room.and(crossings.all.push(Crossing { register, kind }));
                });
            }
            room?;
            // While a region is open, its head's entry is that of the region around it.
            let links = &mut crossings.links[here as usize];
            (links.first, links.entry) = (first as u32, innermost);
            match insts.last().map(|inst| inst.code) {
                Some(Code::Open { kind, .. }) => {
                    innermost = here;
                    if kind == RegionKind::Loop {
                        crossings.loops.push(here)?;
                    }
                }
                Some(Code::End) => {
                    if crossings.loops.last() == Some(&innermost) {
                        crossings.loops.pop();
                    }
                    innermost = crossings.links[innermost as usize].entry;
                }
                _ => {}
            }
        }
        Ok(crossings)
    }

    fn add_use(&mut self, function: &Function, register: Virtual, here: u32) -> Result<(), Full> {
        let Sighting { defined_in, seen_in } = self.sightings[register];
        self.sightings[register].seen_in = here;
        if function.registers[register].role == Role::Edge {
            return self.all.push(Crossing { register, kind: Kind::EdgeRead });
        }
        if self.loops.last().is_some_and(|&entry| entry >= defined_in) {
            let entry = self.loops[self.loops.partition_point(|&entry| entry < defined_in)];
            if seen_in <= entry || seen_in == NOWHERE {
                let last = &mut self.links[entry as usize].invariant;
                let previous = core::mem::replace(last, self.invariants.len() as u32);
                self.invariants.push(Invariant { register, previous })?;
            }
        }
        self.all.push(Crossing { register, kind: Kind::Use })
    }

    pub fn invariants(&self, entry: u32) -> impl Iterator<Item = Virtual> {
        let mut next = self.links[entry as usize].invariant;
        core::iter::from_fn(move || {
            let invariant = self.invariants.get(next as usize)?;
            next = invariant.previous;
            Some(invariant.register)
        })
    }
}

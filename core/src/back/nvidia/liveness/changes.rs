//! Follows the registers that pass between blocks, in one walk backwards.
//!
//! From its last use up to its first definition such a register has a *slot*, so a set of them has a
//! fixed size, and each block takes a fixed time. Regions nest, so only the open ones need sets: a
//! jump finds what is live at its target there. A loop's head is not yet reached when its end is, but
//! what is live there is known: whatever was written before the loop, and is read in it or after it.
//!
//! There are more slots than any chip has words. A register that finds none is taken to be live
//! all the way up to its definition, and the spiller soon makes room. So that deep nesting does not
//! use them up, a register whose last use is in an else arm is *parked* while the other arm is walked.
//!
//! Many values can die in each of many arms that leave, and be live again between them. It is always
//! safe to leave a register live, so deaths have an allowance that grows with the instructions.

use super::crossings::{Crossing, Crossings, Kind};
use super::{Block, Change};
use crate::back::nvidia::machine::{Code, File, Function, Register, Virtual};
use crate::ir::RegionKind;
use crate::storage::{Arena, Full, List};

const SLOTS: usize = 256;
const FIRST_DEATHS: usize = 1 << 14;
const DEATHS_PER_INSTRUCTION: usize = 2;
const WORD_BITS: usize = usize::BITS as usize;

#[derive(Clone, Copy, Default)]
struct Set([usize; SLOTS / WORD_BITS]);

impl Set {
    #[inline]
    fn put(&mut self, slot: u8, is_in: bool) {
        let (word, bit) =
            (&mut self.0[usize::from(slot) / WORD_BITS], usize::from(slot) % WORD_BITS);
        *word = *word & !(1 << bit) | usize::from(is_in) << bit;
    }

    fn contains(&self, slot: u8) -> bool {
        self.0[usize::from(slot) / WORD_BITS] >> (usize::from(slot) % WORD_BITS) & 1 != 0
    }

    fn add(&mut self, other: &Self) {
        self.0.iter_mut().zip(&other.0).for_each(|(own, other)| *own |= other);
    }

    /// Takes the lowest slot out.
    #[inline]
    fn pop(&mut self) -> Option<u8> {
        let (index, word) = self.0.iter_mut().enumerate().find(|(_, word)| **word != 0)?;
        let bit = word.trailing_zeros() as usize;
        *word &= *word - 1;
        Some((index * WORD_BITS + bit) as u8)
    }
}

#[derive(Clone, Copy)]
enum Seat {
    Unseen,
    Slot(u8),
    CrowdedOut,
}

#[derive(Clone, Copy)]
struct Slot {
    owner: Virtual,
    is_word: bool,
    /// Another whose owner is defined in the same block.
    next: Option<u8>,
}

#[derive(Clone, Copy, Default)]
struct Region {
    /// What is live after its end.
    after: Set,
    /// What is live at the start of an if's else arm, or at a loop's head.
    other: Set,
    /// The positions among the open regions of the two innermost blocks or loops.
    labels: [u32; 2],
    /// That of the innermost loop.
    repeated: u32,
    /// Where its parked registers start.
    parked: u32,
    /// The fresh slots of the region around it.
    fresh: Set,
}

struct Follower<'a, 'f> {
    registers: &'a [Register],
    crossings: &'a Crossings<'a>,
    changes: &'a mut List<'f, Change>,
    /// By register.
    seats: &'a mut [Seat],
    slots: &'a mut [Slot],
    /// By block, a slot whose owner is defined there.
    defined: &'a mut [Option<u8>],
    /// The first stands for the function.
    regions: List<'a, Region>,
    free: Set,
    /// Given out since the innermost region was entered, so that no region's set names their owners.
    fresh: Set,
    parked: List<'a, Virtual>,
    live: Set,
    /// What is live by the changes so far.
    told: Set,
    told_words: u32,
    deaths_left: usize,
}

/// Gives the most words that are live at any block's end, not counting those that are crowded out.
#[inline(never)]
pub fn find(
    function: &Function,
    blocks: &mut [Block],
    crossings: Crossings,
    changes: &mut List<Change>,
    arena: Arena,
) -> Result<u32, Full> {
    let unused = Slot { owner: Virtual::new(0), is_word: false, next: None };
    let mut follower = Follower {
        registers: &function.registers,
        crossings: &crossings,
        changes,
        seats: arena.slice(function.registers.len(), Seat::Unseen)?,
        slots: arena.slice(crossings.all.len().min(SLOTS), unused)?,
        defined: arena.slice(blocks.len(), None)?,
        regions: List::with_capacity(arena, 4),
        free: Set([usize::MAX; SLOTS / WORD_BITS]),
        fresh: Set::default(),
        parked: List::new(arena),
        live: Set::default(),
        told: Set::default(),
        told_words: 0,
        deaths_left: FIRST_DEATHS,
    };
    follower.regions.push(Region::default())?;
    let (mut earlier, mut counted, mut most) = (&*crossings.all, 0, 0);
    for index in (0..blocks.len()).rev() {
        let last_of = |block: usize| &function.insts[blocks[block].end as usize - 1];
        let (last, links) = (last_of(index), crossings.links[index]);
        match last.code {
            Code::End => follower.enter(last_of(links.entry as usize).code, links.entry)?,
            code => follower.follow(code)?,
        }
        follower.deaths_left += DEATHS_PER_INSTRUCTION * blocks[index].insts().len();
        // Where nothing is read or written, it is all the same what is live.
        if blocks[index].insts().len() > 1 || !last.code.is_flow() || last.src[0].is_virtual() {
            follower.tell()?;
        }
        let own;
        (earlier, own) = earlier.split_at(links.first as usize);
        let mut words = follower.told_words;
        for crossing in own.iter().filter(|crossing| crossing.kind == Kind::EdgeWrite) {
            follower.changes.push(Change::new(crossing.register, true))?;
            words += u32::from(follower.registers[crossing.register].file == File::Words);
        }
        most = most.max(words);
        blocks[index].changes = (follower.changes.len() - counted) as u32;
        counted = follower.changes.len();
        own.iter().try_for_each(|&crossing| follower.cross(crossing, index as u32))?;
        follower.free_slots(index);
    }
    Ok(most)
}

impl Follower<'_, '_> {
    /// Turns what is live after a block's last instruction into what is live where that leads.
    #[inline]
    fn follow(&mut self, code: Code) -> Result<(), Full> {
        let (regions, live) = (&mut self.regions, &mut self.live);
        let innermost = regions.len() - 1;
        let region = &mut regions[innermost];
        match code {
            Code::Else => {
                let mut other = core::mem::replace(live, region.after);
                self.park(&mut other)?;
                self.regions[innermost].other = other;
            }
            Code::Open { kind, .. } => {
                if kind == RegionKind::If {
                    live.add(&region.other);
                }
                self.fresh.add(&region.fresh);
                let first = region.parked as usize;
                regions.truncate(innermost);
                (first..self.parked.len()).try_for_each(|index| self.revive(self.parked[index]))?;
                self.parked.truncate(first);
            }
            Code::Break { through_block } => {
                let label = region.labels[usize::from(through_block)];
                *live = regions[label as usize].after;
            }
            Code::Halt | Code::Unreachable => *live = Set::default(),
            _ => {}
        }
        Ok(())
    }

    /// Frees the fresh slots at the start of an else arm, and takes them out of what is `needed` there.
    fn park(&mut self, needed: &mut Set) -> Result<(), Full> {
        let mut slots = self.fresh;
        slots.0.iter_mut().zip(&self.free.0).for_each(|(fresh, free)| *fresh &= !free);
        let count: u32 = slots.0.iter().map(|word| word.count_ones()).sum();
        let Some(left) = self.deaths_left.checked_sub(count as usize) else { return Ok(()) };
        self.deaths_left = left;
        while let Some(slot) = slots.pop() {
            let owner = self.slots[usize::from(slot)].owner;
            if needed.contains(slot) {
                self.parked.push(owner)?;
            }
            if self.told.contains(slot) {
                self.changes.push(Change::new(owner, false))?;
            }
            needed.put(slot, false);
            self.set_live(slot, false);
            self.free.put(slot, true);
            self.seats[owner] = Seat::Unseen;
            // Fresh slots head their blocks' lists, so this drops them all, though in another order.
            let head = &mut self.defined[self.crossings.sightings[owner].defined_in as usize];
            *head = head.and_then(|first| self.slots[usize::from(first)].next);
        }
        Ok(())
    }

    /// Makes a register live that the users of the changes have not met on this way.
    fn revive(&mut self, register: Virtual) -> Result<(), Full> {
        match self.slot_of(register) {
            Some(slot) => self.live.put(slot, true),
            None => self.changes.push(Change::new(register, true))?,
        }
        Ok(())
    }

    /// Comes into a region from its end. `entry` is the block that ends with its head.
    fn enter(&mut self, head: Code, entry: u32) -> Result<(), Full> {
        let position = self.regions.len();
        let Region { mut labels, mut repeated, .. } = self.regions[position - 1];
        let after = self.live;
        if let Code::Open { kind: kind @ (RegionKind::Block | RegionKind::Loop), .. } = head {
            labels = [position as u32, labels[0]];
            if kind == RegionKind::Loop {
                self.repeat(entry, core::mem::replace(&mut repeated, position as u32))?;
            }
        }
        let (parked, fresh) = (self.parked.len() as u32, core::mem::take(&mut self.fresh));
        self.regions.push(Region { after, other: self.live, labels, repeated, parked, fresh })
    }

    /// Turns what is live after a loop into what is live at its head.
    fn repeat(&mut self, entry: u32, loop_around: u32) -> Result<(), Full> {
        self.live.add(&self.regions[loop_around as usize].other);
        let mut later = self.live;
        while let Some(slot) = later.pop() {
            let owner = self.slots[usize::from(slot)].owner;
            self.live.put(slot, self.crossings.sightings[owner].defined_in <= entry);
        }
        self.crossings.invariants(entry).try_for_each(|register| self.revive(register))
    }

    /// Goes up past what a block does to a register. Any changes are for the end of the block before.
    #[inline]
    fn cross(&mut self, Crossing { register, kind }: Crossing, block: u32) -> Result<(), Full> {
        match (kind, self.seats[register]) {
            (Kind::Use, _) => {
                if let Some(slot) = self.slot_of(register) {
                    self.set_live(slot, true);
                }
            }
            (Kind::Join, Seat::Slot(slot)) => self.set_live(slot, false),
            (Kind::Join, Seat::CrowdedOut)
                if self.crossings.sightings[register].defined_in < block =>
            {
                self.changes.push(Change::new(register, true))?
            }
            (Kind::EdgeRead, _) => self.changes.push(Change::new(register, false))?,
            (Kind::Join | Kind::EdgeWrite, _) => {}
        }
        Ok(())
    }

    #[inline]
    fn slot_of(&mut self, register: Virtual) -> Option<u8> {
        match self.seats[register] {
            Seat::Slot(slot) => return Some(slot),
            Seat::CrowdedOut => return None,
            Seat::Unseen => self.seats[register] = Seat::CrowdedOut,
        }
        let slot = self.free.pop()?;
        let block = self.crossings.sightings[register].defined_in;
        let next = self.defined[block as usize].replace(slot);
        let is_word = self.registers[register].file == File::Words;
        self.slots[usize::from(slot)] = Slot { owner: register, is_word, next };
        self.seats[register] = Seat::Slot(slot);
        self.fresh.put(slot, true);
        Some(slot)
    }

    fn free_slots(&mut self, block: usize) {
        let mut next = self.defined[block];
        while let Some(slot) = next {
            self.free.put(slot, true);
            self.set_live(slot, false);
            next = self.slots[usize::from(slot)].next;
        }
    }

    /// For what the users of the changes will have seen too.
    #[inline]
    fn set_live(&mut self, slot: u8, is_live: bool) {
        self.live.put(slot, is_live);
        if self.told.contains(slot) != is_live {
            self.told.put(slot, is_live);
            let words = u32::from(self.slots[usize::from(slot)].is_word);
            self.told_words =
                if is_live { self.told_words + words } else { self.told_words - words };
        }
    }

    fn tell(&mut self) -> Result<(), Full> {
        // A region's sets can name slots that are free by now. One with a new owner only keeps that live.
        let mut changed = Set::default();
        let mut deaths = 0;
        for word in 0..changed.0.len() {
            changed.0[word] = (self.live.0[word] ^ self.told.0[word]) & !self.free.0[word];
            deaths += (changed.0[word] & self.told.0[word]).count_ones() as usize;
        }
        // All or none, so that the many in one arm do not starve the few in the next.
        match self.deaths_left.checked_sub(deaths) {
            Some(left) => self.deaths_left = left,
            None => changed.0.iter_mut().zip(&self.live.0).for_each(|(own, live)| *own &= live),
        }
        while let Some(slot) = changed.pop() {
            let is_live = self.live.contains(slot);
            self.set_live(slot, is_live);
            self.changes.push(Change::new(self.slots[usize::from(slot)].owner, is_live))?;
        }
        Ok(())
    }
}

//! A program's bytes, read as control flow, groups and fetches. Addresses count 8-byte units.

use core::ops::Range;

use heapless::Vec;

use super::chip::Chip;
use super::decode::{decode_alu, decode_cf, decode_fetch};
use super::operations::{Units, source_count, units};
use crate::chip::terascale::{Alu, AluClause, Cf, Fetch, FetchClause, Generation, Operand, Source};

use crate::chip::Target;

/// The number of the t slot. The vector slots have their channel's.
pub const SCALAR_SLOT: usize = 4;

#[derive(Clone, Copy, Debug)]
pub struct Code<'a> {
    pub bytes: &'a [u8],
    pub chip: Chip,
}

/// Why a clause cannot be read, and where.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Unreadable {
    pub address: u32,
    pub why: Flaw,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flaw {
    PastTheEnd,
    Undecodable,
    /// The clause ends inside a group or its literals.
    SplitGroup,
    TooManySlots,
}

impl Flaw {
    pub const fn text(self) -> &'static str {
        match self {
            Self::PastTheEnd => "the program ends before this address",
            Self::Undecodable => "no instruction of this chip has these bits",
            Self::SplitGroup => "the clause ends inside a group or its literals",
            Self::TooManySlots => "a group has more than five instructions",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Slot {
    pub number: usize,
    pub alu: Alu,
}

impl Slot {
    /// The sources that the operation reads.
    pub fn sources(&self) -> &[Source] {
        &self.alu.sources[..source_count(self.alu.op)]
    }
}

/// Instructions that issue together, in their stored order.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Group {
    pub address: u32,
    pub slots: Vec<Slot, 5>,
    /// None, two or four.
    pub literals: Vec<u32, 4>,
}

impl Group {
    pub fn slot(&self, number: usize) -> Option<&Slot> {
        self.slots.iter().find(|slot| slot.number == number)
    }

    pub fn sources(&self) -> impl Iterator<Item = &Source> {
        self.slots.iter().flat_map(Slot::sources)
    }

    /// The slot that the hardware gives to the next instruction.
    fn slot_for(&self, alu: &Alu, generation: Generation) -> usize {
        match units(alu.op, generation) {
            Units::Scalar => SCALAR_SLOT,
            Units::Any if self.slot(alu.channel as usize).is_some() => SCALAR_SLOT,
            _ => alu.channel as usize,
        }
    }
}

/// The addresses of the clause that an instruction runs.
pub fn clause_extent(cf: &Cf) -> Option<Range<u32>> {
    let (start, length) = match cf {
        Cf::Alu(clause) => (clause.address, u32::from(clause.count)),
        Cf::Fetch(clause) => (clause.address, 2 * u32::from(clause.count)),
        _ => return None,
    };
    Some(start..start.saturating_add(length))
}

impl<'a> Code<'a> {
    /// `None` for another vendor's chip.
    pub fn new(bytes: &'a [u8], target: Target) -> Option<Self> {
        Some(Self { bytes, chip: Chip::of(target)? })
    }

    /// The address after the last whole word.
    pub fn end(&self) -> u32 {
        u32::try_from(self.bytes.len() / 8).unwrap_or(u32::MAX)
    }

    pub fn word(&self, address: u32) -> Result<u64, Unreadable> {
        let word = self.bytes.as_chunks().0.get(address as usize);
        word.map(|&bytes| u64::from_le_bytes(bytes))
            .ok_or(Unreadable { address, why: Flaw::PastTheEnd })
    }

    pub fn cf(&self, address: u32) -> Result<Cf, Unreadable> {
        decode_cf(self.chip.generation, self.word(address)?)
            .ok_or(Unreadable { address, why: Flaw::Undecodable })
    }

    /// Where the control flow ends: at the first clause that lies after its own instruction.
    pub fn control_end(&self) -> u32 {
        let (mut address, mut end) = (0, self.end());
        while address < end {
            if let Some(clause) = self.cf(address).ok().as_ref().and_then(clause_extent)
                && clause.start > address
            {
                end = end.min(clause.start);
            }
            address += 1;
        }
        end
    }

    /// The same, without the zeros before the first clause.
    pub fn unpadded_control_end(&self) -> u32 {
        (0..self.control_end()).rfind(|&at| self.word(at) != Ok(0)).map_or(0, |at| at + 1)
    }

    /// Stops after the first error.
    pub fn groups(
        self,
        clause: &AluClause,
    ) -> impl Iterator<Item = Result<Group, Unreadable>> + use<'a> {
        let (mut address, end) = (clause.address, clause.address + u32::from(clause.count));
        core::iter::from_fn(move || {
            let group = (address < end).then(|| self.group(address, end))?;
            address = group.as_ref().map_or(end, |group| {
                address + (group.slots.len() + group.literals.len() / 2) as u32
            });
            Some(group)
        })
    }

    fn group(&self, start: u32, end: u32) -> Result<Group, Unreadable> {
        let generation = self.chip.generation;
        let mut addresses = start..end;
        let mut next = || {
            let address =
                addresses.next().ok_or(Unreadable { address: start, why: Flaw::SplitGroup })?;
            Ok((address, self.word(address)?))
        };
        let mut group = Group { address: start, ..Group::default() };
        while !group.slots.last().is_some_and(|slot| slot.alu.last) {
            let (address, word) = next()?;
            let flaw = |why| Unreadable { address, why };
            let alu = decode_alu(generation, word).ok_or(flaw(Flaw::Undecodable))?;
            let slot = Slot { number: group.slot_for(&alu, generation), alu };
            group.slots.push(slot).map_err(|_| flaw(Flaw::TooManySlots))?;
        }
        let sources = group.slots.iter().flat_map(|slot| &slot.alu.sources);
        let literals = sources.filter(|source| source.operand == Operand::Literal);
        for _ in 0..literals.map(|source| source.channel as usize / 2 + 1).max().unwrap_or(0) {
            let (_, word) = next()?;
            group.literals.extend([word as u32, (word >> 32) as u32]);
        }
        Ok(group)
    }

    /// Each instruction with its address.
    pub fn fetches(
        self,
        clause: &FetchClause,
    ) -> impl Iterator<Item = Result<(u32, Fetch), Unreadable>> + use<'a> {
        let start = clause.address;
        (0..u32::from(clause.count)).map(move |index| {
            let address = start.saturating_add(2 * index);
            let low = u128::from(self.word(address)?);
            let words = low | u128::from(self.word(address + 1)?) << 64;
            decode_fetch(self.chip.generation, words)
                .map(|fetch| (address, fetch))
                .ok_or(Unreadable { address, why: Flaw::Undecodable })
        })
    }
}

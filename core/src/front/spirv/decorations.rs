//! Names and decorations, which come before what they describe.

use spirv::{Decoration, FPRoundingMode};

use super::built_in::built_in;
use super::words::Words;
use crate::error::{Result, malformed};
use crate::front::shared::globals::Qualifiers;
use crate::front::shared::types::Member;
use crate::interface::Interpolation;
use crate::ir::{Cache, Location, Rounding};
use crate::storage::{Arena, BitSet, Full, List};

/// The end of a list.
const NONE: u32 = u32::MAX;

#[derive(Clone, Copy)]
struct Note {
    /// `None` for a name.
    decoration: Option<Decoration>,
    value: u32,
    member: Option<u16>,
    next: u32,
}

pub struct Decorations<'f> {
    /// Each id's newest note.
    heads: &'f mut [u32],
    notes: List<'f, Note>,
    precise: BitSet<'f>,
    pub any_invariant: bool,
}

impl<'f> Decorations<'f> {
    pub fn new(arena: Arena<'f>, bound: usize) -> core::result::Result<Self, Full> {
        Ok(Self {
            heads: arena.slice(bound, NONE)?,
            notes: List::with_capacity(arena, 64 + bound / 4),
            precise: BitSet::new(arena, bound)?,
            any_invariant: false,
        })
    }

    fn push(&mut self, id: u32, note: Note) -> Result<()> {
        let head = self.heads.get_mut(id as usize).ok_or_else(super::ids::past_bound)?;
        if note.decoration == Some(Decoration::NoContraction) {
            self.precise.insert(id as usize);
        }
        let next = core::mem::replace(head, self.notes.len() as u32);
        Ok(self.notes.push(Note { next, ..note })?)
    }

    pub fn name(&mut self, id: u32, member: Option<u16>, at: u32) -> Result<()> {
        self.push(id, Note { decoration: None, value: at, member, next: NONE })
    }

    /// `operands` start at the decoration's number.
    pub fn decorate(&mut self, id: u32, member: Option<u16>, operands: Words) -> Result<()> {
        let decoration = Decoration::from_u32(operands.get(0)?);
        self.any_invariant |= decoration == Some(Decoration::Invariant);
        if matches!(decoration, None | Some(Decoration::RelaxedPrecision)) {
            return Ok(());
        }
        let value = operands.optional(1).unwrap_or(0);
        self.push(id, Note { decoration, value, member, next: NONE })
    }

    /// Gives an id a group's decorations, and returns how many it looked at.
    pub fn apply_group(&mut self, group: u32, id: u32, member: Option<u16>) -> Result<u32> {
        let (mut next, mut count) = (self.head(group), 0);
        while let Some(&note) = self.notes.get(next as usize) {
            if note.decoration.is_some() {
                self.push(id, Note { member, ..note })?;
            }
            (next, count) = (note.next, count + 1);
        }
        Ok(count)
    }

    fn head(&self, id: u32) -> u32 {
        self.heads.get(id as usize).copied().unwrap_or(NONE)
    }

    fn notes(&self, id: u32) -> impl Iterator<Item = &Note> {
        let first = self.notes.get(self.head(id) as usize);
        core::iter::successors(first, |note| self.notes.get(note.next as usize))
    }

    pub fn is_precise(&self, id: u32) -> bool {
        (id as usize) < self.heads.len() && self.precise.contains(id as usize)
    }

    pub fn of(&self, id: u32) -> Qualifiers {
        let mut qualifiers = Qualifiers::default();
        self.notes(id)
            .filter(|note| note.member.is_none())
            .for_each(|note| note.apply(&mut qualifiers));
        qualifiers
    }

    pub fn feedback_stride(&self, id: u32) -> Option<u32> {
        let note = self.notes(id).find(|note| note.decoration == Some(Decoration::XfbStride));
        note.map(|note| note.value)
    }

    pub fn rounding(&self, id: u32) -> Option<Rounding> {
        let note = self.notes(id).find(|note| note.decoration == Some(Decoration::FPRoundingMode));
        Some(match FPRoundingMode::from_u32(note?.value)? {
            FPRoundingMode::RTE => Rounding::Nearest,
            FPRoundingMode::RTZ => Rounding::Zero,
            FPRoundingMode::RTP => Rounding::Up,
            FPRoundingMode::RTN => Rounding::Down,
        })
    }

    /// Adds what is known of a struct's members to `members`.
    pub fn of_members(&self, id: u32, members: &mut [Member]) -> Result<()> {
        for note in self.notes(id) {
            let Some(index) = note.member else { continue };
            match members.get_mut(usize::from(index)) {
                Some(member) => note.apply(&mut member.qualifiers),
                // Tools that strip unused members leave their names behind.
                None if note.decoration.is_none() => {}
                None => return Err(malformed!("a decorated member does not exist")),
            }
        }
        Ok(())
    }
}

impl Note {
    fn apply(self, to: &mut Qualifiers) {
        let Self { decoration, value, .. } = self;
        let Some(decoration) = decoration else {
            to.name = Some(value);
            return;
        };
        match decoration {
            Decoration::BuiltIn => to.built_in = Some(built_in(value)),
            Decoration::Location => to.location = Some(value),
            Decoration::Component => to.component = Some(value),
            Decoration::Binding => to.binding = Some(value),
            Decoration::DescriptorSet => to.set = value,
            Decoration::Index => to.blend_index = value,
            Decoration::Offset => {
                (to.offset, to.feedback.offset) = (Some(value), Some(value.min(0xffff) as u16))
            }
            Decoration::XfbBuffer => to.feedback.buffer = value.min(0xff) as u8,
            Decoration::Stream => to.feedback.stream = value.min(0xff) as u8,
            Decoration::ArrayStride | Decoration::MatrixStride => to.stride = Some(value),
            Decoration::SpecId => to.specialization = Some(value),
            Decoration::Flat => to.interpolation = Some(Interpolation::Flat),
            Decoration::NoPerspective => {
                to.interpolation = to.interpolation.or(Some(Interpolation::Linear))
            }
            Decoration::Centroid => to.sampling = to.sampling.or(Some(Location::Centroid)),
            Decoration::Sample => to.sampling = Some(Location::Sample),
            Decoration::Coherent => to.cache = to.cache.or(Some(Cache::Coherent)),
            Decoration::Volatile => to.cache = Some(Cache::Volatile),
            Decoration::NonWritable | Decoration::Restrict => to.unaliased = true,
            Decoration::RowMajor => to.row_major = true,
            Decoration::Patch => to.patch = true,
            Decoration::Block => to.block = true,
            Decoration::BufferBlock => to.buffer_block = true,
            Decoration::BindlessSamplerNV | Decoration::BindlessImageNV => to.bindless = true,
            _ => {}
        }
    }
}

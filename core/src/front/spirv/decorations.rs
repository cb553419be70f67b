//! Names and decorations, which come before what they describe. Each id has a list of notes until then.

use super::Translator;
use super::built_in::built_in;
use super::ids::{DEFINED_TWICE, Definition, Mark, PAST_BOUND};
use super::numbers::decoration;
use crate::error::{Result, malformed};
use crate::front::shared::globals::Qualifiers;
use crate::front::shared::types::Member;
use crate::interface::Interpolation;
use crate::ir::{Cache, Location, Rounding};

/// A name's note, whose value is the word where it starts. No decoration has this number.
pub const NAME: u32 = u16::MAX as u32;
/// For a note that is not on a member. No struct has room for as many.
pub const WHOLE: u16 = u16::MAX;

/// In the order of their numbers.
const ROUNDINGS: [(Mark, Rounding); 4] = [
    (Mark::RoundsToNearest, Rounding::Nearest),
    (Mark::RoundsToZero, Rounding::Zero),
    (Mark::RoundsUp, Rounding::Up),
    (Mark::RoundsDown, Rounding::Down),
];

#[derive(Clone, Copy)]
pub struct Note {
    decoration: u16,
    member: u16,
    value: u32,
    /// The id's notes before this one.
    earlier: u32,
}

fn newest(notes: &[Note], count: u32) -> Option<&Note> {
    notes.get((count as usize).wrapping_sub(1))
}

impl Translator<'_, '_, '_> {
    pub fn member_at(&mut self, index: u32) -> u16 {
        let member = self.word(index);
        if member >= WHOLE.into() {
            self.fail(malformed!("a member does not exist"));
        }
        member as u16
    }

    /// Those of functions and their ids are dropped, since the survey has taken their place.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn add_note(&mut self, id: u32, member: u16, decoration: u32, value: u32) -> Result<()> {
        let entry = self.ids.get_mut(id as usize).ok_or(PAST_BOUND)?;
        if let Definition::None { notes } = &mut entry.definition {
            let earlier = core::mem::replace(notes, self.notes.len() as u32 + 1);
            self.notes.push(Note { decoration: decoration as u16, member, value, earlier })?;
        }
        Ok(())
    }

    pub fn decorate(&mut self, id: u32, member: u16, decoration: u32, value: u32) -> Result<()> {
        match decoration {
            decoration::RelaxedPrecision | NAME.. => return Ok(()),
            decoration::Invariant => self.features.all_precise = true,
            decoration::NoContraction => self.marks.set(id, Mark::Precise),
            decoration::FPRoundingMode if cfg!(feature = "narrow-types") => {
                ROUNDINGS.get(value as usize).into_iter().for_each(|it| self.marks.set(id, it.0))
            }
            _ => {}
        }
        self.add_note(id, member, decoration, value)
    }

    /// `OpGroupDecorate` and `OpGroupMemberDecorate`
    pub fn decorate_with_group(&mut self, has_members: bool) -> Result<()> {
        let (group, mut index) = (self.word(0), 1);
        while index < self.operands.len() {
            let id = self.word(index);
            let member = if has_members { self.member_at(index + 1) } else { WHOLE };
            let mut notes = self.notes_of(group);
            while let Some(&note) = newest(&self.notes, notes) {
                self.draft.spend(1)?;
                self.decorate(id, member, note.decoration.into(), note.value)?;
                notes = note.earlier;
            }
            index += 1 + u32::from(has_members);
        }
        Ok(())
    }

    #[inline]
    fn notes_of(&self, id: u32) -> u32 {
        use Definition::{None, PointerType, Reserved, Type};
        match self.ids.get(id as usize).map(|entry| &entry.definition) {
            Some(
                &(None { notes }
                | Reserved { notes }
                | Type { notes, .. }
                | PointerType { notes, .. }),
            ) => notes,
            _ => 0,
        }
    }

    /// Those of an id that the global section is about to define. If a function defines it too, they have
    /// been dropped, and the walk may never come to that function.
    pub fn claim_notes(&mut self, id: u32) -> u32 {
        match self.ids.get(id as usize).map(|entry| entry.definition) {
            Some(Definition::None { notes }) => return notes,
            Some(_) => self.fail(DEFINED_TWICE),
            None => self.fail(PAST_BOUND),
        }
        0
    }

    /// The value of one of the decorations of the constant that is being read.
    pub fn constant_decoration(&mut self, wanted: u32) -> Option<u32> {
        self.claim_notes(self.result.id);
        self.decoration(self.result.id, wanted)
    }

    /// The value of one of an id's own decorations.
    pub fn decoration(&self, id: u32, wanted: u32) -> Option<u32> {
        let mut note = newest(&self.notes, self.notes_of(id))?;
        while (note.decoration, note.member) != (wanted as u16, WHOLE) {
            note = newest(&self.notes, note.earlier)?;
        }
        Some(note.value)
    }

    pub fn rounding(&self, id: u32) -> Option<Rounding> {
        ROUNDINGS.iter().find(|it| self.marks.has(id, it.0)).map(|it| it.1)
    }

    /// Adds what is known of an id to `whole`, and to the members from `first_member` on.
    pub fn qualify(&mut self, id: u32, whole: &mut Qualifiers, first_member: usize) -> Result<()> {
        let mut notes = self.notes_of(id);
        let members: &mut [Member] = &mut self.draft.types.members[first_member..];
        while let Some(note) = newest(&self.notes, notes) {
            notes = note.earlier;
            note.apply(match members.get_mut(usize::from(note.member)) {
                Some(member) => &mut member.qualifiers,
                None if note.member == WHOLE => whole,
                // Tools that strip unused members leave their names behind.
                None if u32::from(note.decoration) == NAME => continue,
                None => return Err(malformed!("a decorated member does not exist")),
            });
        }
        Ok(())
    }
}

impl Note {
    fn apply(&self, to: &mut Qualifiers) {
        let value = self.value;
        match self.decoration.into() {
            NAME => to.name = Some(value),
            decoration::BuiltIn => to.built_in = Some(built_in(value)),
            decoration::Location => to.location = Some(value),
            decoration::Component => to.component = Some(value),
            decoration::Binding => to.binding = Some(value),
            decoration::DescriptorSet => to.set = value,
            decoration::Index => to.blend_index = value,
            decoration::Offset => {
                (to.offset, to.feedback.offset) = (Some(value), Some(value.min(0xffff) as u16))
            }
            decoration::XfbBuffer => to.feedback.buffer = value.min(0xff) as u8,
            decoration::Stream => to.feedback.stream = value.min(0xff) as u8,
            decoration::ArrayStride | decoration::MatrixStride => to.stride = Some(value),
            decoration::Flat => to.interpolation = Some(Interpolation::Flat),
            decoration::NoPerspective => {
                to.interpolation = to.interpolation.or(Some(Interpolation::Linear))
            }
            decoration::Centroid => to.sampling = to.sampling.or(Some(Location::Centroid)),
            decoration::Sample => to.sampling = Some(Location::Sample),
            decoration::Coherent => to.cache = to.cache.or(Some(Cache::Coherent)),
            decoration::Volatile => to.cache = Some(Cache::Volatile),
            decoration::NonWritable | decoration::Restrict => to.unaliased = true,
            decoration::RowMajor => to.row_major = true,
            decoration::Patch => to.patch = true,
            decoration::BindlessSamplerNV | decoration::BindlessImageNV => to.bindless = true,
            _ => {}
        }
    }
}

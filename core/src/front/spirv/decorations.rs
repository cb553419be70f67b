//! Names and decorations, which come before what they describe.

use spirv::Decoration;

use super::words::Words;
use crate::error::{Result, malformed};
use crate::interface::Interpolation;
use crate::ir::{Cache, Location};
use crate::storage::{Arena, BitSet, Full, List};

/// The end of a list.
const NONE: u32 = u32::MAX;

/// What is known about an id or a member.
#[derive(Clone, Copy, Default)]
pub struct Qualifiers {
    /// The word at which the name starts.
    pub name: Option<u32>,
    pub built_in: Option<u32>,
    pub location: Option<u32>,
    pub component: Option<u32>,
    pub binding: Option<u32>,
    pub set: u32,
    pub blend_index: u32,
    pub offset: Option<u32>,
    /// An array's or a matrix's.
    pub stride: Option<u32>,
    pub specialization: Option<u32>,
    pub interpolation: Option<Interpolation>,
    pub sampling: Option<Location>,
    pub cache: Option<Cache>,
    pub row_major: bool,
    pub patch: bool,
    pub buffer_block: bool,
    pub bindless: bool,
}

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
        self.notes(id).filter(|note| note.member.is_none()).for_each(|note| qualifiers.add(note));
        qualifiers
    }

    /// Adds what is known of a struct's members to `members`.
    pub fn of_members(&self, id: u32, members: &mut [super::types::Member]) -> Result<()> {
        for note in self.notes(id) {
            let Some(index) = note.member else { continue };
            match members.get_mut(usize::from(index)) {
                Some(member) => member.qualifiers.add(note),
                // Tools that strip unused members leave their names behind.
                None if note.decoration.is_none() => {}
                None => return Err(malformed!("a decorated member does not exist")),
            }
        }
        Ok(())
    }
}

impl Qualifiers {
    fn add(&mut self, &Note { decoration, value, .. }: &Note) {
        let Some(decoration) = decoration else {
            self.name = Some(value);
            return;
        };
        match decoration {
            Decoration::BuiltIn => self.built_in = Some(value),
            Decoration::Location => self.location = Some(value),
            Decoration::Component => self.component = Some(value),
            Decoration::Binding => self.binding = Some(value),
            Decoration::DescriptorSet => self.set = value,
            Decoration::Index => self.blend_index = value,
            Decoration::Offset => self.offset = Some(value),
            Decoration::ArrayStride | Decoration::MatrixStride => self.stride = Some(value),
            Decoration::SpecId => self.specialization = Some(value),
            Decoration::Flat => self.interpolation = Some(Interpolation::Flat),
            Decoration::NoPerspective => {
                self.interpolation = self.interpolation.or(Some(Interpolation::Linear))
            }
            Decoration::Centroid => self.sampling = self.sampling.or(Some(Location::Centroid)),
            Decoration::Sample => self.sampling = Some(Location::Sample),
            Decoration::Coherent => self.cache = self.cache.or(Some(Cache::Coherent)),
            Decoration::Volatile => self.cache = Some(Cache::Volatile),
            Decoration::RowMajor => self.row_major = true,
            Decoration::Patch => self.patch = true,
            Decoration::BufferBlock => self.buffer_block = true,
            Decoration::BindlessSamplerNV | Decoration::BindlessImageNV => self.bindless = true,
            _ => {}
        }
    }
}

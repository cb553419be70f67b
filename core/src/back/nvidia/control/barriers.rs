//! Maxwell's six barriers: counters that an instruction raises until it has read or written its registers.

use super::resources::RESOURCES;
use crate::storage::{Arena, Full, List};

/// A bit for each barrier that may still be guarding a register.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
#[repr(align(2))]
pub struct Guards {
    pub writes: u8,
    pub reads: u8,
}

impl Guards {
    #[inline]
    pub const fn all(self) -> u8 {
        self.writes | self.reads
    }

    #[inline]
    const fn without(self, other: Self) -> Self {
        Self { writes: self.writes & !other.writes, reads: self.reads & !other.reads }
    }
}

/// Names what was pending at one or more lines.
#[derive(Clone, Copy)]
pub struct Saved(u32);

impl Saved {
    pub const NOTHING: Self = Self(u32::MAX);
}

#[derive(Clone, Copy)]
struct Entry {
    resource: u16,
    guards: Guards,
    rest: Saved,
}

pub struct Pending<'f> {
    pub guards: [Guards; RESOURCES],
    /// The resources that have any.
    guarded: heapless::Vec<u16, RESOURCES>,
    /// A bit for each barrier that guards any.
    pub busy: u8,
    saved: List<'f, Entry>,
}

impl<'f> Pending<'f> {
    #[inline]
    pub fn new(arena: Arena<'f>) -> Self {
        let (guards, guarded) = ([Guards::default(); RESOURCES], heapless::Vec::new());
        Self { guards, guarded, busy: 0, saved: List::new(arena) }
    }

    /// Adds guards, of which there must be some.
    #[inline]
    pub fn guard(&mut self, resource: usize, Guards { writes, reads }: Guards) {
        let own = &mut self.guards[resource];
        if own.all() == 0 {
            self.guarded.push(resource as u16).ok();
        }
        *own = Guards { writes: own.writes | writes, reads: own.reads | reads };
        self.busy |= writes | reads;
    }

    pub fn release(&mut self, barriers: u8) {
        let mut kept = 0;
        for index in 0..self.guarded.len() {
            let resource = self.guarded[index];
            let own = &mut self.guards[usize::from(resource)];
            *own = own.without(Guards { writes: barriers, reads: barriers });
            self.guarded[kept] = resource;
            kept += usize::from(own.all() != 0);
        }
        self.guarded.truncate(kept);
        self.busy &= !barriers;
    }

    pub fn with_writes(&self) -> u8 {
        self.guarded.iter().fold(0, |mask, &it| mask | self.guards[usize::from(it)].writes)
    }

    /// Adds what is pending now to what was saved.
    pub fn save(&mut self, into: &mut Saved) -> Result<(), Full> {
        for &resource in &self.guarded {
            let rest = core::mem::replace(into, Saved(self.saved.len() as u32));
            self.saved.push(Entry {
                resource,
                guards: self.guards[usize::from(resource)],
                rest,
            })?;
        }
        Ok(())
    }

    /// Adds what may be pending along other paths.
    pub fn join(&mut self, mut other: Saved) {
        while let Some(&Entry { resource, guards, rest }) = self.saved.get(other.0 as usize) {
            self.guard(resource.into(), guards);
            other = rest;
        }
    }

    /// The barriers that guard something which `other` does not know of.
    pub fn beyond(&self, mut other: Saved) -> u8 {
        let mut unknown = self.guards;
        while let Some(&Entry { resource, guards, rest }) = self.saved.get(other.0 as usize) {
            unknown[usize::from(resource)] = unknown[usize::from(resource)].without(guards);
            other = rest;
        }
        self.guarded.iter().fold(0, |mask, &it| mask | unknown[usize::from(it)].all())
    }
}

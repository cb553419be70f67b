//! Values that are made where they are first needed, and shared by the uses that follow soon.

use super::Selector;
use crate::back::nvidia::machine::{Operand, Virtual};
use crate::chip::nvidia::RangeReduction;
use crate::ir::Value;

/// A cheap value is made again rather than kept alive across more instructions than this.
const DISTANCE: u32 = 64;
const CAPACITY: usize = 24;

/// What a register was filled with.
#[derive(Clone, Copy)]
pub enum Made {
    Moved(Operand),
    /// An immediate that has no one operand, since it may be listed many times.
    Listed(u32),
    Value(Value),
    Pair(Value),
    SampleOffset(Value, Value),
    W(Operand),
    Reduced(Value, RangeReduction),
    Address {
        handle: Value,
        index: Operand,
    },
    Vertex {
        vertex: Value,
        output: bool,
    },
    Handle(Value, Value),
}

/// A [`Made`] as numbers, of which the first tells most apart.
type Key = (u32, u32, u32);

impl Made {
    #[inline(always)]
    fn key(self) -> Key {
        let number = |value: Value| value.index() as u32;
        match self {
            Self::Moved(source) => (source.key(), 0, 0),
            Self::Listed(bits) => (bits, 0, 1),
            Self::Value(value) => (number(value), 0, 2),
            Self::Pair(value) => (number(value), 0, 3),
            Self::SampleOffset(x, y) => (number(x), number(y), 4),
            Self::W(offset) => (offset.key(), 0, 5),
            Self::Reduced(value, reduction) => (number(value), reduction as u32, 6),
            Self::Address { handle, index } => (index.key(), number(handle), 7),
            Self::Vertex { vertex, output } => (number(vertex), output.into(), 8),
            Self::Handle(texture, sampler) => (number(texture), number(sampler), 9),
        }
    }
}

#[derive(Clone, Copy)]
struct Entry {
    key: Key,
    place: Operand,
    /// The count of instructions when it was last used.
    used: u32,
}

#[derive(Default)]
pub struct Recent {
    /// Oldest first.
    entries: heapless::Vec<Entry, CAPACITY>,
}

impl Recent {
    /// Forgets the registers from `first` on, where control may arrive without having made them.
    pub fn forget_from(&mut self, first: Virtual) {
        self.entries.retain(|entry| entry.place.first().is_none_or(|register| register < first));
    }

    /// Removes the entry that has the same key, and gives its place if that is still fresh.
    fn take(&mut self, wanted: &Entry) -> Operand {
        let known = self.entries.iter().rposition(|entry| entry.key == wanted.key);
        match known.map(|index| self.entries.remove(index)) {
            Some(entry) if wanted.used - entry.used <= DISTANCE => entry.place,
            _ => Operand::NONE,
        }
    }

    fn add(&mut self, entry: &Entry) {
        if self.entries.is_full() {
            self.entries.remove(0);
        }
        self.entries.push(*entry).ok();
    }
}

impl Selector<'_, '_, '_> {
    #[inline(always)]
    pub(super) fn remember(
        &mut self,
        made: Made,
        make: impl FnOnce(&mut Self) -> Operand,
    ) -> Operand {
        let used = self.out.insts.len() as u32;
        let mut entry = Entry { key: made.key(), place: Operand::NONE, used };
        entry.place = self.recent.take(&entry);
        if entry.place == Operand::NONE {
            entry.place = make(self);
        }
        self.recent.add(&entry);
        entry.place
    }
}

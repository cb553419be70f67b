//! How TeraScale chips number the vectors that pass between stages.

use super::{Attribute, Stage};

pub const FIRST_POSITION: u16 = 60;
pub const DEPTH_EXPORT: u16 = 61;

/// Where a program leaves its outputs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outlet {
    /// It exports vertices for the rasteriser.
    Rasterizer,
    /// The ring before a geometry program.
    Ring,
    Lds,
    /// It is a geometry, fragment or compute program, and so has a way of its own.
    Other,
}

impl Outlet {
    /// `tessellates` is whether the chip can.
    pub fn of(
        stage: Stage,
        tessellates: bool,
        feeds_geometry: bool,
        feeds_tessellation: bool,
    ) -> Self {
        match stage {
            Stage::Vertex if tessellates && feeds_tessellation => Self::Lds,
            Stage::TessControl if tessellates => Self::Lds,
            Stage::Vertex | Stage::TessEvaluation if feeds_geometry => Self::Ring,
            Stage::Vertex | Stage::TessEvaluation => Self::Rasterizer,
            _ => Self::Other,
        }
    }
}

/// A vector that passes from the last vertex stage to the fragment program. They are in the order of
/// parameters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Varying(u8);

impl Varying {
    pub const COUNT: usize = 38;
    pub const POINT_COORD: Self = Self(Self::COUNT as u8 - 1);

    /// The vector that holds an attribute, and its component there.
    pub fn of(attribute: Attribute) -> Option<(Self, usize)> {
        const LOCATIONS: usize = Attribute::LOCATIONS as usize;
        let after = |first: Attribute| attribute.index() - first.index();
        let (vector, component) = match attribute {
            _ if attribute < Attribute::POSITION => (attribute.index() / 4, attribute.index() % 4),
            Attribute::PRIMITIVE_ID | Attribute::LAYER | Attribute::VIEWPORT => {
                (LOCATIONS + after(Attribute::PRIMITIVE_ID), 0)
            }
            _ if (Attribute::DISTANCE..Attribute::EDGE_FLAG).contains(&attribute) => {
                (LOCATIONS + 3 + after(Attribute::DISTANCE) / 4, attribute.index() % 4)
            }
            _ => return None,
        };
        Some((Self(vector as u8), component))
    }

    pub fn index(self) -> usize {
        self.0.into()
    }

    /// Its first attribute, and how many it has.
    pub fn attributes(self) -> (usize, usize) {
        match self.index().checked_sub(Attribute::LOCATIONS as usize) {
            None => (4 * self.index(), 4),
            Some(single @ ..3) => (Attribute::PRIMITIVE_ID.index() + single, 1),
            Some(later) => (Attribute::DISTANCE.index() + 4 * (later - 3), 4),
        }
    }
}

/// The varyings that a program uses, which are numbered from 0 without gaps.
#[derive(Clone, Copy, Debug, Default)]
pub struct Varyings(u64);

impl Varyings {
    pub fn insert(&mut self, varying: Varying) {
        self.0 |= 1 << varying.0;
    }

    /// Returns whether it was there.
    pub fn remove(&mut self, varying: Varying) -> bool {
        let before = self.0;
        self.0 &= !(1 << varying.0);
        self.0 != before
    }

    pub fn count(self) -> u8 {
        self.0.count_ones() as u8
    }

    pub fn number(self, varying: Varying) -> u8 {
        Self(self.0 & ((1 << varying.0) - 1)).count()
    }

    pub fn iter(self) -> impl Iterator<Item = Varying> {
        set_bits(self.0).map(Varying)
    }
}

pub fn set_bits(mut bits: u64) -> impl Iterator<Item = u8> {
    core::iter::from_fn(move || {
        let lowest = (bits != 0).then(|| bits.trailing_zeros() as u8)?;
        bits &= bits - 1;
        Some(lowest)
    })
}

/// The vectors before location 0 in a vertex of a ring: position, miscellany and two of distances.
const RING_BUILT_INS: usize = 4;

/// An attribute's word in a vertex of the ring before a geometry program.
pub fn ring_word(attribute: Attribute) -> Option<usize> {
    match attribute.index().checked_sub(Attribute::POSITION.index()) {
        None => Some(4 * RING_BUILT_INS + attribute.index()),
        Some(word) => (word < 4 * RING_BUILT_INS).then_some(word),
    }
}

/// The index of the first attribute of a ring's vector.
pub fn ring_attribute(vector: u8) -> usize {
    match usize::from(vector).checked_sub(RING_BUILT_INS) {
        None => Attribute::POSITION.index() + 4 * usize::from(vector),
        Some(location) => 4 * location,
    }
}

//! What the stages of a pipeline know of each other.

use super::{Attribute, Domain};
#[cfg(any(feature = "spirv", feature = "dxbc"))]
use super::{Spacing, Winding};
use crate::chip::Packing;

/// An input or an output that is no built-in, or one member of a block of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Port<'s> {
    /// Its block's own name, or empty.
    pub block: &'s str,
    pub name: &'s str,
    /// A hash of its type, without the array of vertices.
    pub shape: u32,
    /// The variable that it belongs to. The members of a block are neighbours.
    pub owner: u32,
    /// How many locations it takes in each of the `elements` of an array of blocks.
    pub locations: u32,
    pub elements: u32,
    /// Whether each vector or column of the variable takes two locations.
    pub has_long_vectors: bool,
    pub per_patch: bool,
    pub is_used: bool,
    /// Whether the compatibility profile declares it.
    pub is_inherited: bool,
    /// Whether the source gives it a location.
    pub is_located: bool,
    pub seat: Option<Seat>,
}

/// Where a [`Port`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Seat {
    pub location: u32,
    pub component: u32,
    /// The locations between the elements of an array of blocks.
    pub stride: u32,
}

/// What a stage tells the next.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Linkage<'s> {
    /// In the order of their [keys](Port::key), or `None` if the input does not name them all.
    pub outputs: Option<&'s [Port<'s>]>,
    /// Where its cull distances start among all distances, if it writes any.
    pub first_cull_distance: Option<u32>,
    /// What it or an earlier stage chose for the storage blocks that name no layout.
    pub storage_packing: Option<Packing>,
    #[cfg(any(feature = "spirv", feature = "dxbc"))]
    pub tessellator: Tessellator,
}

/// What a stage knows of the tessellator's settings, in a language where a control shader can declare them.
#[cfg(any(feature = "spirv", feature = "dxbc"))]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Tessellator {
    /// The stage's modes say all that there is to know.
    #[default]
    InModes,
    /// A control shader's, for the evaluation shader.
    Offered {
        domain: Option<Domain>,
        spacing: Option<Spacing>,
        winding: Option<Winding>,
        point_mode: bool,
    },
    /// An evaluation shader leaves some to a control shader that it was not compiled with.
    Unknown,
}

/// What becomes of one word between two linked stages.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Route {
    /// Where the earlier stage writes it, unless nothing needs it.
    pub place: Option<Attribute>,
    /// What the later stage uses in its stead.
    pub constant: Option<u32>,
}

/// How one stage is fitted to its neighbours, as [`link`](crate::link()) has worked out.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Link<'s> {
    /// A route for each attribute, or none at all.
    pub(crate) before: &'s [Route],
    pub(crate) after: &'s [Route],
    /// For a tessellation control shader, that of the evaluation shader.
    pub(crate) domain: Option<Domain>,
}

impl Link<'_> {
    /// That of a stage which is not linked.
    pub const NONE: Self = Self { before: &[], after: &[], domain: None };
}

#[cfg(feature = "high-level")]
impl<'s> Port<'s> {
    /// What stages match it by.
    pub fn key(&self) -> (&'s str, &'s str) {
        (self.block, self.name)
    }

    /// A bit for each location that it takes.
    pub fn mask(&self) -> u64 {
        let Some(Seat { location, stride, .. }) = self.seat else { return 0 };
        (0..self.elements.min(u64::BITS)).fold(0, |mask, element| {
            mask | run_mask(location.saturating_add(element.saturating_mul(stride)), self.locations)
        })
    }
}

/// A bit for each of `count` numbers from `first` on, as far as they fit.
#[cfg(feature = "high-level")]
pub fn run_mask(first: u32, count: u32) -> u64 {
    (!u64::MAX.unbounded_shl(count)).unbounded_shl(first)
}

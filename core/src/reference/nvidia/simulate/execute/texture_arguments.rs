//! Which register holds which argument of a texture instruction.

use heapless::Vec;

use crate::isa::nvidia::{Binding, Component, GatherOffsets, Lod, Op, TexDim, Texture};
use crate::target::Isa;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    Sample,
    SampleWithGradients,
    Fetch,
    Gather(Component),
    QueryLod,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Argument {
    Handle,
    /// In the low half. With gradients the offsets are above it.
    Layer,
    Coordinate(usize),
    Sample,
    /// The level or the bias.
    Lod,
    /// The first or second word of offsets.
    Offsets(usize),
    Reference,
    Gradient {
        axis: usize,
        by: usize,
    },
}

/// What the texture instructions have in common, whichever form they take.
#[derive(Clone, Copy, Debug)]
pub struct Request {
    pub action: Action,
    pub texture: Texture,
    pub lod: Lod,
    pub offsets: GatherOffsets,
    pub compare: bool,
    pub multisample: bool,
    pub ndv: bool,
    /// `TEXS` and its like, with two pairs of sources and two of results.
    pub short: bool,
}

/// More than the two vectors can hold, so that an impossible request can be told.
pub type Arguments = Vec<Argument, 16>;

impl Request {
    pub fn new(op: Op) -> Option<Self> {
        let plain = |action, texture, offset: bool| Self {
            action,
            texture,
            lod: Lod::Auto,
            offsets: if offset { GatherOffsets::One } else { GatherOffsets::None },
            compare: false,
            multisample: false,
            ndv: false,
            short: matches!(op, Op::Texs { .. } | Op::Tlds { .. } | Op::Tld4s { .. }),
        };
        Some(match op {
            Op::Tex { texture, lod, offset, compare, ndv } => {
                Self { lod, compare, ndv, ..plain(Action::Sample, texture, offset) }
            }
            Op::Texs { texture, lod, compare } => {
                Self { lod, compare, ..plain(Action::Sample, texture, false) }
            }
            Op::Tld { texture, lod, offset, multisample, clamp: false }
            | Op::Tlds { texture, lod, offset, multisample } => {
                Self { lod, multisample, ..plain(Action::Fetch, texture, offset) }
            }
            Op::Tld4 { texture, component, offsets, compare, .. } => {
                Self { offsets, compare, ..plain(Action::Gather(component), texture, false) }
            }
            Op::Tld4s { texture, component, offset, compare } => {
                Self { compare, ..plain(Action::Gather(component), texture, offset) }
            }
            Op::Txd { texture, offset } => plain(Action::SampleWithGradients, texture, offset),
            Op::Tmml { texture, ndv } => Self { ndv, ..plain(Action::QueryLod, texture, false) },
            _ => return None,
        })
    }

    pub fn axes(&self) -> usize {
        match self.texture.dim {
            TexDim::D1 | TexDim::Array1D => 1,
            TexDim::D2 | TexDim::Array2D => 2,
            TexDim::D3 | TexDim::Cube | TexDim::ArrayCube => 3,
        }
    }

    pub fn is_array(&self) -> bool {
        matches!(self.texture.dim, TexDim::Array1D | TexDim::Array2D | TexDim::ArrayCube)
    }

    fn coordinates(&self) -> impl Iterator<Item = Argument> + use<> {
        (0..self.axes()).map(Argument::Coordinate)
    }

    /// What follows the coordinates and the handle.
    fn options(&self) -> impl Iterator<Item = Argument> + use<> {
        let options = [
            (Argument::Sample, self.multisample),
            (Argument::Lod, !matches!(self.lod, Lod::Auto | Lod::Zero)),
            (Argument::Offsets(0), self.offsets != GatherOffsets::None),
            (Argument::Offsets(1), self.offsets == GatherOffsets::Four),
            (Argument::Reference, self.compare),
        ];
        options.into_iter().filter_map(|(argument, present)| present.then_some(argument))
    }

    fn gradients(&self) -> impl Iterator<Item = Argument> + use<> {
        (0..self.axes()).flat_map(|axis| [0, 1].map(|by| Argument::Gradient { axis, by }))
    }

    /// The arguments in each of the instruction's two sources.
    pub fn arguments(&self, _isa: Isa) -> [Arguments; 2] {
        let handle =
            (self.texture.binding == Binding::Bindless).then_some(Argument::Handle).into_iter();
        let has_gradients = self.action == Action::SampleWithGradients;
        let has_layer = self.is_array() || has_gradients && self.offsets != GatherOffsets::None;
        let layer = has_layer.then_some(Argument::Layer).into_iter();
        if has_gradients {
            return [
                handle.chain(self.coordinates()).chain(layer).collect(),
                self.gradients().collect(),
            ];
        }
        let position = layer.chain(self.coordinates());
        if !self.short {
            return [position.collect(), handle.chain(self.options()).collect()];
        }
        let all: Arguments = position.chain(self.options()).collect();
        let first =
            if self.action == Action::Fetch && has_layer { 1 } else { all.len().div_ceil(2) };
        split(&all, first)
    }
}

fn split(all: &[Argument], first: usize) -> [Arguments; 2] {
    let (first, second) = all.split_at(first.min(all.len()));
    [first, second].map(|part| part.iter().copied().collect())
}

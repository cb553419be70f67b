//! Which register holds which argument of a texture instruction.

use core::option::IntoIter;

use heapless::Vec;

use crate::chip::Isa;
use crate::chip::nvidia::{Binding, Component, GatherOffsets, Lod, Op, TexDim, Texture};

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
    /// In the low half. Above it are Fermi's units, or later chips' offsets with gradients.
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
    pub fn arguments(&self, isa: Isa) -> [Arguments; 2] {
        match isa {
            Isa::Sm20 => self.fermi_arguments(),
            Isa::Sm30 | Isa::Sm35 => self.kepler_arguments(),
            _ => self.maxwell_arguments(),
        }
    }

    fn has_gradients(&self) -> bool {
        self.action == Action::SampleWithGradients
    }

    fn handle(&self) -> IntoIter<Argument> {
        (self.texture.binding == Binding::Bindless).then_some(Argument::Handle).into_iter()
    }

    /// From Kepler on, the offsets that come with gradients share the layer's word.
    fn layer(&self) -> IntoIter<Argument> {
        let has_offsets = self.has_gradients() && self.offsets != GatherOffsets::None;
        (self.is_array() || has_offsets).then_some(Argument::Layer).into_iter()
    }

    fn fermi_arguments(&self) -> [Arguments; 2] {
        let is_indexed = matches!(self.texture.binding, Binding::Units { indexed: true, .. });
        let layer = (self.is_array() || is_indexed).then_some(Argument::Layer);
        let position = layer.into_iter().chain(self.coordinates());
        if self.has_gradients() {
            return [position.chain(self.options()).collect(), self.gradients().collect()];
        }
        [position.collect(), self.options().collect()]
    }

    fn kepler_arguments(&self) -> [Arguments; 2] {
        let position = self.handle().chain(self.layer()).chain(self.coordinates());
        let all: Arguments = match self.has_gradients() {
            true => position.chain(self.gradients()).collect(),
            false => position.chain(self.options()).collect(),
        };
        split(&all, 4)
    }

    fn maxwell_arguments(&self) -> [Arguments; 2] {
        let (handle, layer) = (self.handle(), self.layer());
        if self.has_gradients() {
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
            if self.action == Action::Fetch && self.is_array() { 1 } else { all.len().div_ceil(2) };
        split(&all, first)
    }
}

fn split(all: &[Argument], first: usize) -> [Arguments; 2] {
    let (first, second) = all.split_at(first.min(all.len()));
    [first, second].map(|part| part.iter().copied().collect())
}

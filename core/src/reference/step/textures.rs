//! What a host is asked about textures and images.

use crate::interface::{Dimension, Shape};
use crate::reference::view::Space;
use crate::reference::world::{Extent, Filtering, Form, Lod};

const MAX_TEXEL_BYTES: u32 = 16;

/// The shape and size of a texture or an image.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TextureInfo {
    /// Its kind.
    pub dimension: Dimension,
    /// The width, height and depth of level 0. Those that it lacks are ignored.
    pub size: [u32; 3],
    /// If it is an array, how many layers or cubes it has.
    pub layers: Option<u32>,
    /// How many levels it has.
    pub levels: u32,
    /// If it is multisampled, the samples in each pixel.
    pub samples: Option<u32>,
    /// The size of a stored texel, to 16. Only [raw](Texel::raw) accesses depend on it.
    pub texel_bytes: u32,
}

impl TextureInfo {
    /// One with a single level, and texels of 4 bytes.
    pub const fn new(dimension: Dimension, size: [u32; 3]) -> Self {
        Self { dimension, size, layers: None, levels: 1, samples: None, texel_bytes: 4 }
    }

    pub(super) fn form(self) -> Form {
        let Self { dimension, size, layers, levels, samples, texel_bytes } = self;
        let shape = Shape { dimension, arrayed: layers.is_some(), multisampled: samples.is_some() };
        let (layers, samples) = (layers.unwrap_or(1), samples.unwrap_or(1));
        let texel_bytes = texel_bytes.clamp(1, MAX_TEXEL_BYTES) as usize;
        Form::new(shape, Extent { size, layers, levels, samples }, texel_bytes)
    }
}

/// One lane's access to a texel, which lies inside its texture.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Texel {
    /// The space of the instruction.
    pub space: Space,
    /// The texture or image in that space.
    pub slot: u32,
    /// The lane.
    pub lane: usize,
    /// Its x, y and z.
    pub coordinates: [u32; 3],
    /// In a cube this is six times the layer, plus the face.
    pub layer: u32,
    /// The level.
    pub level: u32,
    /// The sample.
    pub sample: u32,
    /// Whether the four words are the stored bits, from the first word's lowest. Otherwise they
    /// are red, green, blue and alpha: floats, or integers for an integer format.
    pub raw: bool,
}

/// One lane's use of a sampler. The operands are unpacked, so they are the same on every chip.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Sample {
    /// The slot in [`Space::Texture`].
    pub texture: u32,
    /// The bits of NVIDIA's handle from 20 up, Fermi's sampler unit, or TeraScale's sampler.
    pub sampler: u32,
    /// The lane.
    pub lane: usize,
    /// What the four words of the answer are.
    pub filtering: Filtering,
    /// From 0 to 1, in texels for a rectangle texture, or a direction for a cube.
    pub coordinates: [f32; 3],
    /// The layer of an array, not yet clamped.
    pub layer: u32,
    /// Where the level of detail comes from.
    pub lod: Lod,
    /// What is added to that.
    pub bias: f32,
    /// In texels.
    pub offset: [i32; 3],
    /// The reference of a depth comparison.
    pub reference: Option<f32>,
}

//! Texture and image operations, and the order of their operands.

use super::{Args, AtomicOp, Value};
use crate::interface::{Dimension, Shape};
use crate::names::named_enum;

named_enum! {
    /// How a sample chooses its mip level.
    Lod {
        /// From the quad's derivatives, in fragment shaders only.
        Implicit = "implicit",
        Bias = "bias",
        Explicit = "explicit",
        Gradient = "gradient",
    }
}

named_enum! {
    Offsets {
        None = "none",
        /// Signed texels: -8..7, or -32..31 for a gather. Only that many low bits count.
        One = "offset",
        /// An x and y for each of a gather's texels.
        Four = "offsets",
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TextureOp {
    /// Gives four components, or with a comparison only the first.
    Sample(Lod),
    /// One component of the four texels that would be filtered, at level 0.
    Gather(Gathered),
    /// Takes integer coordinates, and a level or a sample. A buffer and a rectangle take level 0.
    Fetch,
    /// Takes a level. Gives the size in each dimension, then any layer count; a cube has two dimensions.
    Size,
    /// Gives the count of mip levels.
    Levels,
    /// Gives the count of samples.
    Samples,
    /// Takes no layer. Gives the level that would be used, then the unclamped one, both in steps of 1/256.
    QueryLod,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Texture {
    pub op: TextureOp,
    pub shape: Shape,
    /// Whether texels are compared with a depth reference.
    pub compare: bool,
    pub offsets: Offsets,
}

/// What a gather reads. It has one byte, so that an [`Op`](super::Op) fits a register.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Gathered(u8);

impl Gathered {
    const FLOATS: u8 = 0x80;

    pub const fn component(self) -> u8 {
        self.0 & !Self::FLOATS
    }
}

/// A texture operation's operands, in their order. Those that it does not take are empty.
#[derive(Clone, Copy, Debug)]
pub struct TextureArgs<'a> {
    pub texture: Value,
    /// The texture's handle again, unless a separate sampler is used.
    pub sampler: Value,
    pub coordinates: &'a [Value],
    /// An unsigned integer, of which a sample or a gather uses the low 16 bits.
    pub layer: Option<Value>,
    /// The bias, the level or the sample.
    pub level: Option<Value>,
    pub reference: Option<Value>,
    /// The derivative of each coordinate in x, then of each in y.
    pub gradients: &'a [Value],
    pub offsets: &'a [Value],
}

impl TextureArgs<'_> {
    pub fn to_list(self) -> Args {
        let handles = [self.texture, self.sampler];
        let singles = [self.layer, self.level, self.reference];
        let all = handles.iter().chain(self.coordinates).chain(singles.iter().flatten());
        let all = all.chain(self.gradients).chain(self.offsets);
        all.copied().take(Args::new().capacity()).collect()
    }
}

impl TextureOp {
    /// A component that does not exist stays one that does not.
    pub const fn gather(component: u32) -> Self {
        Self::Gather(Gathered(if component < Gathered::FLOATS as u32 {
            component as u8
        } else {
            !Gathered::FLOATS
        }))
    }

    pub const fn reads_texels(self) -> bool {
        matches!(self, Self::Sample(_) | Self::Gather(_) | Self::Fetch)
    }
}

impl Texture {
    /// Whether it is a gather whose texels are known to be floats. Some chips find other footprints for integers.
    pub const fn gathers_floats(self) -> bool {
        matches!(self.op, TextureOp::Gather(it) if it.0 & Gathered::FLOATS != 0)
    }

    /// Says that, if it is a gather. Its component must have been chosen.
    pub const fn with_floats(mut self, floats: bool) -> Self {
        if let TextureOp::Gather(it) = &mut self.op {
            it.0 = it.component() | if floats { Gathered::FLOATS } else { 0 };
        }
        self
    }

    pub const fn needs_derivatives(self) -> bool {
        matches!(self.op, TextureOp::Sample(Lod::Implicit | Lod::Bias) | TextureOp::QueryLod)
    }

    /// How many components the result has.
    pub const fn components(self) -> usize {
        match self.op {
            TextureOp::Sample(_) if self.compare => 1,
            TextureOp::Sample(_) | TextureOp::Gather(_) | TextureOp::Fetch => 4,
            TextureOp::Size => self.shape.sizes(),
            TextureOp::Levels | TextureOp::Samples => 1,
            TextureOp::QueryLod => 2,
        }
    }

    /// The lengths of the parts of [`TextureArgs`] after the two handles.
    fn layout(self) -> [usize; 6] {
        use TextureOp::{Fetch, QueryLod, Sample, Size};
        let axes = self.shape.dimension.coordinates();
        let reads_texels = self.op.reads_texels();
        [
            if reads_texels || self.op == QueryLod { axes } else { 0 },
            usize::from(reads_texels && self.shape.arrayed),
            usize::from(matches!(self.op, Sample(Lod::Bias | Lod::Explicit) | Fetch | Size)),
            usize::from(self.compare),
            if self.op == Sample(Lod::Gradient) { 2 * axes } else { 0 },
            match self.offsets {
                Offsets::None => 0,
                Offsets::One => axes,
                Offsets::Four => 8,
            },
        ]
    }

    /// Names the operands, unless their number is wrong.
    pub fn split(self, args: &[Value]) -> Option<TextureArgs<'_>> {
        let (&[texture, sampler], mut rest) = args.split_first_chunk()?;
        let layout = self.layout();
        if layout.iter().sum::<usize>() != rest.len() {
            return None;
        }
        let [coordinates, layer, level, reference, gradients, offsets] =
            layout.map(|len| rest.split_off(..len).unwrap_or_default());
        let [layer, level, reference] = [layer, level, reference].map(|part| part.first().copied());
        Some(TextureArgs {
            texture,
            sampler,
            coordinates,
            layer,
            level,
            reference,
            gradients,
            offsets,
        })
    }
}

/// An access takes the handle, [`ImageOp::coordinates`] integers, and then its data.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ImageOp {
    /// Gives four components, converted from the image's format.
    Load,
    /// Gives the texel's bytes as they are stored, then zeros. It is for chips that do not convert.
    LoadPacked,
    /// The data are four components.
    Store,
    /// The data are the operand and any comparand. Gives the old word.
    Atomic(AtomicOp),
    /// Takes only the handle, and gives what [`TextureOp::Size`] does.
    Size,
    /// Takes only the handle, and gives a word.
    Samples,
}

impl ImageOp {
    /// Counts the position, any layer and any sample. A cube's third coordinate is 6 * layer + face.
    pub const fn coordinates(shape: Shape) -> usize {
        let layer = shape.arrayed && !matches!(shape.dimension, Dimension::Cube);
        shape.dimension.coordinates() + layer as usize + shape.multisampled as usize
    }
}

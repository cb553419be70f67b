//! The shapes of textures and images, and the formats of their texels.

use crate::names::named_enum;

named_enum! {
    /// The kind of a texture or an image.
    #[non_exhaustive]
    Dimension {
        /// A row.
        D1 = "1d",
        /// A plane.
        D2 = "2d",
        /// A volume.
        D3 = "3d",
        /// Six faces, addressed by a direction.
        Cube = "cube",
        /// Two dimensions, addressed in texels.
        Rect = "rect",
        /// A row in a buffer, which has no sampler.
        Buffer = "buffer",
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Shape {
    pub dimension: Dimension,
    pub arrayed: bool,
    pub multisampled: bool,
}

impl Shape {
    /// How many numbers a size has: one for each axis, two for a cube, and then any layer count.
    #[cfg(feature = "compiler")]
    pub const fn sizes(self) -> usize {
        let is_cube = matches!(self.dimension, Dimension::Cube);
        self.dimension.coordinates() - is_cube as usize + self.arrayed as usize
    }
}

impl Dimension {
    /// How many coordinates a sample takes, without the layer.
    #[cfg(feature = "compiler")]
    pub const fn coordinates(self) -> usize {
        match self {
            Self::D1 | Self::Buffer => 1,
            Self::D2 | Self::Rect => 2,
            Self::D3 | Self::Cube => 3,
        }
    }
}

named_enum! {
    /// Named as GLSL's layout qualifiers are.
    ImageFormat {
        Rgba32f = "rgba32f",
        Rgba16f = "rgba16f",
        Rg32f = "rg32f",
        Rg16f = "rg16f",
        R11fG11fB10f = "r11f_g11f_b10f",
        R32f = "r32f",
        R16f = "r16f",
        Rgba32ui = "rgba32ui",
        Rgba16ui = "rgba16ui",
        Rgb10A2ui = "rgb10_a2ui",
        Rgba8ui = "rgba8ui",
        Rg32ui = "rg32ui",
        Rg16ui = "rg16ui",
        Rg8ui = "rg8ui",
        R32ui = "r32ui",
        R16ui = "r16ui",
        R8ui = "r8ui",
        Rgba32i = "rgba32i",
        Rgba16i = "rgba16i",
        Rgba8i = "rgba8i",
        Rg32i = "rg32i",
        Rg16i = "rg16i",
        Rg8i = "rg8i",
        R32i = "r32i",
        R16i = "r16i",
        R8i = "r8i",
        Rgba16 = "rgba16",
        Rgb10A2 = "rgb10_a2",
        Rgba8 = "rgba8",
        Rg16 = "rg16",
        Rg8 = "rg8",
        R16 = "r16",
        R8 = "r8",
        Rgba16Snorm = "rgba16_snorm",
        Rgba8Snorm = "rgba8_snorm",
        Rg16Snorm = "rg16_snorm",
        Rg8Snorm = "rg8_snorm",
        R16Snorm = "r16_snorm",
        R8Snorm = "r8_snorm",
        Bgra8 = "bgra8",
    }
}

/// What the bits of a format's channels mean.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg(any(feature = "any-nvidia", feature = "glsl"))]
pub enum Channel {
    Float,
    Unorm,
    Snorm,
    Unsigned,
    Signed,
}

impl ImageFormat {
    #[cfg(any(feature = "any-nvidia", feature = "glsl"))]
    pub const fn channel(self) -> Channel {
        use ImageFormat::*;
        match self {
            Rgba32f | Rgba16f | Rg32f | Rg16f | R11fG11fB10f | R32f | R16f => Channel::Float,
            Rgba32ui | Rgba16ui | Rgb10A2ui | Rgba8ui | Rg32ui | Rg16ui | Rg8ui | R32ui | R16ui
            | R8ui => Channel::Unsigned,
            Rgba32i | Rgba16i | Rgba8i | Rg32i | Rg16i | Rg8i | R32i | R16i | R8i => {
                Channel::Signed
            }
            Rgba16 | Rgb10A2 | Rgba8 | Rg16 | Rg8 | R16 | R8 | Bgra8 => Channel::Unorm,
            Rgba16Snorm | Rgba8Snorm | Rg16Snorm | Rg8Snorm | R16Snorm | R8Snorm => Channel::Snorm,
        }
    }

    /// The width of each stored channel, from the lowest bits up.
    #[cfg(feature = "any-nvidia")]
    pub const fn widths(self) -> &'static [u32] {
        use ImageFormat::*;
        match self {
            Rgba32f | Rgba32ui | Rgba32i => &[32; 4],
            Rgba16f | Rgba16ui | Rgba16i | Rgba16 | Rgba16Snorm => &[16; 4],
            Rgba8ui | Rgba8i | Rgba8 | Rgba8Snorm | Bgra8 => &[8; 4],
            Rg32f | Rg32ui | Rg32i => &[32; 2],
            Rg16f | Rg16ui | Rg16i | Rg16 | Rg16Snorm => &[16; 2],
            Rg8ui | Rg8i | Rg8 | Rg8Snorm => &[8; 2],
            R32f | R32ui | R32i => &[32],
            R16f | R16ui | R16i | R16 | R16Snorm => &[16],
            R8ui | R8i | R8 | R8Snorm => &[8],
            R11fG11fB10f => &[11, 11, 10],
            Rgb10A2ui | Rgb10A2 => &[10, 10, 10, 2],
        }
    }

    #[cfg(feature = "any-nvidia")]
    pub fn bytes(self) -> u32 {
        self.widths().iter().sum::<u32>() / 8
    }
}

//! Sampler state.

use crate::names::named_enum;

named_enum! {
    Filter {
        Nearest = "nearest",
        Linear = "linear",
    }
}

named_enum! {
    Wrap {
        Repeat = "repeat",
        Mirror = "mirror",
        ClampToEdge = "clamp_to_edge",
        /// The border is all zero.
        ClampToBorder = "clamp_to_border",
    }
}

named_enum! {
    /// The test `reference OP texel` of a depth comparison.
    DepthTest {
        Never = "never",
        Less = "less",
        Equal = "equal",
        LessOrEqual = "less_or_equal",
        Greater = "greater",
        NotEqual = "not_equal",
        GreaterOrEqual = "greater_or_equal",
        Always = "always",
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sampler {
    /// Within a level. Integer textures are always sampled at the nearest texel.
    pub filter: Filter,
    /// Between levels.
    pub mip_filter: Filter,
    pub wrap: [Wrap; 3],
    /// Applies to the lookups that give a reference.
    pub depth_test: DepthTest,
}

impl Default for Sampler {
    fn default() -> Self {
        Self {
            filter: Filter::Linear,
            mip_filter: Filter::Linear,
            wrap: [Wrap::Repeat; 3],
            depth_test: DepthTest::LessOrEqual,
        }
    }
}

impl Wrap {
    /// Brings a texel index into `0..size`, or to just outside for the border.
    pub(super) fn apply(self, index: i64, size: u32) -> i32 {
        let size = i64::from(size);
        (match self {
            Self::Repeat => index.rem_euclid(size),
            Self::Mirror => {
                let folded = index.rem_euclid(2 * size);
                folded.min(2 * size - 1 - folded)
            }
            Self::ClampToEdge => index.clamp(0, size - 1),
            Self::ClampToBorder => index.clamp(-1, size),
        }) as i32
    }
}

impl DepthTest {
    pub(super) fn passes(self, reference: f32, texel: f32) -> bool {
        match self {
            Self::Never => false,
            Self::Less => reference < texel,
            Self::Equal => reference == texel,
            Self::LessOrEqual => reference <= texel,
            Self::Greater => reference > texel,
            Self::NotEqual => reference != texel,
            Self::GreaterOrEqual => reference >= texel,
            Self::Always => true,
        }
    }
}

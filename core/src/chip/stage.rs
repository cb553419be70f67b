//! The stages that a chip runs shaders in.

use crate::names::named_enum;

named_enum! {
    /// A programmable stage of the pipeline.
    #[non_exhaustive]
    Stage {
        /// Runs for each vertex.
        Vertex = "vertex",
        /// Runs for each output vertex of a patch.
        TessControl = "tess_control",
        /// Runs for each point that the tessellator makes.
        TessEvaluation = "tess_evaluation",
        /// Runs for each primitive.
        Geometry = "geometry",
        /// Runs for each pixel or sample.
        Fragment = "fragment",
        /// Runs outside the graphics pipeline.
        Compute = "compute",
    }
}

impl Stage {
    /// Whether it can come just before `next` in a pipeline.
    pub fn can_feed(self, next: Self) -> bool {
        match self {
            Self::TessControl => next == Self::TessEvaluation,
            _ => self < next && next != Self::Compute,
        }
    }

    #[cfg(feature = "compiler")]
    pub(crate) fn is_tessellation(self) -> bool {
        matches!(self, Self::TessControl | Self::TessEvaluation)
    }
}

//! The fixed-function settings that a shader declares.

use super::{Attribute, AttributeSet, BlendEquations, FloatControls, Stage};
use crate::names::named_enum;

pub const FEEDBACK_BUFFERS: usize = 4;

named_enum! {
    /// What a geometry shader takes, or makes strips of.
    Primitive {
        /// One vertex each.
        Points = "points",
        /// Two vertices each.
        Lines = "lines",
        /// Four vertices each: a line and its neighbours.
        LinesAdjacency = "lines_adjacency",
        /// Three vertices each.
        Triangles = "triangles",
        /// Six vertices each: a triangle and its neighbours.
        TrianglesAdjacency = "triangles_adjacency",
    }
}

named_enum! {
    /// What the tessellator divides.
    Domain {
        /// Parallel lines.
        Isolines = "isolines",
        /// A triangle, cut into smaller ones.
        Triangles = "triangles",
        /// A square, cut into triangles.
        Quads = "quads",
    }
}

named_enum! {
    /// How the tessellator divides an edge.
    Spacing {
        /// Into equal parts.
        Equal = "equal",
        /// Into an odd number of parts, two of which may be shorter.
        FractionalOdd = "fractional_odd",
        /// Into an even number of parts, two of which may be shorter.
        FractionalEven = "fractional_even",
    }
}

named_enum! {
    /// The order of the vertices in the tessellator's triangles.
    Winding {
        /// `layout(cw)`
        Clockwise = "clockwise",
        /// `layout(ccw)`
        CounterClockwise = "counter_clockwise",
    }
}

named_enum! {
    /// A promise about written depth, relative to the rasterised one.
    DepthBound {
        /// It is never less.
        Greater = "greater",
        /// It is never greater.
        Less = "less",
        /// It is the same.
        Unchanged = "unchanged",
    }
}

impl Primitive {
    /// How many vertices one has.
    pub const fn vertex_count(self) -> u32 {
        match self {
            Self::Points => 1,
            Self::Lines => 2,
            Self::Triangles => 3,
            Self::LinesAdjacency => 4,
            Self::TrianglesAdjacency => 6,
        }
    }
}

/// Each field matters to some stages only. Either tessellation stage may declare the tessellator's settings.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Modes {
    pub workgroup_size: [u32; 3],
    pub shared_bytes: u32,

    pub input_primitive: Option<Primitive>,
    pub output_primitive: Option<Primitive>,
    /// The most that a geometry shader emits, or the size of a tessellation control shader's patch.
    pub output_vertices: u32,
    /// How often a geometry shader runs for each primitive.
    pub invocations: u32,
    /// Whether the viewport's index is added to the layer that a geometry shader writes.
    pub layer_viewport_relative: bool,

    pub domain: Option<Domain>,
    pub spacing: Option<Spacing>,
    pub winding: Option<Winding>,
    pub point_mode: bool,

    /// Of the output distances, the first `clip_distances` clip and the next `cull_distances` cull.
    pub clip_distances: u32,
    pub cull_distances: u32,

    /// Whether an index into an array of resources may differ between lanes. Otherwise that is undefined.
    pub non_uniform_indices: bool,
    pub float_controls: FloatControls,

    pub early_fragment_tests: bool,
    pub post_depth_coverage: bool,
    pub per_sample: bool,
    /// Whether the sample mask that is read is the whole pixel's even then, as in Direct3D.
    pub whole_coverage: bool,
    pub depth_bound: Option<DepthBound>,
    /// Whether the shader reads its position in the window and counts rows from the bottom, as OpenGL
    /// does without `origin_upper_left`.
    pub origin_lower_left: bool,
    /// Whether the colour at location 0 goes to every target.
    pub broadcast_color: bool,
    pub blend_equations: BlendEquations,

    /// The bytes between vertices in each transform feedback buffer, or 0.
    pub feedback_strides: [u32; FEEDBACK_BUFFERS],
}

impl Modes {
    /// [`whole_coverage`](Self::whole_coverage), in the builds whose inputs can ask for it.
    #[cfg(any(feature = "any-nvidia", feature = "any-terascale"))]
    pub fn reads_whole_coverage(&self) -> bool {
        cfg!(any(feature = "dxbc", feature = "text")) && self.whole_coverage
    }

    /// Whether a stage with these outputs can give the rasteriser a cull distance.
    pub fn culls(&self, stage: Stage, outputs: AttributeSet) -> bool {
        let distances =
            (self.clip_distances..Attribute::DISTANCES).take(self.cull_distances as usize);
        let mut written = distances.filter_map(|distance| Attribute::DISTANCE.offset(distance));
        stage != Stage::TessControl && written.any(|distance| outputs.contains(distance))
    }
}

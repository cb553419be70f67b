//! The enums of a program's state, as C spells them.

/// What a geometry shader takes, or makes strips of.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Primitive {
    /// The program has none.
    None,
    /// One vertex each.
    Points,
    /// Two vertices each.
    Lines,
    /// Four vertices each: a line and its neighbours.
    LinesAdjacency,
    /// Three vertices each.
    Triangles,
    /// Six vertices each: a triangle and its neighbours.
    TrianglesAdjacency,
}

impl From<Option<warpsmith::Primitive>> for Primitive {
    fn from(value: Option<warpsmith::Primitive>) -> Self {
        use warpsmith::Primitive as Core;
        match value {
            Some(Core::Points) => Self::Points,
            Some(Core::Lines) => Self::Lines,
            Some(Core::LinesAdjacency) => Self::LinesAdjacency,
            Some(Core::Triangles) => Self::Triangles,
            Some(Core::TrianglesAdjacency) => Self::TrianglesAdjacency,
            None => Self::None,
        }
    }
}

/// What the tessellator divides.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Domain {
    /// The program has none.
    None,
    /// Parallel lines.
    Isolines,
    /// A triangle, cut into smaller ones.
    Triangles,
    /// A square, cut into triangles.
    Quads,
}

impl From<Option<warpsmith::Domain>> for Domain {
    fn from(value: Option<warpsmith::Domain>) -> Self {
        use warpsmith::Domain as Core;
        match value {
            Some(Core::Isolines) => Self::Isolines,
            Some(Core::Triangles) => Self::Triangles,
            Some(Core::Quads) => Self::Quads,
            None => Self::None,
        }
    }
}

/// How the tessellator divides an edge.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Spacing {
    /// The program has none.
    None,
    /// Into equal parts.
    Equal,
    /// Into an odd number of parts, two of which may be shorter.
    FractionalOdd,
    /// Into an even number of parts, two of which may be shorter.
    FractionalEven,
}

impl From<Option<warpsmith::Spacing>> for Spacing {
    fn from(value: Option<warpsmith::Spacing>) -> Self {
        use warpsmith::Spacing as Core;
        match value {
            Some(Core::Equal) => Self::Equal,
            Some(Core::FractionalOdd) => Self::FractionalOdd,
            Some(Core::FractionalEven) => Self::FractionalEven,
            None => Self::None,
        }
    }
}

/// The order of the vertices in the tessellator's triangles.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Winding {
    /// The program has none.
    None,
    /// `layout(cw)`
    Clockwise,
    /// `layout(ccw)`
    CounterClockwise,
}

impl From<Option<warpsmith::Winding>> for Winding {
    fn from(value: Option<warpsmith::Winding>) -> Self {
        use warpsmith::Winding as Core;
        match value {
            Some(Core::Clockwise) => Self::Clockwise,
            Some(Core::CounterClockwise) => Self::CounterClockwise,
            None => Self::None,
        }
    }
}

/// A promise about written depth, relative to the rasterised one.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DepthBound {
    /// The program has none.
    None,
    /// It is never less.
    Greater,
    /// It is never greater.
    Less,
    /// It is the same.
    Unchanged,
}

impl From<Option<warpsmith::DepthBound>> for DepthBound {
    fn from(value: Option<warpsmith::DepthBound>) -> Self {
        use warpsmith::DepthBound as Core;
        match value {
            Some(Core::Greater) => Self::Greater,
            Some(Core::Less) => Self::Less,
            Some(Core::Unchanged) => Self::Unchanged,
            None => Self::None,
        }
    }
}

/// How a fragment input varies across its primitive.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Interpolation {
    /// The program has none.
    None,
    /// It has the provoking vertex's value.
    Flat,
    /// Linearly in clip space.
    Perspective,
    /// Linearly in the window.
    Linear,
}

impl From<Option<warpsmith::Interpolation>> for Interpolation {
    fn from(value: Option<warpsmith::Interpolation>) -> Self {
        use warpsmith::Interpolation as Core;
        match value {
            Some(Core::Flat) => Self::Flat,
            Some(Core::Perspective) => Self::Perspective,
            Some(Core::Linear) => Self::Linear,
            None => Self::None,
        }
    }
}

/// What a `WarpsmithUsedVector` holds.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Semantic {
    /// A vertex attribute, a varying or a colour target, whose location is the index.
    Location,
    /// The clip position, or a fragment's window position.
    Position,
    /// The primitive's number.
    PrimitiveId,
    /// The framebuffer's layer.
    Layer,
    /// The viewport's index.
    Viewport,
    /// The size of a point.
    PointSize,
    /// Four of the clip and cull distances. Index 1 has the later four.
    Distances,
    /// The place inside a point.
    PointCoord,
    /// A fragment's depth.
    Depth,
    /// A fragment's coverage.
    SampleMask,
    /// A bit for each viewport that gets the primitive.
    ViewportMask,
    /// A patch's outer tessellation levels.
    TessOuter,
    /// Its inner ones.
    TessInner,
    /// A varying of a patch, whose location is the index.
    PatchLocation,
    /// Whether a fragment's primitive faces the front.
    FrontFacing,
    /// The sample that is being shaded.
    SampleIndex,
    /// A fragment's stencil reference.
    Stencil,
    /// Whether the edge that starts at a vertex is drawn.
    EdgeFlag,
}

impl From<warpsmith::Semantic> for Semantic {
    fn from(value: warpsmith::Semantic) -> Self {
        use warpsmith::Semantic as Core;
        match value {
            Core::Location => Self::Location,
            Core::Position => Self::Position,
            Core::PrimitiveId => Self::PrimitiveId,
            Core::Layer => Self::Layer,
            Core::Viewport => Self::Viewport,
            Core::PointSize => Self::PointSize,
            Core::Distances => Self::Distances,
            Core::PointCoord => Self::PointCoord,
            Core::Depth => Self::Depth,
            Core::SampleMask => Self::SampleMask,
            Core::ViewportMask => Self::ViewportMask,
            Core::TessOuter => Self::TessOuter,
            Core::TessInner => Self::TessInner,
            Core::PatchLocation => Self::PatchLocation,
            Core::FrontFacing => Self::FrontFacing,
            Core::Stencil => Self::Stencil,
            Core::EdgeFlag => Self::EdgeFlag,
            _ => Self::SampleIndex,
        }
    }
}

//! The inputs and outputs that a program's code really uses, a vector at a time.

use crate::interface::{
    Attribute, AttributeSet, Interpolation, Program, Stage, SystemValue, Usage,
};
use crate::names::named_enum;

named_enum! {
    /// What a [`UsedVector`] holds.
    #[non_exhaustive]
    Semantic {
        /// A vertex attribute, a varying or a colour target, whose location is the index.
        Location = "location",
        /// The clip position, or a fragment's window position.
        Position = "position",
        /// The primitive's number.
        PrimitiveId = "primitive_id",
        /// The framebuffer's layer.
        Layer = "layer",
        /// The viewport's index.
        Viewport = "viewport",
        /// The size of a point.
        PointSize = "point_size",
        /// Four of the clip and cull distances. Index 1 has the later four.
        Distances = "distances",
        /// The place inside a point.
        PointCoord = "point_coord",
        /// A fragment's depth.
        Depth = "depth",
        /// A fragment's coverage.
        SampleMask = "sample_mask",
        /// A bit for each viewport that gets the primitive.
        ViewportMask = "viewport_mask",
        /// A patch's outer tessellation levels.
        TessOuter = "tess_outer",
        /// Its inner ones.
        TessInner = "tess_inner",
        /// A varying of a patch, whose location is the index.
        PatchLocation = "patch_location",
        /// Whether a fragment's primitive faces the front.
        FrontFacing = "front_facing",
        /// The sample that is being shaded.
        SampleIndex = "sample_index",
        /// A fragment's stencil reference.
        Stencil = "stencil",
        /// Whether the edge that starts at a vertex is drawn.
        EdgeFlag = "edge_flag",
    }
}

/// Up to four words that the code reads or writes, and where the driver must put or find them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct UsedVector {
    /// What it holds. An output and an input are linked if this and the index are the same.
    pub semantic: Semantic,
    /// Which vector of that kind it is.
    pub index: u32,
    /// A bit for each component that is used.
    pub components: u8,
    /// How the rasteriser sets up a fragment shader's input.
    pub interpolation: Option<Interpolation>,
    /// Whether that is evaluated at the centroid.
    pub centroid: bool,
    /// Whether it is evaluated at the sample being shaded.
    pub sample: bool,
    /// On TeraScale chips: the register in which an input arrives.
    pub register: Option<u32>,
    /// On TeraScale chips: its number among the parameters that are exported, or interpolated.
    pub parameter: Option<u32>,
    /// On TeraScale chips: the position export or the pixel export that has an output.
    pub export: Option<u32>,
    /// On TeraScale chips: its first word in a vertex of a ring.
    pub ring_word: Option<u32>,
    /// On Evergreen and Cayman: its first word in the LDS, from the start of its vertex or of its patch's own values.
    pub lds_word: Option<u32>,
}

/// Vectors of one kind, at consecutive attributes.
struct Run {
    semantic: Semantic,
    first: Attribute,
    words: u32,
}

const fn run(semantic: Semantic, first: Attribute, words: u32) -> Run {
    Run { semantic, first, words }
}

const RUNS: [Run; 16] = [
    run(Semantic::Location, Attribute::GENERIC, 4 * Attribute::LOCATIONS),
    run(Semantic::Position, Attribute::POSITION, 4),
    run(Semantic::PrimitiveId, Attribute::PRIMITIVE_ID, 1),
    run(Semantic::Layer, Attribute::LAYER, 1),
    run(Semantic::Viewport, Attribute::VIEWPORT, 1),
    run(Semantic::PointSize, Attribute::POINT_SIZE, 1),
    run(Semantic::Distances, Attribute::DISTANCE, Attribute::DISTANCES),
    run(Semantic::PointCoord, Attribute::POINT_COORD, 2),
    run(Semantic::EdgeFlag, Attribute::EDGE_FLAG, 1),
    run(Semantic::Depth, Attribute::DEPTH, 1),
    run(Semantic::SampleMask, Attribute::SAMPLE_MASK, 1),
    run(Semantic::ViewportMask, Attribute::VIEWPORT_MASK, 1),
    run(Semantic::Stencil, Attribute::STENCIL, 1),
    run(Semantic::TessOuter, Attribute::TESS_OUTER, 4),
    run(Semantic::TessInner, Attribute::TESS_INNER, 2),
    run(Semantic::PatchLocation, Attribute::PATCH, 4 * Attribute::LOCATIONS),
];

/// The system values that the hardware supplies only when it is told to.
const ENABLED: [(SystemValue, Semantic); 4] = [
    (SystemValue::PrimitiveId, Semantic::PrimitiveId),
    (SystemValue::FrontFacing, Semantic::FrontFacing),
    (SystemValue::SampleMask, Semantic::SampleMask),
    (SystemValue::SampleIndex, Semantic::SampleIndex),
];

impl UsedVector {
    fn new(semantic: Semantic, index: u32, components: u8) -> Self {
        Self {
            semantic,
            index,
            components,
            interpolation: None,
            centroid: false,
            sample: false,
            register: None,
            parameter: None,
            export: None,
            ring_word: None,
            lds_word: None,
        }
    }

    /// The attribute in each component that is used.
    pub(crate) fn attributes(&self) -> [Option<Attribute>; 4] {
        let run = RUNS.iter().find(|run| run.semantic == self.semantic);
        [0, 1, 2, 3].map(|component| {
            let attribute = run?.first.offset(4 * self.index + component);
            attribute.filter(|_| self.components >> component & 1 != 0)
        })
    }

    fn rasterized(self, usage: &Usage) -> Self {
        let any =
            |set: &AttributeSet| self.attributes().iter().flatten().any(|&it| set.contains(it));
        let interpolation =
            self.attributes().into_iter().flatten().next().map(|it| usage.interpolation(it));
        let (centroid, sample) = (any(&usage.centroid_inputs), any(&usage.sample_inputs));
        Self { interpolation, centroid, sample, ..self }
    }
}

/// The vectors that have an attribute in the set, with no places yet.
pub(super) fn vectors(set: &AttributeSet) -> impl Iterator<Item = UsedVector> + '_ {
    RUNS.iter().flat_map(move |run| {
        (0..run.words.div_ceil(4)).filter_map(move |index| {
            let components = set.mask(run.first.offset(4 * index)?, run.words.min(4)) as u8;
            (components != 0).then(|| UsedVector::new(run.semantic, index, components))
        })
    })
}

/// The same for all that a program reads.
pub(super) fn inputs<'p>(program: &'p Program<'_>) -> impl Iterator<Item = UsedVector> + 'p {
    let Program { stage, usage, modes, .. } = program;
    let set_up = |it: UsedVector| if *stage == Stage::Fragment { it.rasterized(usage) } else { it };
    let is_read = |value| match value {
        // It is among the attributes already.
        SystemValue::PrimitiveId if usage.inputs.contains(Attribute::PRIMITIVE_ID) => false,
        // The hardware gives the whole pixel's coverage, and the code picks out its own sample's.
        SystemValue::SampleIndex if modes.per_sample && usage.reads(SystemValue::SampleMask) => {
            true
        }
        _ => usage.reads(value),
    };
    let system = ENABLED.into_iter().filter(move |&(value, _)| is_read(value));
    vectors(&usage.inputs).map(set_up).chain(system.map(|(_, it)| UsedVector::new(it, 0, 1)))
}

impl Program<'_> {
    /// What the code reads from the stage before it, or from the rasteriser. Unlike the reflection's
    /// `inputs`, this has the built-in ones, and none that is only declared.
    pub fn used_inputs(&self) -> impl Iterator<Item = UsedVector> + '_ {
        let inputs = inputs(self);
        #[cfg(feature = "any-terascale")]
        let inputs = inputs.map(super::terascale::input_placer(self));
        inputs
    }

    /// What the code writes, built-in outputs included.
    pub fn used_outputs(&self) -> impl Iterator<Item = UsedVector> + '_ {
        let outputs = vectors(&self.usage.outputs);
        #[cfg(feature = "any-terascale")]
        let outputs = outputs.map(super::terascale::output_placer(self));
        outputs
    }

    /// Whether this fragment shader reads a primitive ID that `previous` does not give it. On TeraScale chips
    /// a vertex or tessellation evaluation shader must then be compiled again, with `Options::exports_primitive_id`.
    pub fn lacks_primitive_id_from(&self, previous: &Self) -> bool {
        matches!(previous.stage, Stage::Vertex | Stage::TessEvaluation)
            && self.stage == Stage::Fragment
            && !self.target.isa.is_nvidia()
            && self.usage.inputs.contains(Attribute::PRIMITIVE_ID)
            && !previous.usage.outputs.contains(Attribute::PRIMITIVE_ID)
    }
}

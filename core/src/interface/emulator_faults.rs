//! What a console's emulators get wrong in code that is right for the chip.

use crate::names::named_enum;

named_enum! {
    /// A construct that an emulator misreads, and that has no other form which the chip reads alike.
    #[non_exhaustive]
    EmulatorFault {
        /// Cemu ignores a sample's bias, but for that of a plain 1D or 2D texture, which has another form.
        TextureBias = "texture_bias",
        /// Cemu fetches texels only from level 0 of 1D and 2D textures.
        TexelFetch = "texel_fetch",
        /// Cemu passes gradients only for 1D and 2D textures, and drops offsets there and in gathers.
        GradientsOrOffsets = "gradients_or_offsets",
        /// Cemu lacks 1D arrays, most kinds of integer texture, and some depth comparisons.
        TextureKind = "texture_kind",
        /// Cemu answers only some queries of a texture's size, and no other query.
        TextureQuery = "texture_query",
        /// Cemu lacks the built-in variables of layers, viewports, samples, helpers, primitives and stencils.
        BuiltIns = "built_ins",
        /// Cemu ignores clip and cull distances.
        ClipDistances = "clip_distances",
        /// Cemu gives a geometry shader vertex 0, whichever it asks for, and only 28 locations.
        GeometryInputs = "geometry_inputs",
        /// Cemu passes on 16 locations from a geometry shader, and no point size. It misreads its stream-out.
        GeometryOutputs = "geometry_outputs",
        /// Cemu ends a geometry shader's primitive only with the shader.
        PrimitiveEnd = "primitive_end",
        /// Ryujinx and yuzu lack compare-and-swap.
        CompareAndSwap = "compare_and_swap",
        /// Ryujinx lacks atomics on 64 bits or floats and those that wrap at a limit, and yuzu the 64-bit exchange.
        RareAtomics = "rare_atomics",
        /// yuzu compares without sign in the atomic minimum and maximum of a bindless image.
        SignedImageAtomic = "signed_image_atomic",
        /// Ryujinx and yuzu lack the coverage mask.
        SampleCoverage = "sample_coverage",
        /// Ryujinx lacks the sample's index.
        SampleIndex = "sample_index",
        /// Ryujinx and yuzu lack the query of a sample count, which multisampled images need too.
        SampleCount = "sample_count",
        /// Ryujinx and yuzu interpolate neither at the centroid nor at an offset.
        InterpolationPlace = "interpolation_place",
        /// Ryujinx and yuzu follow a handle only to a fixed word of a constant bank.
        ComputedHandle = "computed_handle",
        /// Ryujinx and yuzu read the clock as 0.
        Clock = "clock",
        /// yuzu lacks atomics on image arrays and cubes.
        LayeredImageAtomic = "layered_image_atomic",
        /// Ryujinx transposes the gradients of a 2D sample.
        TransposedGradients = "transposed_gradients",
        /// yuzu swaps and truncates the results of a query of the level.
        LevelQuery = "level_query",
        /// yuzu gets the size, the gathers and the gradients of a rectangle texture wrong.
        Rectangles = "rectangles",
        /// Ryujinx drops a written sample mask.
        SampleMaskOutput = "sample_mask_output",
        /// Ryujinx or yuzu cannot read distances, the point size, the viewport or the tessellation levels.
        BuiltInInputs = "built_in_inputs",
        /// yuzu refuses a written primitive ID.
        PrimitiveIdOutput = "primitive_id_output",
        /// Ryujinx and yuzu cannot read another tessellation control invocation's outputs.
        OtherInvocations = "other_invocations",
        /// Ryujinx and yuzu ignore point mode, and Ryujinx swaps the fractional spacings.
        TessellatorModes = "tessellator_modes",
        /// Ryujinx draws the vertices of every stream.
        Streams = "streams",
        /// yuzu cannot follow a buffer's address or a handle through a spill.
        SpilledAddress = "spilled_address",
        /// Ryujinx ignores how an instruction rounds, and whether it keeps denormals.
        FloatControls = "float_controls",
    }
}

impl EmulatorFault {
    /// A sentence for the shader's author, which names the emulators.
    pub const fn description(self) -> &'static str {
        match self {
            Self::TextureBias => {
                "Cemu takes a bias only for 1D and 2D textures with no layers, and in 2D with no offset"
            }
            Self::TexelFetch => {
                "Cemu fetches texels only from level 0 of 1D and 2D textures, and in a vertex shader \
                 with uniform blocks only if that reads one and indexes none"
            }
            Self::GradientsOrOffsets => {
                "Cemu takes gradients only for 1D and 2D textures with no layers, and drops the \
                 offsets of gathers and of 2D samples with gradients"
            }
            Self::TextureKind => {
                "Cemu lacks 1D arrays and integer arrays, cubes and 3D textures, and cannot compare \
                 depth on a cube, at a level other than 0, or at any given level of an array"
            }
            Self::TextureQuery => {
                "Cemu's only texture query is the size of a 1D or 2D texture, in a shader with no \
                 indexed array. Rectangles, gathers and 1D levels need it too"
            }
            Self::BuiltIns => {
                "Cemu lacks gl_Layer, gl_ViewportIndex, primitive IDs, gl_HelperInvocation, \
                 gl_SampleID and the sample masks, and stencil export and edge flags"
            }
            Self::ClipDistances => "Cemu ignores clip and cull distances",
            Self::GeometryOutputs => {
                "Cemu passes on only 16 locations from a geometry shader, and no point size, and \
                 draws nothing while that streams out"
            }
            Self::PrimitiveEnd => {
                "Cemu cannot translate a shader that has EndPrimitive before its last vertex"
            }
            Self::GeometryInputs => {
                "Cemu reads every input of a geometry shader from vertex 0, and none past location 27"
            }
            Self::CompareAndSwap => {
                "Ryujinx and yuzu lack compare-and-swap, and the atomics that are made from it"
            }
            Self::RareAtomics => {
                "Ryujinx lacks float and 64-bit atomics and those that wrap at a limit, and yuzu the \
                 64-bit exchange"
            }
            Self::SignedImageAtomic => {
                "yuzu takes the atomic minimum and maximum of a bindless image without sign"
            }
            Self::SampleCoverage => "Ryujinx and yuzu lack gl_SampleMaskIn",
            Self::SampleIndex => "Ryujinx lacks gl_SampleID",
            Self::SampleCount => "Ryujinx and yuzu lack sample counts, and so multisampled images",
            Self::InterpolationPlace => {
                "Ryujinx and yuzu do not interpolate at the centroid, at a sample or at an offset"
            }
            Self::ComputedHandle => {
                "Ryujinx and yuzu are sure to find a handle only at a fixed place in a uniform block"
            }
            Self::Clock => "Ryujinx and yuzu read the clock as 0",
            Self::LayeredImageAtomic => "yuzu lacks atomics on image arrays and cubes",
            Self::TransposedGradients => "Ryujinx transposes the gradients of textureGrad",
            Self::LevelQuery => "yuzu swaps and truncates the results of textureQueryLod",
            Self::Rectangles => {
                "yuzu gets the size, the gathers and the gradients of a rectangle texture wrong"
            }
            Self::SampleMaskOutput => "Ryujinx ignores gl_SampleMask",
            Self::BuiltInInputs => {
                "yuzu cannot read distances, the point size, the viewport or tessellation levels, \
                 and Ryujinx not all of them"
            }
            Self::PrimitiveIdOutput => "yuzu refuses a shader that writes gl_PrimitiveID",
            Self::OtherInvocations => "Ryujinx and yuzu cannot read another invocation's gl_out",
            Self::TessellatorModes => {
                "Ryujinx and yuzu ignore point_mode, and Ryujinx swaps the fractional spacings"
            }
            Self::Streams => "Ryujinx draws the vertices of every stream",
            Self::FloatControls => "Ryujinx ignores rounding towards zero and preserved denormals",
            Self::SpilledAddress => {
                "yuzu loses an address or a handle that had to be spilled for want of registers"
            }
        }
    }
}

/// A set of [`EmulatorFault`]s.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct EmulatorFaults(u32);

const _: () = assert!(EmulatorFault::ALL.len() <= u32::BITS as usize);

impl EmulatorFaults {
    /// Whether `fault` is a member.
    pub const fn contains(self, fault: EmulatorFault) -> bool {
        self.0 >> fault as u32 & 1 != 0
    }

    /// Adds a member.
    pub const fn insert(&mut self, fault: EmulatorFault) {
        self.0 |= 1 << fault as u32;
    }

    /// Its members, in the order of [`EmulatorFault::ALL`].
    pub fn iter(self) -> impl Iterator<Item = EmulatorFault> {
        EmulatorFault::ALL.iter().copied().filter(move |&fault| self.contains(fault))
    }
}

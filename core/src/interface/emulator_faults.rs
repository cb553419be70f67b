//! What a console's emulators get wrong in code that is right for the chip.

use crate::names::named_enum;

named_enum! {
    /// A construct that an emulator misreads, and that has no other form which the chip reads alike.
    #[non_exhaustive]
    EmulatorFault {
        /// Cemu ignores a sample's bias, but for that of a plain 2D texture, which becomes gradients.
        TextureBias = "texture_bias",
        /// Cemu fetches texels only from level 0 of 1D and 2D textures.
        TexelFetch = "texel_fetch",
        /// Cemu passes gradients only for 2D textures, and drops offsets there and in gathers.
        GradientsOrOffsets = "gradients_or_offsets",
        /// Cemu cannot sample rectangles or 1D arrays, nor make some depth comparisons.
        TextureKind = "texture_kind",
        /// Cemu answers only some queries of a texture's size, and no other query.
        TextureQuery = "texture_query",
        /// Cemu lacks the built-in variables of layers, viewports, samples, helpers and primitives.
        BuiltIns = "built_ins",
        /// Cemu ignores clip and cull distances.
        ClipDistances = "clip_distances",
        /// Cemu gives a geometry shader vertex 0, whichever it asks for.
        GeometryInputs = "geometry_inputs",
        /// Ryujinx and yuzu lack compare-and-swap.
        CompareAndSwap = "compare_and_swap",
        /// Ryujinx and yuzu lack the coverage mask and the samples' positions.
        SampleCoverage = "sample_coverage",
        /// Ryujinx lacks the sample's index.
        SampleIndex = "sample_index",
        /// Ryujinx and yuzu do not wake a quad's idle lanes for a sample with gradients.
        QuadGradients = "quad_gradients",
        /// Ryujinx and yuzu lose the offsets of a sample with gradients from a variable layer.
        LayerOffsets = "layer_offsets",
        /// Ryujinx and yuzu follow a bindless handle only to a fixed word of a uniform block.
        ComputedHandle = "computed_handle",
        /// Ryujinx and yuzu follow an address only to a storage buffer's binding.
        ComputedAddress = "computed_address",
    }
}

impl EmulatorFault {
    /// A sentence for the shader's author, which names the emulators.
    pub const fn description(self) -> &'static str {
        match self {
            Self::TextureBias => {
                "Cemu takes a bias only for a 2D texture with no layers and no offset"
            }
            Self::TexelFetch => "Cemu fetches texels only from level 0 of 1D and 2D textures",
            Self::GradientsOrOffsets => {
                "Cemu takes gradients only for 2D textures, and drops the offsets of \
                 gathers and of samples with gradients"
            }
            Self::TextureKind => {
                "Cemu cannot sample rectangles or 1D arrays, nor compare depth on a cube, at a \
                 level other than 0, or at any given level of an array"
            }
            Self::TextureQuery => {
                "Cemu's only texture query is the size of level 0 of a 1D or 2D texture, in a \
                 shader with no indexed array"
            }
            Self::BuiltIns => {
                "Cemu lacks gl_Layer, gl_ViewportIndex, gl_PrimitiveIDIn, gl_HelperInvocation, \
                 gl_SampleID and the sample masks"
            }
            Self::ClipDistances => "Cemu ignores clip and cull distances",
            Self::GeometryInputs => "Cemu reads every input of a geometry shader from vertex 0",
            Self::CompareAndSwap => {
                "Ryujinx and yuzu lack compare-and-swap, and the atomics that are made from it"
            }
            Self::SampleCoverage => "Ryujinx and yuzu lack gl_SampleMaskIn and sample positions",
            Self::SampleIndex => "Ryujinx lacks gl_SampleID",
            Self::QuadGradients => {
                "Ryujinx and yuzu get the gradients of a cube, 3D or shadow sample only in a \
                 fragment shader, and only where the whole quad takes it"
            }
            Self::LayerOffsets => {
                "Ryujinx and yuzu lose the offsets of a sample with gradients from a variable layer"
            }
            Self::ComputedHandle => {
                "Ryujinx and yuzu find a bindless handle only at a fixed place in a uniform block"
            }
            Self::ComputedAddress => {
                "Ryujinx and yuzu reach memory only through the binding of a storage buffer"
            }
        }
    }
}

/// A set of [`EmulatorFault`]s.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct EmulatorFaults(u32);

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

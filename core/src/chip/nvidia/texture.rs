//! The modifiers of texture and surface operations.

super::data! {
    /// How a texture operation finds its image and sampler.
    pub enum Binding {
        /// From Kepler on: the index of the word, in the driver's texture bank, that holds the handle.
        Slot(u16),
        /// `.B`: the handle is among the sources.
        Bindless,
        /// Fermi's separately bound images and samplers. If `indexed`, the first source adds to both.
        Units { image: u8, sampler: u8, indexed: bool },
    }

    /// What all texture operations share.
    pub struct Texture {
        pub binding: Binding,
        /// `TXQ` and `TXA` ignore it, and `TLD4S` has only 2D: they hold `D2`.
        pub dim: TexDim,
        /// The components to return, red in bit 0. They go to consecutive registers.
        pub mask: u8,
        /// `.NODEP`: helper lanes need no result.
        pub no_dependents: bool,
        /// Before Maxwell, which keeps it in the reuse field of the control code.
        pub phase: TexPhase,
    }

    /// What a surface access moves.
    pub enum SurfaceData {
        /// `.P`: the components in this mask, converted from or to the image's format.
        Formatted(u8),
        /// `.D`: raw bytes.
        Raw(super::Size),
    }

    /// What Fermi's and Maxwell's surface operations share. Fermi has `D1`, `D2`, `D3`, and
    /// `Array2D` for its extended 2D mode.
    #[derive(Default)]
    pub struct Surface {
        pub dim: SurfaceDim,
        /// `.BA`: x counts bytes, not elements.
        pub byte_addressed: bool,
        pub clamp: SurfaceClamp,
    }

    /// Kepler's access to a surface through a computed global address.
    pub struct SurfaceAccess {
        pub data: SurfaceData,
        pub cache: super::Cache,
        /// `Nearest` stands for the hardware's `SDCL`: as the format word says.
        pub clamp: SurfaceClamp,
        /// `U32`, `S32`, `U8` or `S8`.
        pub ty: super::IntType,
    }
}

impl Texture {
    pub const fn new(binding: Binding, dim: TexDim, mask: u8) -> Self {
        Self { binding, dim, mask, no_dependents: false, phase: TexPhase::None }
    }
}

super::spelled! {
    TexDim {
        D1 = "1D",
        Array1D = "ARRAY_1D",
        D2 = "2D",
        Array2D = "ARRAY_2D",
        D3 = "3D",
        Cube = "CUBE",
        ArrayCube = "ARRAY_CUBE",
    }

    TexPhase {
        None = "",
        /// The next texture operation does not depend on this one.
        Independent = "T",
        Last = "P",
    }

    /// Where the level of detail comes from.
    Lod {
        Auto = "",
        Zero = "LZ",
        Bias = "LB",
        Level = "LL",
        /// A bias averaged over the quad.
        BiasAverage = "LBA",
        LevelAverage = "LLA",
    }

    Component {
        R = "R",
        G = "G",
        B = "B",
        A = "A",
    }

    GatherOffsets {
        None = "",
        One = "AOFFI",
        /// One for each texel, in two registers.
        Four = "PTP",
    }

    TexQuery {
        Dimension = "TEX_HEADER_DIMENSION",
        TextureType = "TEX_HEADER_TEXTURE_TYPE",
        SamplePosition = "TEX_HEADER_SAMPLER_POS",
        Filter = "TEX_SAMPLER_FILTER",
        Lod = "TEX_SAMPLER_LOD",
        Wrap = "TEX_SAMPLER_WRAP",
        BorderColor = "TEX_SAMPLER_BORDER_COLOR",
    }

    SurfaceDim {
        D1 = "1D",
        Buffer = "1D_BUFFER",
        Array1D = "1D_ARRAY",
        D2 = "2D",
        Array2D = "2D_ARRAY",
        D3 = "3D",
    }

    /// The memory layout that `SUCLAMP` prepares a coordinate for.
    SurfaceLayout {
        /// As the descriptor word says.
        Described = "SD",
        Pitch = "PL",
        Block = "BL",
    }

    /// What an access outside the surface does.
    SurfaceClamp {
        Ignore = "IGN",
        Nearest = "",
        Trap = "TRAP",
    }
}

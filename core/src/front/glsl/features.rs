//! The parts of the language that a version or an extension brings.

use super::language::Since;

/// Each row has the desktop and the ES version in which the feature became core, or 0 for never.
macro_rules! features {
    ($($(#[$attribute:meta])* $name:ident = ($desktop:literal, $es:literal),)*) => {
        /// A part of the language, at the grain of extensions.
        ///
        /// Where a version took only some of an extension, that part is a feature of its own, and
        /// the extension brings both.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Feature {
            $($(#[$attribute])* $name,)*
        }

        /// In the order of the variants.
        const DESKTOP_SINCE: &[Since] = &[$(Since::new($desktop),)*];
        const ES_SINCE: &[Since] = &[$(Since::new($es),)*];
    };
}

features! {
    // Types, operators and declarations
    /// What GLSL 1.30 took from `EXT_gpu_shader4`: `uint`, `uvec`, the `u` suffix, `%`, shifts and bit
    /// operators, `flat`, integer samplers, `gl_VertexID`, `round`, `trunc`.
    Integers = (130, 300),
    /// That extension's own spellings: `unsigned int`, `varying out`, `noperspective`, `truncate`,
    /// `texelFetch2D`, `textureSize2D`, `texture2DOffset`, `texture2DGrad`, `shadowCube` and their kin.
    GpuShader4 = (0, 0),
    /// `double`, `dvec`, `dmat`, the `lf` suffix, their functions, `packDouble2x32`.
    Fp64 = (400, 0),
    /// Doubles as vertex inputs.
    VertexAttrib64 = (410, 0),
    /// `int64_t`, `uint64_t`, `i64vec`, `u64vec`, the `l` and `ul` suffixes, their functions,
    /// `packInt2x32`, `doubleBitsToInt64` and their kin.
    Int64 = (0, 0),
    /// `int32_t`, `uint32_t`, `float32_t`, `i32vec`, `u32vec`, `f32vec`, `f32mat`; with `Fp64` also
    /// `float64_t`, `f64vec`, `f64mat`; with `Int64` also `pack64` and `unpack32`.
    ExplicitTypes = (0, 0),
    /// `int8_t`, `uint8_t`, `i8vec` and `u8vec`, to keep in blocks and to convert.
    Int8Storage = (0, 0),
    /// The same for `int16_t`, `uint16_t`, `i16vec` and `u16vec`.
    Int16Storage = (0, 0),
    /// The same for `float16_t` and `f16vec`.
    Float16Storage = (0, 0),
    /// Variables of the 8-bit types, their operators, implicit conversions and functions.
    Int8 = (0, 0),
    /// The same for 16-bit integers, and the `s` and `us` suffixes.
    Int16 = (0, 0),
    /// The same for halves, `f16mat` and the `hf` suffix.
    Float16 = (0, 0),
    /// `int` and `uint` convert to `float` implicitly.
    ImplicitConversions = (120, 0),
    /// `int` converts to `uint` implicitly, and overloads are ranked by their conversions.
    ImplicitIntToUint = (400, 0),
    /// Arrays of arrays.
    ArraysOfArrays = (430, 310),
    /// Initialiser lists, qualifiers in any order, several `layout`s, `binding`, swizzles of scalars,
    /// `length()` of vectors and matrices, conversions in `return`, `const` locals of any value.
    ShadingLanguage420Pack = (420, 0),
    /// A global's initialiser need not be constant.
    NonConstantGlobalInitializers = (120, 0),
    /// `= {}` sets a variable to zero, a `shared` one too.
    NullInitializer = (0, 0),
    /// Casts as in C: `(int)x`.
    ExplicitTypecast = (0, 0),
    /// The `precise` qualifier.
    Precise = (400, 320),
    /// `subroutine`.
    Subroutine = (400, 0),
    /// `[[unroll]]`, `[[dont_unroll]]`, `[[loop]]`, `[[flatten]]`, `[[branch]]` and other hints
    /// before a statement.
    ControlFlowAttributes = (0, 0),
    /// `[[subgroup_uniform_control_flow]]` and other attributes of a function.
    FunctionAttributes = (0, 0),
    /// `demote`, `helperInvocationEXT`.
    Demote = (0, 0),
    /// `terminateInvocation`.
    TerminateInvocation = (0, 0),
    /// `assumeEXT`, `expectEXT`.
    ExpectAssume = (0, 0),
    /// `debugPrintfEXT` and its string. The call does nothing.
    DebugPrintf = (0, 0),

    // Layouts and interfaces
    /// `location` on vertex inputs and fragment outputs, and on the desktop `index`.
    ExplicitAttribLocation = (330, 300),
    /// `location` on uniforms.
    ExplicitUniformLocation = (430, 310),
    /// `location` on varyings, and redeclaring `gl_PerVertex`.
    SeparateShaderObjects = (410, 310),
    /// Constant expressions in layouts, `offset`, `align`, `component`, `location` on blocks and their
    /// members, `xfb_buffer`, `xfb_offset`, `xfb_stride`.
    EnhancedLayouts = (440, 0),
    /// Uniform blocks, with `std140`, `shared`, `packed`, `row_major` and `column_major`.
    UniformBufferObject = (140, 300),
    /// `buffer` blocks, `std430`, memory qualifiers on them, `atomicAdd` and its kin.
    StorageBufferObject = (430, 310),
    /// The last member of a uniform block may be an array with no length.
    UnsizedUniformArray = (0, 0),
    /// The memory qualifier `nontemporal`. It is only a hint.
    Nontemporal = (0, 0),
    /// An input attachment needs no `input_attachment_index`.
    OptionalAttachmentIndex = (0, 0),
    /// `in` and `out` blocks.
    IoBlocks = (150, 320),
    /// `layout(scalar)`, and `std430` on uniform blocks.
    ScalarBlockLayout = (0, 0),
    /// `nonuniformEXT`, as a qualifier and as a constructor.
    NonUniform = (0, 0),
    /// `noperspective`.
    NoPerspective = (130, 0),
    /// The fixed-function built-ins and all else that 1.40 removed. Ask `Language::is_compatibility`.
    Compatibility = (0, 0),

    // Stages and their variables
    /// Geometry shaders, and `gl_PrimitiveID` in fragment shaders. In ES also `invocations` and `gl_Layer` there.
    GeometryShader = (150, 320),
    /// `gl_PointSize` in geometry shaders.
    GeometryPointSize = (150, 0),
    /// Both tessellation stages, and `patch`.
    TessellationShader = (400, 320),
    /// `gl_PointSize` in tessellation shaders.
    TessellationPointSize = (150, 0),
    /// `gl_BoundingBox`, also with `EXT` or `OES` after it, in control shaders. It is only a hint.
    PrimitiveBoundingBox = (0, 320),
    /// Compute shaders, `shared`, `local_size_x`, `barrier`, `memoryBarrierShared` and its kin.
    ComputeShader = (430, 310),
    /// `local_size_variable`, `gl_LocalGroupSizeARB`. Refused.
    VariableGroupSize = (0, 0),
    /// `gl_InstanceID`, `gl_InstanceIDARB`, `gl_InstanceIDEXT`. The first is core from 1.40 and ES 3.00.
    DrawInstanced = (0, 0),
    /// `gl_BaseVertexARB`, `gl_BaseInstanceARB`, `gl_DrawIDARB`. They are core in 4.60 with no suffix.
    DrawParameters = (0, 0),
    /// `gl_DeviceIndex`.
    DeviceGroup = (0, 0),
    /// `gl_ClipDistance`, `gl_MaxClipDistances`.
    ClipDistance = (130, 0),
    /// `gl_CullDistance`, `gl_MaxCullDistances`, `gl_MaxCombinedClipAndCullDistances`.
    CullDistance = (450, 0),
    /// `gl_ViewportIndex` in geometry shaders, `gl_MaxViewports`. In ES also in fragment shaders.
    ViewportArray = (410, 0),
    /// `gl_Layer` as an output of vertex and evaluation shaders.
    VertexLayer = (0, 0),
    /// `gl_ViewportIndex` as an output of vertex and evaluation shaders.
    VertexViewportIndex = (0, 0),
    /// `gl_ViewportMask`, `layout(viewport_relative)`.
    ViewportMask = (0, 0),
    /// `gl_Layer` and `gl_ViewportIndex` as inputs of fragment shaders.
    FragmentLayerViewport = (430, 0),
    /// `origin_upper_left`, `pixel_center_integer`.
    FragmentCoordConventions = (150, 0),
    /// `depth_any`, `depth_greater`, `depth_less`, `depth_unchanged`.
    ConservativeDepth = (420, 0),
    /// `layout(early_and_late_fragment_tests_amd) in`. It is only a hint.
    EarlyAndLateTests = (0, 0),
    /// `gl_FragDepthEXT`.
    FragDepth = (0, 0),
    /// More than one element in ES 1.00's `gl_FragData`.
    DrawBuffers = (110, 300),
    /// ES's `index`, `gl_SecondaryFragColorEXT`, `gl_SecondaryFragDataEXT`, `gl_MaxDualSourceDrawBuffersEXT`.
    BlendFuncExtended = (0, 0),
    /// `layout(blend_support_multiply) out` and its kin. Blending is left to the driver.
    BlendEquationAdvanced = (0, 320),
    /// `gl_SampleID`, `gl_SamplePosition`, `gl_SampleMask`, `gl_NumSamples`. In ES also `gl_SampleMaskIn`.
    SampleVariables = (400, 320),
    /// `sample`, `interpolateAtCentroid`, `interpolateAtSample`, `interpolateAtOffset`.
    MultisampleInterpolation = (400, 320),
    /// `layout(post_depth_coverage) in`.
    PostDepthCoverage = (0, 0),
    /// `gl_FragStencilRefARB`, `gl_FragStencilRefAMD`.
    StencilExport = (0, 0),
    /// `gl_HelperInvocation`, `imageAtomicExchange` of floats, `gl_MaxCombinedShaderOutputResources`.
    Es31Compatibility = (450, 310),

    // Functions
    /// What is left of `ARB_gpu_shader5` and ES's namesakes: `fma`, any uniform index into arrays of
    /// samplers and blocks, variable gather offsets, `textureGatherOffsets`. On the desktop also
    /// gathers by component or comparison, `invocations`, `stream`, `EmitStreamVertex`, `gl_SampleMaskIn`.
    GpuShader5 = (400, 320),
    /// `bitfieldExtract`, `bitfieldInsert`, `bitfieldReverse`, `bitCount`, `findLSB`, `findMSB`,
    /// `uaddCarry`, `usubBorrow`, `umulExtended`, `imulExtended`, `frexp`, `ldexp`.
    IntegerFunctions = (400, 310),
    /// `floatBitsToInt`, `intBitsToFloat` and the unsigned pair.
    BitEncoding = (330, 300),
    /// All of `packUnorm2x16`, `packSnorm4x8`, `packHalf2x16` and their kin. Some are core earlier.
    Packing = (420, 310),
    /// `mix` of integers and Booleans.
    IntegerMix = (450, 310),
    /// `dotEXT`, `dotPacked4x8EXT` and their `AccSat` forms.
    IntegerDotProduct = (0, 0),
    /// `min3`, `max3`, `mid3`.
    TrinaryMinMax = (0, 0),
    /// `dFdx`, `dFdy`, `fwidth`.
    StandardDerivatives = (110, 300),
    /// `dFdxFine`, `dFdxCoarse` and their kin.
    DerivativeControl = (450, 0),
    /// `clockARB`, `clock2x32ARB`.
    ShaderClock = (0, 0),
    /// `clockRealtimeEXT`, `clockRealtime2x32EXT`.
    RealtimeClock = (0, 0),

    // Textures
    /// `sampler3D`, `texture3D` and its kin.
    Texture3d = (110, 300),
    /// `sampler2DRect`, `sampler2DRectShadow`, `texture2DRect`, `shadow2DRect` and their kin.
    TextureRectangle = (140, 0),
    /// `sampler1DArray`, `sampler2DArray`, their shadows, `texture2DArray`, `shadow2DArray` and their kin.
    /// The types alone are core from 1.30, and the 2D ones from ES 3.00.
    TextureArray = (0, 0),
    /// `samplerBuffer`, and with images `imageBuffer`.
    TextureBuffer = (140, 320),
    /// `samplerCubeArray`, `samplerCubeArrayShadow`, and with images `imageCubeArray`.
    TextureCubeMapArray = (400, 320),
    /// `sampler2DMS`.
    TextureMultisample = (150, 310),
    /// `sampler2DMSArray`.
    TextureMultisampleArray = (150, 320),
    /// `samplerExternalOES`, which is sampled as a `sampler2D`.
    ExternalImage = (0, 0),
    /// ES 1.00's `sampler2DShadow`, `shadow2DEXT`, `shadow2DProjEXT`.
    ShadowSamplers = (0, 0),
    /// `texture2DLod` and its kin in fragment shaders, `texture2DGradARB` and its kin. In ES they are
    /// `texture2DLodEXT`, `texture2DGradEXT` and so on.
    ShaderTextureLod = (0, 0),
    /// A bias or a level for array and cube shadow samplers.
    TextureShadowLod = (0, 0),
    /// The offset of any lookup may be a variable.
    TextureOffsetNonConst = (0, 0),
    /// `textureGather`, `textureGatherOffset` with a constant offset.
    TextureGather = (400, 310),
    /// `texture4`, a gather of the first component.
    Texture4 = (0, 0),
    /// `textureQueryLod`, also spelled `textureQueryLOD`.
    TextureQueryLod = (400, 0),
    /// `textureQueryLevels`.
    TextureQueryLevels = (430, 0),
    /// `textureSamples`, `imageSamples`.
    TextureImageSamples = (450, 0),
    /// `texelFetch`, `textureSize` and the other queries on a `texture2D` and its kin.
    SamplerlessTextureFunctions = (0, 0),
    /// `sparseTextureARB`, `textureClampARB` and their kin. Refused.
    SparseTexture = (0, 0),
    /// Samplers and images as values, in blocks and varyings, and to and from `uvec2`;
    /// `bindless_sampler`, `bound_sampler`, `bindless_image`, `bound_image`.
    Bindless = (0, 0),

    // Images and atomics
    /// Image types, formats, memory qualifiers, `imageLoad`, `imageStore`, `memoryBarrier`, `early_fragment_tests`.
    ImageLoadStore = (420, 310),
    /// `imageAtomicAdd` and its kin.
    ImageAtomics = (420, 320),
    /// `imageSize`.
    ImageSize = (430, 310),
    /// The formats that ES lacks, such as `rg32f` and `r8`.
    ImageFormats = (420, 0),
    /// An image with no format can be read.
    ImageLoadFormatted = (0, 0),
    /// `atomic_uint`, its `offset`, `atomicCounter`, `atomicCounterIncrement`, `atomicCounterDecrement`.
    AtomicCounters = (420, 310),
    /// `atomicCounterAddARB` and its kin. They are core in 4.60 with no suffix.
    AtomicCounterOps = (0, 0),
    /// `atomicAdd` and its kin on 64-bit integers.
    AtomicInt64 = (0, 0),
    /// Atomic sums, exchanges, loads and stores of floats.
    AtomicFloat = (0, 0),
    /// `atomicMin`, `atomicMax` and those of images, on floats.
    AtomicFloatMinMax = (0, 0),
    /// `atomicLoad`, `atomicStore`, `controlBarrier`, scopes and semantics as arguments, `gl_ScopeDevice`
    /// and the other constants, `devicecoherent`, `nonprivate` and their kin.
    MemoryScopeSemantics = (0, 0),

    // Subgroups
    /// `anyInvocationARB`, `allInvocationsARB`, `allInvocationsEqualARB`. They are core in 4.60 with no suffix.
    GroupVote = (0, 0),
    /// `anyThreadNV`, `allThreadsNV`, `allThreadsEqualNV`.
    ThreadVote = (0, 0),
    /// `ballotARB`, `readInvocationARB`, `readFirstInvocationARB`, `gl_SubGroupSizeARB`,
    /// `gl_SubGroupInvocationARB`, `gl_SubGroupEqMaskARB` and its kin.
    ShaderBallot = (0, 0),
    /// `gl_SubgroupSize`, `gl_SubgroupInvocationID`, `gl_NumSubgroups`, `gl_SubgroupID`, `subgroupElect`, the barriers.
    SubgroupBasic = (0, 0),
    /// `subgroupAll`, `subgroupAny`, `subgroupAllEqual`.
    SubgroupVote = (0, 0),
    /// `subgroupAdd`, `subgroupInclusiveAdd`, `subgroupExclusiveAdd` and their kin.
    SubgroupArithmetic = (0, 0),
    /// `subgroupBallot` and what reads one, `subgroupBroadcast`, `subgroupBroadcastFirst`, `gl_SubgroupEqMask` and its kin.
    SubgroupBallot = (0, 0),
    /// `subgroupShuffle`, `subgroupShuffleXor`.
    SubgroupShuffle = (0, 0),
    /// `subgroupShuffleUp`, `subgroupShuffleDown`.
    SubgroupShuffleRelative = (0, 0),
    /// `subgroupRotate`, `subgroupClusteredRotate`.
    SubgroupRotate = (0, 0),
    /// `subgroupClusteredAdd` and its kin.
    SubgroupClustered = (0, 0),
    /// `subgroupQuadBroadcast`, `subgroupQuadSwapHorizontal` and its kin.
    SubgroupQuad = (0, 0),
    /// The subgroup functions on 64-bit integers.
    SubgroupInt64 = (0, 0),
    /// The same on the narrow types.
    SubgroupInt8 = (0, 0),
    SubgroupInt16 = (0, 0),
    SubgroupFloat16 = (0, 0),
}

/// A set of features. Each has a byte, so that a test is one load.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Features([bool; ES_SINCE.len()]);

impl Features {
    pub const NONE: Self = Self([false; _]);

    /// Makes it those of a version.
    pub fn reset(&mut self, version: u16, is_es: bool) {
        let (table, version) = (if is_es { ES_SINCE } else { DESKTOP_SINCE }, Since::new(version));
        self.0.iter_mut().zip(table).for_each(|(has, &first)| *has = first <= version);
    }

    #[inline]
    pub fn contains(&self, feature: Feature) -> bool {
        self.0[feature as usize]
    }

    pub fn remove_all(&mut self, others: &Self) {
        self.0.iter_mut().zip(&others.0).for_each(|(has, other)| *has &= !other);
    }

    pub fn insert(&mut self, feature: Feature) {
        self.0[feature as usize] = true;
    }
}

//! The capabilities that a module may declare.

use spirv::Capability;

pub fn is_supported(capability: Capability) -> bool {
    use Capability::*;
    let is_narrow = matches!(
        capability,
        Int8 | Int16
            | Float16
            | StorageBuffer8BitAccess
            | UniformAndStorageBuffer8BitAccess
            | StoragePushConstant8
            | StorageBuffer16BitAccess
            | UniformAndStorageBuffer16BitAccess
            | StoragePushConstant16
            | StorageInputOutput16
    );
    let is_khr = matches!(
        capability,
        DenormPreserve | DenormFlushToZero | RoundingModeRTE | RoundingModeRTZ
            // Integer dot products
            | DotProduct | DotProductInputAll | DotProductInput4x8Bit | DotProductInput4x8BitPacked
            // Atomics on floats
            | AtomicFloat32AddEXT | AtomicFloat32MinMaxEXT | AtomicFloat64AddEXT | AtomicFloat64MinMaxEXT
            | GroupNonUniformRotateKHR
    );
    if cfg!(feature = "narrow-types") && is_narrow || cfg!(feature = "khr-extensions") && is_khr {
        return true;
    }
    matches!(
        capability,
        // Stages and what passes between them
        Matrix | Shader | Geometry | Tessellation | TessellationPointSize | GeometryPointSize
            | GeometryStreams | TransformFeedback | ClipDistance | CullDistance | MultiViewport
            | ShaderLayer | ShaderViewportIndex | ShaderViewportIndexLayerEXT | DrawParameters
            | DeviceGroup | Linkage
            // Fragments
            | SampleRateShading | DerivativeControl | InterpolationFunction | InputAttachment
            | SampleMaskPostDepthCoverage | DemoteToHelperInvocation | StencilExportEXT
            // Numbers and memory
            | Float64 | Int64 | Int64Atomics | AtomicStorage | AtomicStorageOps | ShaderClockKHR
            | SignedZeroInfNanPreserve | VulkanMemoryModel | VulkanMemoryModelDeviceScope
            | UniformDecoration | ExpectAssumeKHR
            // Any build can pass pointers to functions.
            | VariablePointers | VariablePointersStorageBuffer
            // Textures and images
            | ImageGatherExtended | ImageQuery | Sampled1D | Image1D | SampledRect | ImageRect
            | SampledBuffer | ImageBuffer | SampledCubeArray | ImageCubeArray | ImageMSArray
            | StorageImageMultisample | StorageImageExtendedFormats | BindlessTextureNV
            | StorageImageReadWithoutFormat | StorageImageWriteWithoutFormat
            // Arrays of resources
            | UniformBufferArrayDynamicIndexing | UniformBufferArrayNonUniformIndexing
            | StorageBufferArrayDynamicIndexing | StorageBufferArrayNonUniformIndexing
            | SampledImageArrayDynamicIndexing | SampledImageArrayNonUniformIndexing
            | StorageImageArrayDynamicIndexing | StorageImageArrayNonUniformIndexing
            | InputAttachmentArrayDynamicIndexing | InputAttachmentArrayNonUniformIndexing
            | UniformTexelBufferArrayDynamicIndexing | UniformTexelBufferArrayNonUniformIndexing
            | StorageTexelBufferArrayDynamicIndexing | StorageTexelBufferArrayNonUniformIndexing
            | ShaderNonUniform | RuntimeDescriptorArray
            // Subgroups
            | SubgroupBallotKHR | SubgroupVoteKHR | GroupNonUniform | GroupNonUniformVote
            | GroupNonUniformBallot | GroupNonUniformShuffle | GroupNonUniformShuffleRelative
            | GroupNonUniformQuad | GroupNonUniformArithmetic | GroupNonUniformClustered
    )
}

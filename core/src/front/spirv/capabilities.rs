//! The capabilities that a module may declare.

macro_rules! numbers {
    ($($name:ident)*) => { &[$(spirv::Capability::$name as u16),*] };
}

const IN_ANY_BUILD: &[u16] = numbers! {
    // Stages and what passes between them
    Matrix Shader Geometry Tessellation TessellationPointSize GeometryPointSize
    GeometryStreams TransformFeedback ClipDistance CullDistance MultiViewport
    ShaderLayer ShaderViewportIndex ShaderViewportIndexLayerEXT DrawParameters
    DeviceGroup Linkage
    // Fragments
    SampleRateShading DerivativeControl InterpolationFunction InputAttachment
    SampleMaskPostDepthCoverage DemoteToHelperInvocation StencilExportEXT
    // Numbers and memory
    Float64 Int64 Int64Atomics AtomicStorage AtomicStorageOps ShaderClockKHR
    SignedZeroInfNanPreserve VulkanMemoryModel VulkanMemoryModelDeviceScope
    UniformDecoration ExpectAssumeKHR
    // Any build can pass pointers to functions.
    VariablePointers VariablePointersStorageBuffer
    // Textures and images
    ImageGatherExtended ImageQuery Sampled1D Image1D SampledRect ImageRect
    SampledBuffer ImageBuffer SampledCubeArray ImageCubeArray ImageMSArray
    StorageImageMultisample StorageImageExtendedFormats BindlessTextureNV
    StorageImageReadWithoutFormat StorageImageWriteWithoutFormat
    // Arrays of resources
    UniformBufferArrayDynamicIndexing UniformBufferArrayNonUniformIndexing
    StorageBufferArrayDynamicIndexing StorageBufferArrayNonUniformIndexing
    SampledImageArrayDynamicIndexing SampledImageArrayNonUniformIndexing
    StorageImageArrayDynamicIndexing StorageImageArrayNonUniformIndexing
    InputAttachmentArrayDynamicIndexing InputAttachmentArrayNonUniformIndexing
    UniformTexelBufferArrayDynamicIndexing UniformTexelBufferArrayNonUniformIndexing
    StorageTexelBufferArrayDynamicIndexing StorageTexelBufferArrayNonUniformIndexing
    ShaderNonUniform RuntimeDescriptorArray
    // Subgroups
    SubgroupBallotKHR SubgroupVoteKHR GroupNonUniform GroupNonUniformVote
    GroupNonUniformBallot GroupNonUniformShuffle GroupNonUniformShuffleRelative
    GroupNonUniformQuad GroupNonUniformArithmetic GroupNonUniformClustered
};

const NARROW: &[u16] = numbers! {
    Int8 Int16 Float16 StorageInputOutput16
    StorageBuffer8BitAccess UniformAndStorageBuffer8BitAccess StoragePushConstant8
    StorageBuffer16BitAccess UniformAndStorageBuffer16BitAccess StoragePushConstant16
};

const KHR: &[u16] = numbers! {
    DenormPreserve DenormFlushToZero RoundingModeRTE RoundingModeRTZ
    // Integer dot products
    DotProduct DotProductInputAll DotProductInput4x8Bit DotProductInput4x8BitPacked
    // Atomics on floats
    AtomicFloat32AddEXT AtomicFloat32MinMaxEXT AtomicFloat64AddEXT AtomicFloat64MinMaxEXT
    GroupNonUniformRotateKHR
};

pub fn is_supported(capability: u32) -> bool {
    let is_in = |numbers: &[u16]| numbers.iter().any(|&number| capability == number.into());
    is_in(IN_ANY_BUILD)
        || cfg!(feature = "narrow-types") && is_in(NARROW)
        || cfg!(feature = "khr-extensions") && is_in(KHR)
}

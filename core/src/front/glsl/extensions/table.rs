//! The extensions that `#extension` can name, each without its `GL_`.

use super::Home::{Any, FirstEs, OpenGl, Vulkan};
use super::Works::{self, Always, Never, Partly, With};
use super::{Extension, Row};
use crate::chip::capabilities::facilities::Facility as Chip;
use crate::front::glsl::language::Feature::{self, *};
use crate::front::glsl::language::Versions;

const DESKTOP: (u16, u16) = (110, 0);
const ES: (u16, u16) = (0, 100);
const BOTH: (u16, u16) = (110, 100);

const HAS_KHR: bool = cfg!(feature = "khr-extensions");
const HAS_NARROW: bool = cfg!(feature = "narrow-types");

const fn narrow(works: Works) -> Works {
    if HAS_NARROW { works } else { Never }
}

const fn float_atomics(needed: Chip) -> Works {
    if HAS_KHR { With(needed) } else { Partly }
}

const fn row(
    name: &'static str,
    (desktop, es): (u16, u16),
    works: Works,
    features: &'static [Feature],
) -> Row {
    let since = Versions::new(desktop, es);
    Row { name, extension: Extension { since, works, home: Any, features_end: 0 }, features }
}

#[rustfmt::skip]
pub const TABLE: &[Row] = &[
    // Desktop extensions that later versions took in
    row("ARB_arrays_of_arrays", DESKTOP, Always, &[ArraysOfArrays]),
    row("ARB_compatibility", DESKTOP, Always, &[Compatibility]).only(OpenGl),
    row("ARB_compute_shader", DESKTOP, With(Chip::ShaderModel5), &[ComputeShader]),
    row("ARB_conservative_depth", DESKTOP, Always, &[ConservativeDepth]),
    row("AMD_conservative_depth", DESKTOP, Always, &[ConservativeDepth]),
    row("ARB_cull_distance", DESKTOP, Always, &[CullDistance]),
    row("ARB_derivative_control", DESKTOP, With(Chip::ShaderModel5), &[DerivativeControl]),
    row("ARB_draw_buffers", DESKTOP, Always, &[]),
    row("ARB_draw_instanced", DESKTOP, Always, &[DrawInstanced]),
    row("EXT_draw_instanced", BOTH, Always, &[DrawInstanced]),
    row("ARB_enhanced_layouts", DESKTOP, Always, &[EnhancedLayouts]),
    row("ARB_ES3_1_compatibility", DESKTOP, With(Chip::ShaderModel5), &[Es31Compatibility, IntegerMix]),
    row("ARB_ES3_2_compatibility", DESKTOP, With(Chip::Tessellation), &[PrimitiveBoundingBox]),
    row("ARB_explicit_attrib_location", DESKTOP, Always, &[ExplicitAttribLocation]),
    row("ARB_explicit_uniform_location", DESKTOP, Always, &[ExplicitUniformLocation]).only(OpenGl),
    row("ARB_fragment_coord_conventions", DESKTOP, Always, &[FragmentCoordConventions]),
    row("ARB_fragment_layer_viewport", DESKTOP, Always, &[FragmentLayerViewport]),
    row("ARB_gpu_shader5", DESKTOP, With(Chip::ShaderModel5), &[
        GpuShader5, Precise, ImplicitIntToUint, IntegerFunctions, BitEncoding, Packing,
        TextureGather, MultisampleInterpolation,
    ]),
    row("ARB_gpu_shader_fp64", DESKTOP, With(Chip::Doubles), &[Fp64, ImplicitConversions]),
    row("ARB_sample_shading", DESKTOP, Always, &[SampleVariables]),
    row("ARB_separate_shader_objects", DESKTOP, Always, &[SeparateShaderObjects]),
    row("ARB_shader_subroutine", DESKTOP, Always, &[Subroutine]).only(OpenGl),
    row("ARB_shader_atomic_counters", DESKTOP, With(Chip::ShaderModel5), &[AtomicCounters]).only(OpenGl),
    row("ARB_shader_atomic_counter_ops", DESKTOP, With(Chip::ShaderModel5), &[AtomicCounterOps]).only(OpenGl),
    row("ARB_shader_bit_encoding", DESKTOP, Always, &[BitEncoding]),
    row("ARB_shader_draw_parameters", DESKTOP, Always, &[DrawParameters]),
    row("ARB_shader_group_vote", DESKTOP, With(Chip::Votes), &[GroupVote]),
    row("ARB_shader_image_load_store", DESKTOP, With(Chip::ShaderModel5), &[
        ImageLoadStore, ImageAtomics, ImageFormats,
    ]),
    row("ARB_shader_image_size", DESKTOP, With(Chip::ShaderModel5), &[ImageSize]),
    row("ARB_shader_precision", DESKTOP, Always, &[]),
    row("ARB_shader_storage_buffer_object", DESKTOP, With(Chip::ShaderModel5), &[StorageBufferObject]),
    row("ARB_shader_texture_image_samples", DESKTOP, Always, &[TextureImageSamples]),
    row("ARB_shader_texture_lod", DESKTOP, Always, &[ShaderTextureLod]),
    row("ARB_shading_language_420pack", DESKTOP, Always, &[ShadingLanguage420Pack]),
    row("ARB_shading_language_packing", DESKTOP, Always, &[Packing]),
    row("ARB_tessellation_shader", DESKTOP, With(Chip::Tessellation), &[TessellationShader]),
    row("ARB_texture_cube_map_array", DESKTOP, With(Chip::ShaderModel5), &[TextureCubeMapArray]),
    row("ARB_texture_gather", DESKTOP, With(Chip::Gathers), &[TextureGather]),
    row("ARB_texture_multisample", DESKTOP, Always, &[TextureMultisample, TextureMultisampleArray]),
    row("ARB_texture_query_levels", DESKTOP, Always, &[TextureQueryLevels]),
    row("ARB_texture_query_lod", DESKTOP, Always, &[TextureQueryLod]),
    row("ARB_texture_rectangle", DESKTOP, Always, &[TextureRectangle]),
    row("ARB_uniform_buffer_object", DESKTOP, Always, &[UniformBufferObject]),
    row("ARB_vertex_attrib_64bit", DESKTOP, With(Chip::Doubles), &[VertexAttrib64, Fp64]),
    row("ARB_viewport_array", DESKTOP, Always, &[ViewportArray]),
    row("EXT_texture_array", DESKTOP, Always, &[TextureArray]),
    row("MESA_shader_integer_functions", (130, 300), Always, &[IntegerFunctions, ImplicitIntToUint]),
    // Other desktop extensions
    row("ARB_bindless_texture", DESKTOP, With(Chip::Bindless), &[Bindless]),
    row("ARB_gpu_shader_int64", DESKTOP, Always, &[Int64]),
    row("AMD_gpu_shader_int64", DESKTOP, Always, &[Int64]),
    row("ARB_post_depth_coverage", DESKTOP, With(Chip::PostDepthCoverage), &[PostDepthCoverage]),
    row("ARB_shader_ballot", DESKTOP, With(Chip::Shuffles), &[ShaderBallot]),
    row("ARB_shader_clock", DESKTOP, With(Chip::Clock), &[ShaderClock]),
    row("ARB_shader_stencil_export", DESKTOP, With(Chip::StencilExport), &[StencilExport]),
    row("AMD_shader_stencil_export", DESKTOP, With(Chip::StencilExport), &[StencilExport]),
    row("ARB_shader_viewport_layer_array", DESKTOP, With(Chip::EarlyLayer), &[VertexLayer, VertexViewportIndex]),
    row("AMD_vertex_shader_layer", DESKTOP, With(Chip::EarlyLayer), &[VertexLayer]),
    row("AMD_vertex_shader_viewport_index", DESKTOP, With(Chip::EarlyLayer), &[VertexViewportIndex]),
    row("AMD_shader_trinary_minmax", DESKTOP, Always, &[TrinaryMinMax]),
    row("AMD_texture_texture4", DESKTOP, With(Chip::Gathers), &[Texture4]),
    row("EXT_shader_atomic_int64", DESKTOP, With(Chip::Atomics64), &[AtomicInt64]),
    row("NV_shader_atomic_int64", DESKTOP, With(Chip::Atomics64), &[AtomicInt64]),
    row("EXT_shader_atomic_float", BOTH, float_atomics(Chip::Atomics64), &[AtomicFloat]),
    row("NV_shader_atomic_float", BOTH, float_atomics(Chip::ShaderModel5), &[AtomicFloat]),
    row("NV_shader_atomic_float64", DESKTOP, float_atomics(Chip::Atomics64), &[AtomicFloat]),
    row("EXT_shader_image_load_formatted", DESKTOP, With(Chip::ShaderModel5), &[ImageLoadFormatted]),
    row("EXT_shader_realtime_clock", DESKTOP, With(Chip::Clock), &[RealtimeClock]),
    row("NV_desktop_lowp_mediump", DESKTOP, Always, &[]),
    row("EXT_integer_dot_product", (450, 300), if HAS_KHR { Always } else { Never }, &[IntegerDotProduct]),
    row("KHR_blend_equation_advanced", BOTH, Always, &[BlendEquationAdvanced]),
    // OpenGL ES
    row("EXT_blend_func_extended", ES, Always, &[BlendFuncExtended]),
    row("EXT_clip_cull_distance", (0, 300), Always, &[ClipDistance, CullDistance]),
    row("EXT_conservative_depth", (0, 300), Always, &[ConservativeDepth]),
    row("EXT_draw_buffers", ES, Always, &[DrawBuffers]).only(FirstEs),
    row("EXT_frag_depth", ES, Always, &[FragDepth]).only(FirstEs),
    row("EXT_separate_shader_objects", ES, Always, &[SeparateShaderObjects, ExplicitAttribLocation]),
    row("EXT_shader_implicit_conversions", (0, 310), Always, &[ImplicitConversions, ImplicitIntToUint]),
    row("EXT_shader_texture_lod", ES, Always, &[ShaderTextureLod]).only(FirstEs),
    row("EXT_shadow_samplers", ES, Always, &[ShadowSamplers]).only(FirstEs),
    row("NV_image_formats", (0, 310), With(Chip::ShaderModel5), &[ImageFormats]),
    row("NV_shader_noperspective_interpolation", (0, 300), Always, &[NoPerspective]),
    row("OES_EGL_image_external", ES, Always, &[ExternalImage]),
    row("OES_EGL_image_external_essl3", (0, 300), Always, &[ExternalImage]),
    row("OES_sample_variables", (0, 300), Always, &[SampleVariables]),
    row("OES_shader_image_atomic", (0, 310), With(Chip::ShaderModel5), &[ImageAtomics]),
    row("OES_shader_multisample_interpolation", (0, 300), With(Chip::ShaderModel5), &[MultisampleInterpolation]),
    row("OES_standard_derivatives", ES, Always, &[StandardDerivatives]),
    row("OES_texture_3D", ES, Always, &[Texture3d]).only(FirstEs),
    row("OES_texture_storage_multisample_2d_array", (0, 310), Always, &[TextureMultisampleArray]),
    row("OES_viewport_array", (0, 310), Always, &[ViewportArray]),
    row("EXT_geometry_point_size", (0, 310), Always, &[GeometryPointSize, GeometryShader, IoBlocks]),
    row("OES_geometry_point_size", (0, 310), Always, &[GeometryPointSize, GeometryShader, IoBlocks]),
    row("EXT_geometry_shader", (0, 310), Always, &[GeometryShader, IoBlocks]),
    row("OES_geometry_shader", (0, 310), Always, &[GeometryShader, IoBlocks]),
    row("EXT_gpu_shader5", (0, 310), With(Chip::ShaderModel5), &[GpuShader5, Precise]),
    row("OES_gpu_shader5", (0, 310), With(Chip::ShaderModel5), &[GpuShader5, Precise]),
    row("EXT_primitive_bounding_box", (0, 310), With(Chip::Tessellation), &[PrimitiveBoundingBox]),
    row("OES_primitive_bounding_box", (0, 310), With(Chip::Tessellation), &[PrimitiveBoundingBox]),
    row("EXT_shader_io_blocks", (0, 310), Always, &[IoBlocks]),
    row("OES_shader_io_blocks", (0, 310), Always, &[IoBlocks]),
    row("EXT_tessellation_point_size", (0, 310), With(Chip::Tessellation), &[
        TessellationPointSize, TessellationShader, IoBlocks, Precise,
    ]),
    row("OES_tessellation_point_size", (0, 310), With(Chip::Tessellation), &[
        TessellationPointSize, TessellationShader, IoBlocks, Precise,
    ]),
    row("EXT_tessellation_shader", (0, 310), With(Chip::Tessellation), &[TessellationShader, IoBlocks, Precise]),
    row("OES_tessellation_shader", (0, 310), With(Chip::Tessellation), &[TessellationShader, IoBlocks, Precise]),
    row("EXT_texture_buffer", (0, 310), Always, &[TextureBuffer]),
    row("OES_texture_buffer", (0, 310), Always, &[TextureBuffer]),
    row("EXT_texture_cube_map_array", (0, 310), With(Chip::ShaderModel5), &[TextureCubeMapArray]),
    row("OES_texture_cube_map_array", (0, 310), With(Chip::ShaderModel5), &[TextureCubeMapArray]),
    row("ANDROID_extension_pack_es31a", (0, 310), With(Chip::Tessellation), &[
        BlendEquationAdvanced, SampleVariables, ImageAtomics, MultisampleInterpolation,
        TextureMultisampleArray, GeometryShader, GpuShader5, PrimitiveBoundingBox, TextureBuffer,
        TextureCubeMapArray, TessellationShader, IoBlocks, Precise,
    ]),
    // For both
    row("ARB_shading_language_include", BOTH, Always, &[]),
    row("GOOGLE_cpp_style_line_directive", BOTH, Always, &[]),
    row("GOOGLE_include_directive", BOTH, Always, &[]),
    row("EXT_control_flow_attributes", BOTH, Always, &[ControlFlowAttributes]),
    row("EXT_control_flow_attributes2", BOTH, Always, &[ControlFlowAttributes]),
    row("EXT_demote_to_helper_invocation", BOTH, Always, &[Demote]),
    row("EXT_nonuniform_qualifier", BOTH, if HAS_KHR { Always } else { Partly }, &[NonUniform]),
    row("EXT_device_group", (140, 310), Always, &[DeviceGroup]),
    row("EXT_expect_assume", BOTH, Always, &[ExpectAssume]),
    row("EXT_null_initializer", (140, 310), Always, &[NullInitializer]),
    row("EXT_post_depth_coverage", BOTH, With(Chip::PostDepthCoverage), &[PostDepthCoverage]),
    row("EXT_samplerless_texture_functions", BOTH, Always, &[SamplerlessTextureFunctions]).only(Vulkan),
    row("EXT_scalar_block_layout", BOTH, Always, &[ScalarBlockLayout]),
    row("EXT_shader_explicit_arithmetic_types_float32", BOTH, Always, &[ExplicitTypes]),
    row("EXT_shader_explicit_arithmetic_types_float64", BOTH, With(Chip::Doubles), &[ExplicitTypes, Fp64]),
    row("EXT_shader_explicit_arithmetic_types_int32", BOTH, Always, &[ExplicitTypes]),
    row("EXT_shader_explicit_arithmetic_types_int64", BOTH, Always, &[ExplicitTypes, Int64]),
    row("EXT_shader_integer_mix", (130, 300), Always, &[IntegerMix]),
    row("EXT_shader_non_constant_global_initializers", BOTH, Always, &[NonConstantGlobalInitializers]),
    row("EXT_shader_subgroup_extended_types_int64", (140, 310), With(Chip::Shuffles), &[
        SubgroupInt64, ExplicitTypes, Int64,
    ]),
    row("EXT_spec_constant_composites", BOTH, Always, &[]),
    row("EXT_terminate_invocation", BOTH, Always, &[TerminateInvocation]),
    row("EXT_texture_offset_non_const", (130, 300), With(Chip::VariableOffsets), &[TextureOffsetNonConst]),
    row("EXT_texture_shadow_lod", (130, 300), With(Chip::ShadowLevels), &[TextureShadowLod]),
    row("KHR_memory_scope_semantics", BOTH, With(Chip::ShaderModel5), &[MemoryScopeSemantics]),
    row("KHR_shader_subgroup_basic", (140, 310), With(Chip::Votes), &[SubgroupBasic]),
    row("KHR_shader_subgroup_vote", (140, 310), With(Chip::Shuffles), &[SubgroupBasic, SubgroupVote]),
    row("KHR_shader_subgroup_arithmetic", (140, 310), With(Chip::Shuffles), &[SubgroupBasic, SubgroupArithmetic]),
    row("KHR_shader_subgroup_ballot", (140, 310), With(Chip::Shuffles), &[SubgroupBasic, SubgroupBallot]),
    row("KHR_shader_subgroup_clustered", (140, 310), With(Chip::Shuffles), &[SubgroupBasic, SubgroupClustered]),
    row("KHR_shader_subgroup_quad", (140, 310), With(Chip::Shuffles), &[SubgroupBasic, SubgroupQuad]),
    row("KHR_shader_subgroup_shuffle", (140, 310), With(Chip::Shuffles), &[SubgroupBasic, SubgroupShuffle]),
    row("KHR_shader_subgroup_rotate", (140, 310), With(Chip::Shuffles), &[SubgroupBasic, SubgroupRotate]),
    row("KHR_shader_subgroup_shuffle_relative", (140, 310), With(Chip::Shuffles), &[
        SubgroupBasic, SubgroupShuffleRelative,
    ]),
    row("AMD_shader_early_and_late_fragment_tests", BOTH, Always, &[EarlyAndLateTests]),
    row("EXT_nontemporal_keyword", BOTH, Always, &[Nontemporal]),
    row("EXT_optional_input_attachment_index", BOTH, Always, &[OptionalAttachmentIndex]),
    row("EXT_uniform_buffer_unsized_array", BOTH, Always, &[UnsizedUniformArray]),
    row("NV_explicit_typecast", BOTH, Always, &[ExplicitTypecast]),
    // Read, but with less effect than they promise
    row("EXT_debug_printf", BOTH, Partly, &[DebugPrintf]),
    row("EXT_function_control_attributes", BOTH, Partly, &[FunctionAttributes]),
    row("EXT_gpu_shader4", DESKTOP, Partly, &[GpuShader4, Integers, NoPerspective, TextureArray, TextureBuffer]),
    row("EXT_maximal_reconvergence", (140, 310), Partly, &[FunctionAttributes]),
    row("EXT_shader_atomic_float2", BOTH, Partly, &[AtomicFloat, AtomicFloatMinMax]),
    row("EXT_shader_explicit_arithmetic_types", BOTH, if HAS_NARROW { With(Chip::Doubles) } else { Partly }, &[
        ExplicitTypes, Int64, Fp64, Int8Storage, Int16Storage, Float16Storage, Int8, Int16, Float16,
    ]),
    row("EXT_subgroup_uniform_control_flow", (140, 310), Partly, &[FunctionAttributes]),
    row("NV_gpu_shader5", DESKTOP, Partly, &[
        Int8Storage, Int16Storage, Float16Storage, Int8, Int16, Float16,
        ExplicitTypes, Int64, GpuShader5, Precise, ImplicitIntToUint, IntegerFunctions,
        BitEncoding, Packing, TextureGather, MultisampleInterpolation, ThreadVote,
        TextureOffsetNonConst,
    ]),
    row("NV_viewport_array2", BOTH, Partly, &[VertexLayer, VertexViewportIndex, ViewportMask]),
    // Refused by name where they are used
    row("ARB_compute_variable_group_size", DESKTOP, Never, &[VariableGroupSize]),
    row("ARB_sparse_texture2", DESKTOP, Never, &[SparseTexture]),
    row("ARB_sparse_texture_clamp", DESKTOP, Never, &[SparseTexture]),
    // Numbers of 8 and 16 bits
    row("AMD_gpu_shader_half_float", DESKTOP, narrow(Always), &[Float16Storage, Float16]),
    row("AMD_gpu_shader_int16", DESKTOP, narrow(Always), &[Int16Storage, Int16]),
    row("EXT_shader_16bit_storage", BOTH, narrow(Always), &[Int16Storage, Float16Storage]),
    row("EXT_shader_8bit_storage", BOTH, narrow(Always), &[Int8Storage]),
    row("EXT_shader_explicit_arithmetic_types_float16", BOTH, narrow(Always), &[Float16Storage, Float16]),
    row("EXT_shader_explicit_arithmetic_types_int16", BOTH, narrow(Always), &[Int16Storage, Int16]),
    row("EXT_shader_explicit_arithmetic_types_int8", BOTH, narrow(Always), &[Int8Storage, Int8]),
    row("EXT_shader_subgroup_extended_types_float16", (140, 310), narrow(With(Chip::Shuffles)), &[
        SubgroupFloat16, Float16Storage, Float16,
    ]),
    row("EXT_shader_subgroup_extended_types_int16", (140, 310), narrow(With(Chip::Shuffles)), &[
        SubgroupInt16, Int16Storage, Int16,
    ]),
    row("EXT_shader_subgroup_extended_types_int8", (140, 310), narrow(With(Chip::Shuffles)), &[
        SubgroupInt8, Int8Storage, Int8,
    ]),
];

/// Those of which nothing is read. A shader may still require one that it does not use, as shaders that
/// share a header do.
#[rustfmt::skip]
pub const FOREIGN: &[&str] = &[
    "3DL_array_objects", "AMD_gcn_shader", "AMD_gpu_shader_half_float_fetch", "AMD_shader_ballot",
    "AMD_shader_explicit_vertex_parameter", "AMD_shader_fragment_mask", "AMD_shader_image_load_store_lod",
    "AMD_texture_gather_bias_lod", "ARB_fragment_shader_interlock", "ARM_shader_core_builtins", "ARM_tensors",
    "ARM_tensors_bfloat16", "ARM_tensors_float_e4m3", "ARM_tensors_float_e5m2", "EXT_YUV_target", "EXT_abort",
    "EXT_bfloat16", "EXT_buffer_reference", "EXT_buffer_reference2", "EXT_buffer_reference_uvec2",
    "EXT_cooperative_matrix_maintenance1", "EXT_descriptor_heap", "EXT_float_e2m1", "EXT_float_e2m3",
    "EXT_float_e3m2", "EXT_float_e4m3", "EXT_float_e5m2", "EXT_float_mxint8", "EXT_float_ue8m0",
    "EXT_fragment_invocation_density", "EXT_fragment_shader_barycentric", "EXT_fragment_shading_rate",
    "EXT_long_vector", "EXT_mesh_shader", "EXT_multiview", "EXT_opacity_micromap",
    "EXT_opacity_micromap_ray_query_mode", "EXT_ray_cull_mask", "EXT_ray_flags_primitive_culling",
    "EXT_ray_query", "EXT_ray_tracing", "EXT_ray_tracing_position_fetch", "EXT_shader_64bit_indexing",
    "EXT_shader_framebuffer_fetch", "EXT_shader_framebuffer_fetch_non_coherent", "EXT_shader_image_int64",
    "EXT_shader_invocation_reorder", "EXT_shader_quad_control", "EXT_shader_tile_image",
    "EXT_shared_memory_block", "EXT_spirv_intrinsics", "EXT_split_barrier", "EXT_structured_descriptor_heap",
    "INTEL_shader_integer_functions2", "KHR_compute_shader_derivatives", "KHR_cooperative_matrix",
    "NVX_multiview_per_view_attributes", "NV_cluster_acceleration_structure", "NV_compute_shader_derivatives",
    "NV_conservative_raster_underestimation", "NV_cooperative_matrix", "NV_cooperative_matrix2",
    "NV_cooperative_matrix_decode_vector", "NV_cooperative_vector", "NV_displacement_micromap",
    "NV_fragment_shader_barycentric", "NV_geometry_shader_passthrough", "NV_integer_cooperative_matrix",
    "NV_linear_swept_spheres", "NV_mesh_shader", "NV_push_constant_bank", "NV_ray_tracing",
    "NV_ray_tracing_motion_blur", "NV_sample_mask_override_coverage", "NV_shader_atomic_fp16_vector",
    "NV_shader_invocation_reorder", "NV_shader_sm_builtins", "NV_shader_subgroup_partitioned",
    "NV_shader_texture_footprint", "NV_shading_rate_image", "NV_stereo_view_rendering", "OVR_multiview",
    "OVR_multiview2", "QCOM_cooperative_matrix_conversion", "QCOM_image_processing", "QCOM_image_processing2",
    "QCOM_image_processing3", "QCOM_multiple_wait_queues", "QCOM_tile_shading",
];

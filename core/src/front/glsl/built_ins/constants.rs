//! The built-in constants: the target's limits, the workgroup's size and the memory model's words.

use super::variables::MAX_OPEN_LENGTH;
use crate::chip::capabilities::facilities::Facility;
use crate::error::{Result, malformed, require};
use crate::front::glsl::check::uniform::COUNTER_BINDINGS;
use crate::front::glsl::language::Feature as F;
use crate::front::glsl::language::{Condition, Language, always, with};
use crate::front::glsl::lexicon::{is_among, lexicon};
use crate::front::glsl::names::Name;
use crate::front::glsl::reader::Reader;
use crate::front::glsl::ty::Base;
use crate::front::shared::limits::MAX_PATCH_VERTICES;
use crate::front::shared::system::COLOR_TARGETS;
use crate::interface::FEEDBACK_BUFFERS;
use crate::interface::Stage;

/// A limit on NVIDIA's chips, on Evergreen and Cayman, and on R600 and R700.
type Limit = [i16; 3];

const fn same(value: u32) -> Limit {
    [value as i16; 3]
}

const TEXTURES: Limit = [32, 16, 16];
const IMAGES: Limit = [8, 8, 0];
/// TeraScale writes memory only from fragment and compute shaders.
const EARLY_IMAGES: Limit = [8, 0, 0];
const COUNTERS: Limit = [4096, 4096, 0];
const EARLY_COUNTERS: Limit = [4096, 0, 0];
const COUNTER_BUFFERS: Limit = [COUNTER_BINDINGS as i16, COUNTER_BINDINGS as i16, 0];
const EARLY_COUNTER_BUFFERS: Limit = [COUNTER_BINDINGS as i16, 0, 0];
const VARYING_WORDS: Limit = [124, 128, 128];
const VARYING_VECTORS: Limit = [31, 32, 32];
/// One constant buffer.
const UNIFORM_WORDS: Limit = same(16384);

const IS_DESKTOP: Condition = |it| !it.is_es();
const HAS_VECTORS: Condition = |it| it.since(410, 100);
const HAS_VARYING_VECTORS: Condition = |it| it.since(410, 100) && !it.since(0, 300);
const IS_ES3: Condition = |it| it.since(0, 300);
const HAS_VARYING_FLOATS: Condition = |it| it.is_compatibility() || !it.since(420, 100);
const SINCE_130: Condition = |it| it.since(130, 0);
const HAS_OFFSETS: Condition = |it| it.since(130, 300) || it.has(F::GpuShader4);
const SINCE_150: Condition = |it| it.since(150, 0);

/// The names have no `gl_`.
#[rustfmt::skip]
const TABLE: &[(&str, (Condition, Limit))] = &[
    ("MaxVertexAttribs", (always, [32, 16, 16])),
    ("MaxTextureImageUnits", (always, TEXTURES)),
    ("MaxVertexTextureImageUnits", (always, TEXTURES)),
    ("MaxCombinedTextureImageUnits", (always, [160, 48, 48])),
    ("MaxVertexUniformComponents", (IS_DESKTOP, UNIFORM_WORDS)),
    ("MaxFragmentUniformComponents", (IS_DESKTOP, UNIFORM_WORDS)),
    ("MaxVertexUniformVectors", (HAS_VECTORS, same(4096))),
    ("MaxFragmentUniformVectors", (HAS_VECTORS, same(4096))),
    ("MaxVaryingVectors", (HAS_VARYING_VECTORS, VARYING_VECTORS)),
    ("MaxVertexOutputVectors", (IS_ES3, VARYING_VECTORS)),
    ("MaxFragmentInputVectors", (IS_ES3, VARYING_VECTORS)),
    ("MaxVaryingFloats", (HAS_VARYING_FLOATS, VARYING_WORDS)),
    ("MaxVaryingComponents", (SINCE_130, VARYING_WORDS)),
    ("MinProgramTexelOffset", (HAS_OFFSETS, [-8; 3])),
    ("MaxProgramTexelOffset", (HAS_OFFSETS, same(7))),
    ("MaxVertexOutputComponents", (SINCE_150, VARYING_WORDS)),
    ("MaxFragmentInputComponents", (SINCE_150, VARYING_WORDS)),
    ("MaxGeometryVaryingComponents", (SINCE_150, VARYING_WORDS)),
    ("MaxLights", (Language::is_compatibility, same(MAX_OPEN_LENGTH))),
    ("MaxClipPlanes", (Language::is_compatibility, same(MAX_OPEN_LENGTH))),
    ("MaxTextureUnits", (Language::is_compatibility, same(MAX_OPEN_LENGTH))),
    ("MaxTextureCoords", (Language::is_compatibility, same(MAX_OPEN_LENGTH))),
    ("MaxClipDistances", (with!(ClipDistance), same(MAX_OPEN_LENGTH))),
    ("MaxCullDistances", (with!(CullDistance), same(MAX_OPEN_LENGTH))),
    ("MaxCombinedClipAndCullDistances", (with!(CullDistance), same(MAX_OPEN_LENGTH))),
    ("MaxDualSourceDrawBuffersEXT", (with!(BlendFuncExtended), same(1))),
    ("MaxViewports", (with!(ViewportArray), same(16))),
    ("MaxSamples", (with!(SampleVariables | Es31Compatibility), same(8))),
    ("MaxTransformFeedbackBuffers", (with!(EnhancedLayouts), same(FEEDBACK_BUFFERS as u32))),
    ("MaxTransformFeedbackInterleavedComponents", (with!(EnhancedLayouts), same(128))),
    ("MaxGeometryInputComponents", (with!(GeometryShader), VARYING_WORDS)),
    ("MaxGeometryOutputComponents", (with!(GeometryShader), VARYING_WORDS)),
    ("MaxGeometryTextureImageUnits", (with!(GeometryShader), TEXTURES)),
    ("MaxGeometryOutputVertices", (with!(GeometryShader), same(1024))),
    ("MaxGeometryTotalOutputComponents", (with!(GeometryShader), same(1024))),
    ("MaxGeometryUniformComponents", (with!(GeometryShader), UNIFORM_WORDS)),
    ("MaxTessControlInputComponents", (with!(TessellationShader), VARYING_WORDS)),
    ("MaxTessControlOutputComponents", (with!(TessellationShader), VARYING_WORDS)),
    ("MaxTessEvaluationInputComponents", (with!(TessellationShader), VARYING_WORDS)),
    ("MaxTessEvaluationOutputComponents", (with!(TessellationShader), VARYING_WORDS)),
    ("MaxTessControlTextureImageUnits", (with!(TessellationShader), TEXTURES)),
    ("MaxTessEvaluationTextureImageUnits", (with!(TessellationShader), TEXTURES)),
    ("MaxTessControlUniformComponents", (with!(TessellationShader), UNIFORM_WORDS)),
    ("MaxTessEvaluationUniformComponents", (with!(TessellationShader), UNIFORM_WORDS)),
    ("MaxTessControlTotalOutputComponents", (with!(TessellationShader), same(4096))),
    ("MaxTessPatchComponents", (with!(TessellationShader), same(120))),
    ("MaxPatchVertices", (with!(TessellationShader), same(MAX_PATCH_VERTICES))),
    ("MaxTessGenLevel", (with!(TessellationShader), same(64))),
    ("MaxComputeUniformComponents", (with!(ComputeShader), UNIFORM_WORDS)),
    ("MaxComputeTextureImageUnits", (with!(ComputeShader), TEXTURES)),
    ("MaxComputeImageUniforms", (with!(ComputeShader), IMAGES)),
    ("MaxComputeAtomicCounters", (with!(ComputeShader), COUNTERS)),
    ("MaxComputeAtomicCounterBuffers", (with!(ComputeShader), COUNTER_BUFFERS)),
    ("MaxImageUnits", (with!(ImageLoadStore), IMAGES)),
    ("MaxFragmentImageUniforms", (with!(ImageLoadStore), IMAGES)),
    ("MaxCombinedImageUniforms", (with!(ImageLoadStore), IMAGES)),
    ("MaxVertexImageUniforms", (with!(ImageLoadStore), EARLY_IMAGES)),
    ("MaxTessControlImageUniforms", (with!(ImageLoadStore), EARLY_IMAGES)),
    ("MaxTessEvaluationImageUniforms", (with!(ImageLoadStore), EARLY_IMAGES)),
    ("MaxGeometryImageUniforms", (with!(ImageLoadStore), EARLY_IMAGES)),
    ("MaxCombinedImageUnitsAndFragmentOutputs", (with!(ImageLoadStore), [16, 8, 8])),
    ("MaxCombinedShaderOutputResources", (with!(ImageLoadStore), [16, 8, 8])),
    ("MaxImageSamples", (with!(ImageLoadStore), same(0))),
    ("MaxAtomicCounterBufferSize", (with!(AtomicCounters), [16384, 16384, 0])),
    ("MaxFragmentAtomicCounters", (with!(AtomicCounters), COUNTERS)),
    ("MaxCombinedAtomicCounters", (with!(AtomicCounters), COUNTERS)),
    ("MaxVertexAtomicCounters", (with!(AtomicCounters), EARLY_COUNTERS)),
    ("MaxTessControlAtomicCounters", (with!(AtomicCounters), EARLY_COUNTERS)),
    ("MaxTessEvaluationAtomicCounters", (with!(AtomicCounters), EARLY_COUNTERS)),
    ("MaxGeometryAtomicCounters", (with!(AtomicCounters), EARLY_COUNTERS)),
    ("MaxAtomicCounterBindings", (with!(AtomicCounters), COUNTER_BUFFERS)),
    ("MaxFragmentAtomicCounterBuffers", (with!(AtomicCounters), COUNTER_BUFFERS)),
    ("MaxCombinedAtomicCounterBuffers", (with!(AtomicCounters), COUNTER_BUFFERS)),
    ("MaxVertexAtomicCounterBuffers", (with!(AtomicCounters), EARLY_COUNTER_BUFFERS)),
    ("MaxTessControlAtomicCounterBuffers", (with!(AtomicCounters), EARLY_COUNTER_BUFFERS)),
    ("MaxTessEvaluationAtomicCounterBuffers", (with!(AtomicCounters), EARLY_COUNTER_BUFFERS)),
    ("MaxGeometryAtomicCounterBuffers", (with!(AtomicCounters), EARLY_COUNTER_BUFFERS)),
    // These have SPIR-V's values.
    ("ScopeDevice", (with!(MemoryScopeSemantics), same(1))),
    ("ScopeWorkgroup", (with!(MemoryScopeSemantics), same(2))),
    ("SemanticsAcquire", (with!(MemoryScopeSemantics), same(2))),
    ("ScopeSubgroup", (with!(MemoryScopeSemantics), same(3))),
    ("ScopeInvocation", (with!(MemoryScopeSemantics), same(4))),
    ("SemanticsRelease", (with!(MemoryScopeSemantics), same(4))),
    ("ScopeQueueFamily", (with!(MemoryScopeSemantics), same(5))),
    ("SemanticsRelaxed", (with!(MemoryScopeSemantics), same(0))),
    ("StorageSemanticsNone", (with!(MemoryScopeSemantics), same(0))),
    ("SemanticsAcquireRelease", (with!(MemoryScopeSemantics), same(8))),
    ("StorageSemanticsBuffer", (with!(MemoryScopeSemantics), same(0x40))),
    ("StorageSemanticsShared", (with!(MemoryScopeSemantics), same(0x100))),
    ("StorageSemanticsImage", (with!(MemoryScopeSemantics), same(0x800))),
    ("StorageSemanticsOutput", (with!(MemoryScopeSemantics), same(0x1000))),
    ("SemanticsMakeAvailable", (with!(MemoryScopeSemantics), same(0x2000))),
    ("SemanticsMakeVisible", (with!(MemoryScopeSemantics), same(0x4000))),
];

lexicon!(NAMES, CONSTANTS: (Condition, Limit) = TABLE, buckets: 2);

pub fn draw_buffers(language: &Language) -> u32 {
    if language.has(F::DrawBuffers) { COLOR_TARGETS } else { 1 }
}

impl Reader<'_, '_, '_> {
    /// Adds a variable for it, if there is such a constant.
    pub(super) fn built_in_constant(&mut self, name: Name, text: &[u8]) -> Result<()> {
        let (target, computes) = (self.draft.request.options.target, self.has(F::ComputeShader));
        let values: &[u32] = match text {
            _ if self.stage() == Stage::Compute && is_among(text, "WorkGroupSize") => {
                let size = self.draft.shader.modes.workgroup_size;
                require(
                    size != [0; 3],
                    malformed!("it can be used only after the size is declared"),
                )?;
                self.built_ins.has_workgroup_size = true;
                let id = self.next_variable();
                self.add_constant(name, Base::Uint, &size)?;
                self.variable_mut(id).is_specialized = self.settings.has_local_size_id();
                return Ok(());
            }
            _ if self.has(F::MemoryScopeSemantics) && is_among(text, "SemanticsVolatile") => {
                &[0x8000]
            }
            _ if is_among(text, "MaxDrawBuffers") => &[draw_buffers(self.language())],
            _ if computes && is_among(text, "MaxComputeWorkGroupCount") => &[65535; 3],
            _ if computes && is_among(text, "MaxComputeWorkGroupSize") => &[1024, 1024, 64],
            _ => {
                let row = NAMES.first(text).map(|row| &CONSTANTS[row]);
                let Some((_, limit)) = row.filter(|row| row.0(self.language())) else {
                    return Ok(());
                };
                let column = match target.isa().is_nvidia() {
                    true => 0,
                    false => 2 - usize::from(Facility::ShaderModel5.is_on(target)),
                };
                &[limit[column] as u32]
            }
        };
        self.add_constant(name, Base::Int, values)
    }
}

//! The built-in constants: the target's limits, the workgroup's size and the memory model's words.

use super::variables::{MAX_OPEN_LENGTH, always, with};
use crate::chip::capabilities::facilities::Facility;
use crate::error::{Result, malformed, require};
use crate::front::glsl::check::uniform::COUNTER_BINDINGS;
use crate::front::glsl::code::VariableId;
use crate::front::glsl::language::{Feature as F, Language};
use crate::front::glsl::names::Name;
use crate::front::glsl::reader::Reader;
use crate::front::glsl::types::Base;
use crate::front::shared::limits::MAX_PATCH_VERTICES;
use crate::front::shared::system::COLOR_TARGETS;
use crate::interface::{FEEDBACK_BUFFERS, Stage};

/// A limit on NVIDIA's chips, on Evergreen and Cayman, and on R600 and R700.
type Limit = [i32; 3];

const fn same(value: u32) -> Limit {
    [value as i32; 3]
}

const TEXTURES: Limit = [32, 16, 16];
const IMAGES: Limit = [8, 8, 0];
/// TeraScale writes memory only from fragment and compute shaders.
const EARLY_IMAGES: Limit = [8, 0, 0];
const COUNTERS: Limit = [4096, 4096, 0];
const EARLY_COUNTERS: Limit = [4096, 0, 0];
const COUNTER_BUFFERS: Limit = [COUNTER_BINDINGS as i32, COUNTER_BINDINGS as i32, 0];
const EARLY_COUNTER_BUFFERS: Limit = [COUNTER_BINDINGS as i32, 0, 0];
const VARYING_WORDS: Limit = [124, 128, 128];
const VARYING_VECTORS: Limit = [31, 32, 32];
/// One constant buffer.
const UNIFORM_WORDS: Limit = same(16384);

/// Names without their `gl_`, that share a value.
type Names = (&'static str, Limit);
/// Which languages have some constants, and those.
type Group = (fn(&Language) -> bool, &'static [Names]);

#[rustfmt::skip]
const GROUPS: &[Group] = &[
    (always, &[
        ("MaxVertexAttribs", [32, 16, 16]),
        ("MaxTextureImageUnits MaxVertexTextureImageUnits", TEXTURES),
        ("MaxCombinedTextureImageUnits", [160, 48, 48]),
    ]),
    (|it| !it.is_es(), &[("MaxVertexUniformComponents MaxFragmentUniformComponents", UNIFORM_WORDS)]),
    (|it| it.since(410, 100), &[("MaxVertexUniformVectors MaxFragmentUniformVectors", same(4096))]),
    (|it| it.since(410, 100) && !it.since(0, 300), &[("MaxVaryingVectors", VARYING_VECTORS)]),
    (|it| it.since(0, 300), &[("MaxVertexOutputVectors MaxFragmentInputVectors", VARYING_VECTORS)]),
    (|it| it.is_compatibility() || !it.since(420, 100), &[("MaxVaryingFloats", VARYING_WORDS)]),
    (|it| it.since(130, 0), &[("MaxVaryingComponents", VARYING_WORDS)]),
    (|it| it.since(130, 300) || it.has(F::GpuShader4), &[("MinProgramTexelOffset", [-8; 3]), ("MaxProgramTexelOffset", same(7))]),
    (|it| it.since(150, 0), &[("MaxVertexOutputComponents MaxFragmentInputComponents MaxGeometryVaryingComponents", VARYING_WORDS)]),
    (Language::is_compatibility, &[("MaxLights MaxClipPlanes MaxTextureUnits MaxTextureCoords", same(MAX_OPEN_LENGTH))]),
    (with!(ClipDistance), &[("MaxClipDistances", same(MAX_OPEN_LENGTH))]),
    (with!(CullDistance), &[("MaxCullDistances MaxCombinedClipAndCullDistances", same(MAX_OPEN_LENGTH))]),
    (with!(BlendFuncExtended), &[("MaxDualSourceDrawBuffersEXT", same(1))]),
    (with!(ViewportArray), &[("MaxViewports", same(16))]),
    (with!(SampleVariables | Es31Compatibility), &[("MaxSamples", same(8))]),
    (with!(EnhancedLayouts), &[
        ("MaxTransformFeedbackBuffers", same(FEEDBACK_BUFFERS as u32)),
        ("MaxTransformFeedbackInterleavedComponents", same(128)),
    ]),
    (with!(GeometryShader), &[
        ("MaxGeometryInputComponents MaxGeometryOutputComponents", VARYING_WORDS),
        ("MaxGeometryTextureImageUnits", TEXTURES),
        ("MaxGeometryOutputVertices MaxGeometryTotalOutputComponents", same(1024)),
        ("MaxGeometryUniformComponents", UNIFORM_WORDS),
    ]),
    (with!(TessellationShader), &[
        ("MaxTessControlInputComponents MaxTessControlOutputComponents MaxTessEvaluationInputComponents \
            MaxTessEvaluationOutputComponents", VARYING_WORDS),
        ("MaxTessControlTextureImageUnits MaxTessEvaluationTextureImageUnits", TEXTURES),
        ("MaxTessControlUniformComponents MaxTessEvaluationUniformComponents", UNIFORM_WORDS),
        ("MaxTessControlTotalOutputComponents", same(4096)),
        ("MaxTessPatchComponents", same(120)),
        ("MaxPatchVertices", same(MAX_PATCH_VERTICES)),
        ("MaxTessGenLevel", same(64)),
    ]),
    (with!(ComputeShader), &[
        ("MaxComputeUniformComponents", UNIFORM_WORDS),
        ("MaxComputeTextureImageUnits", TEXTURES),
        ("MaxComputeImageUniforms", IMAGES),
        ("MaxComputeAtomicCounters", COUNTERS),
        ("MaxComputeAtomicCounterBuffers", COUNTER_BUFFERS),
    ]),
    (with!(ImageLoadStore), &[
        ("MaxImageUnits MaxFragmentImageUniforms MaxCombinedImageUniforms", IMAGES),
        ("MaxVertexImageUniforms MaxTessControlImageUniforms MaxTessEvaluationImageUniforms MaxGeometryImageUniforms", EARLY_IMAGES),
        ("MaxCombinedImageUnitsAndFragmentOutputs MaxCombinedShaderOutputResources", [16, 8, 8]),
        ("MaxImageSamples", same(0)),
    ]),
    (with!(AtomicCounters), &[
        ("MaxFragmentAtomicCounters MaxCombinedAtomicCounters", COUNTERS),
        ("MaxVertexAtomicCounters MaxTessControlAtomicCounters MaxTessEvaluationAtomicCounters MaxGeometryAtomicCounters", EARLY_COUNTERS),
        ("MaxAtomicCounterBindings MaxFragmentAtomicCounterBuffers MaxCombinedAtomicCounterBuffers", COUNTER_BUFFERS),
        ("MaxVertexAtomicCounterBuffers MaxTessControlAtomicCounterBuffers MaxTessEvaluationAtomicCounterBuffers \
            MaxGeometryAtomicCounterBuffers", EARLY_COUNTER_BUFFERS),
        ("MaxAtomicCounterBufferSize", [16384, 16384, 0]),
    ]),
    // These have SPIR-V's values.
    (with!(MemoryScopeSemantics), &[
        ("ScopeDevice", same(1)),
        ("ScopeWorkgroup SemanticsAcquire", same(2)),
        ("ScopeSubgroup", same(3)),
        ("ScopeInvocation SemanticsRelease", same(4)),
        ("ScopeQueueFamily", same(5)),
        ("SemanticsRelaxed StorageSemanticsNone", same(0)),
        ("SemanticsAcquireRelease", same(8)),
        ("StorageSemanticsBuffer", same(0x40)),
        ("StorageSemanticsShared", same(0x100)),
        ("StorageSemanticsImage", same(0x800)),
        ("StorageSemanticsOutput", same(0x1000)),
        ("SemanticsMakeAvailable", same(0x2000)),
        ("SemanticsMakeVisible", same(0x4000)),
        ("SemanticsVolatile", same(0x8000)),
    ]),
];

pub fn draw_buffers(language: &Language) -> u32 {
    if language.has(F::DrawBuffers) { COLOR_TARGETS } else { 1 }
}

impl Reader<'_, '_, '_> {
    pub(super) fn built_in_constant(&mut self, name: Name) -> Result<Option<VariableId>> {
        let (text, language) = (&self.text(name)["gl_".len()..], &{ *self.language() });
        let target = self.draft.request.options.target;
        let (is_nvidia, computes) = (target.isa().is_nvidia(), language.has(F::ComputeShader));
        let (base, values): (_, &[u32]) = match text {
            "WorkGroupSize" if language.stage == Stage::Compute => {
                let size = self.draft.shader.modes.workgroup_size;
                require(
                    size != [0; 3],
                    malformed!("it can be used only after the size is declared"),
                )?;
                self.built_ins.has_workgroup_size = true;
                let id = self.add_constant(name, Base::Uint, &size)?;
                self.variables[id].is_specialized = self.settings.local_size_ids != [None; 3];
                return Ok(Some(id));
            }
            "MaxDrawBuffers" => (Base::Int, &[draw_buffers(language)]),
            "MaxComputeWorkGroupCount" if computes => (Base::Int, &[65535; 3]),
            "MaxComputeWorkGroupSize" if computes => (Base::Int, &[1024, 1024, 64]),
            _ => {
                let mut rows =
                    GROUPS.iter().filter(|group| group.0(language)).flat_map(|group| group.1);
                let Some((_, limit)) = rows.find(|row| row.0.split(' ').any(|known| known == text))
                else {
                    return Ok(None);
                };
                let column = if is_nvidia {
                    0
                } else {
                    2 - usize::from(Facility::ShaderModel5.is_on(target))
                };
                (Base::Int, &[limit[column] as u32])
            }
        };
        self.add_constant(name, base, values).map(Some)
    }
}

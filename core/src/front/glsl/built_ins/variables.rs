//! The built-in inputs and outputs.

use crate::front::glsl::check::interface::ColorOutput::{self, FragColor, FragData};
use crate::front::glsl::code::Class;
use crate::front::glsl::language::{Condition, Feature as F, Language, always, with};
use crate::front::glsl::lexicon::lexicon;
use crate::front::glsl::ty::{Base, Ty};
use crate::front::shared::built_in::BuiltIn as B;
use crate::interface::Stage::{
    self, Compute, Fragment, Geometry, TessControl, TessEvaluation, Vertex,
};

/// How many distances, texture coordinates, lights, clip planes and texture units there are.
pub const MAX_OPEN_LENGTH: u32 = 8;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Wired(B),
    /// The compatibility profile's vertex inputs and varyings, which get locations as any others do.
    Attribute,
    Varying,
    Color(ColorOutput),
    /// For dual-source blending.
    SecondColor(ColorOutput),
    /// `gl_in` or `gl_out`.
    Vertices,
    /// An output that nothing needs to read.
    Hint,
}

/// A set of stages' inputs and outputs.
#[derive(Clone, Copy)]
pub struct Sides(u16);

impl Sides {
    const fn of(stages: &[Stage], is_output: bool) -> Self {
        match stages {
            [first, rest @ ..] => {
                Self(1 << (2 * *first as u16 + is_output as u16)).and(Self::of(rest, is_output))
            }
            [] => Self(0),
        }
    }

    const fn and(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub fn has(self, stage: Stage, class: Class) -> bool {
        self.0 & Self::of(&[stage], class == Class::Output).0 != 0
    }
}

const fn input(stages: &[Stage]) -> Sides {
    Sides::of(stages, false)
}

const fn output(stages: &[Stage]) -> Sides {
    Sides::of(stages, true)
}

const VERTEX_IN: Sides = input(&[Vertex]);
const FRAGMENT_IN: Sides = input(&[Fragment]);
const FRAGMENT_OUT: Sides = output(&[Fragment]);
const COMPUTE_IN: Sides = input(&[Compute]);
const EVERY_IN: Sides = input(Stage::ALL);
const PRIMITIVE_IN: Sides = input(&[TessControl, TessEvaluation, Geometry]);
const VERTICES: Sides = PRIMITIVE_IN.and(output(&[Vertex, TessControl, TessEvaluation, Geometry]));
const PATCH: Sides = output(&[TessControl]).and(input(&[TessEvaluation]));
const EARLY_OUT: Sides = output(&[Vertex, TessEvaluation]);

const VEC2: Ty = Ty::vector(Base::Float, 2);
const VEC3: Ty = Ty::vector(Base::Float, 3);
const VEC4: Ty = Ty::vector(Base::Float, 4);
const UVEC3: Ty = Ty::vector(Base::Uint, 3);
const UVEC4: Ty = Ty::vector(Base::Uint, 4);
const UINT64: Ty = Ty::vector(Base::Uint64, 1);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Length {
    /// It is left to the shader.
    Open = 0,
    One = 1,
    Two = 2,
    Four = 4,
    NoArray,
}

/// A row, and its name without `gl_`.
struct Named(&'static str, Row);

#[derive(Clone, Copy)]
pub struct Row {
    pub ty: Ty,
    pub length: Length,
    pub role: Role,
    pub sides: Sides,
    pub is_member: bool,
    pub exists: Condition,
}

const fn row(name: &'static str, ty: Ty, role: Role, sides: Sides, exists: Condition) -> Named {
    Named(
        name.split_at("gl_".len()).1,
        Row { ty, length: Length::NoArray, role, sides, is_member: false, exists },
    )
}

const fn wired(name: &'static str, ty: Ty, to: B, sides: Sides, exists: Condition) -> Named {
    row(name, ty, Role::Wired(to), sides, exists)
}

const fn attribute(name: &'static str, ty: Ty) -> Named {
    row(name, ty, Role::Attribute, VERTEX_IN, Language::is_compatibility)
}

const fn varying(name: &'static str, ty: Ty, sides: Sides) -> Named {
    row(name, ty, Role::Varying, sides, Language::is_compatibility).member()
}

impl Named {
    const fn array(mut self, length: Length) -> Self {
        self.1.length = length;
        self
    }

    const fn member(mut self) -> Self {
        self.1.is_member = true;
        self
    }
}

/// Whether `gl_FragColor` and `gl_FragData` are there. The core profile lost them in 4.20.
fn has_old_colors(language: &Language) -> bool {
    language.is_compatibility() || !language.since(420, 300) && !language.is_vulkan()
}

fn has_point_size(language: &Language) -> bool {
    match language.stage {
        Geometry => language.has(F::GeometryPointSize),
        TessControl | TessEvaluation => language.has(F::TessellationPointSize),
        _ => true,
    }
}

fn has_sample_mask_in(language: &Language) -> bool {
    language.has(if language.is_es() { F::SampleVariables } else { F::GpuShader5 })
}

fn has_second_colors(language: &Language) -> bool {
    language.has(F::BlendFuncExtended) && has_old_colors(language)
}

#[rustfmt::skip]
const TABLE: &[Named] = &[
    wired("gl_Position", VEC4, B::Position, VERTICES, always).member(),
    wired("gl_PointSize", Ty::FLOAT, B::PointSize, VERTICES, has_point_size).member(),
    wired("gl_ClipDistance", Ty::FLOAT, B::ClipDistance, VERTICES, with!(ClipDistance)).array(Length::Open).member(),
    wired("gl_CullDistance", Ty::FLOAT, B::CullDistance, VERTICES, with!(CullDistance)).array(Length::Open).member(),
    row("gl_in", Ty::VOID, Role::Vertices, PRIMITIVE_IN, always),
    row("gl_out", Ty::VOID, Role::Vertices, output(&[TessControl]), always),

    wired("gl_VertexIndex", Ty::INT, B::VertexIndex, VERTEX_IN, Language::is_vulkan),
    wired("gl_InstanceIndex", Ty::INT, B::InstanceIndex, VERTEX_IN, Language::is_vulkan),
    wired("gl_VertexID", Ty::INT, B::VertexIndex, VERTEX_IN, |it| it.has(F::Integers) && !it.is_vulkan()),
    wired("gl_InstanceID", Ty::INT, B::InstanceId, VERTEX_IN, |it| {
        !it.is_vulkan() && (it.since(140, 300) || it.has(F::DrawInstanced) || it.has(F::GpuShader4))
    }),
    wired("gl_InstanceIDARB", Ty::INT, B::InstanceId, VERTEX_IN, with!(DrawInstanced)),
    wired("gl_InstanceIDEXT", Ty::INT, B::InstanceId, VERTEX_IN, with!(DrawInstanced)),
    wired("gl_BaseVertex", Ty::INT, B::BaseVertex, VERTEX_IN, |it| it.since(460, 0)),
    wired("gl_BaseInstance", Ty::INT, B::BaseInstance, VERTEX_IN, |it| it.since(460, 0)),
    wired("gl_DrawID", Ty::INT, B::DrawIndex, VERTEX_IN, |it| it.since(460, 0)),
    wired("gl_BaseVertexARB", Ty::INT, B::BaseVertex, VERTEX_IN, with!(DrawParameters)),
    wired("gl_BaseInstanceARB", Ty::INT, B::BaseInstance, VERTEX_IN, with!(DrawParameters)),
    wired("gl_DrawIDARB", Ty::INT, B::DrawIndex, VERTEX_IN, with!(DrawParameters)),
    wired("gl_Layer", Ty::INT, B::Layer, EARLY_OUT, with!(VertexLayer)),
    wired("gl_ViewportIndex", Ty::INT, B::ViewportIndex, EARLY_OUT, with!(VertexViewportIndex)),
    wired("gl_ViewportMask", Ty::INT, B::ViewportMask, EARLY_OUT.and(output(&[Geometry])), with!(ViewportMask)).array(Length::One),

    wired("gl_PatchVerticesIn", Ty::INT, B::PatchVertices, input(&[TessControl, TessEvaluation]), always),
    wired("gl_PrimitiveID", Ty::INT, B::PrimitiveId, input(&[TessControl, TessEvaluation]).and(output(&[Geometry])), always),
    wired("gl_InvocationID", Ty::INT, B::InvocationId, input(&[TessControl]), always),
    wired("gl_TessLevelOuter", Ty::FLOAT, B::TessLevelOuter, PATCH, always).array(Length::Four),
    wired("gl_TessLevelInner", Ty::FLOAT, B::TessLevelInner, PATCH, always).array(Length::Two),
    wired("gl_TessCoord", VEC3, B::TessCoord, input(&[TessEvaluation]), always),
    row("gl_BoundingBox", VEC4, Role::Hint, output(&[TessControl]), with!(PrimitiveBoundingBox)).array(Length::Two),
    row("gl_BoundingBoxEXT", VEC4, Role::Hint, output(&[TessControl]), with!(PrimitiveBoundingBox)).array(Length::Two),
    row("gl_BoundingBoxOES", VEC4, Role::Hint, output(&[TessControl]), with!(PrimitiveBoundingBox)).array(Length::Two),

    wired("gl_PrimitiveIDIn", Ty::INT, B::PrimitiveId, input(&[Geometry]), always),
    wired("gl_InvocationID", Ty::INT, B::InvocationId, input(&[Geometry]), |it| it.is_es() || it.has(F::GpuShader5)),
    wired("gl_Layer", Ty::INT, B::Layer, output(&[Geometry]), always),
    wired("gl_ViewportIndex", Ty::INT, B::ViewportIndex, output(&[Geometry]), with!(ViewportArray)),

    wired("gl_FragCoord", VEC4, B::FragCoord, FRAGMENT_IN, always),
    wired("gl_FrontFacing", Ty::BOOL, B::FrontFacing, FRAGMENT_IN, always),
    wired("gl_PointCoord", VEC2, B::PointCoord, FRAGMENT_IN, always),
    wired("gl_ClipDistance", Ty::FLOAT, B::ClipDistance, FRAGMENT_IN, with!(ClipDistance)).array(Length::Open),
    wired("gl_CullDistance", Ty::FLOAT, B::CullDistance, FRAGMENT_IN, with!(CullDistance)).array(Length::Open),
    wired("gl_PrimitiveID", Ty::INT, B::PrimitiveId, FRAGMENT_IN, with!(GeometryShader | GpuShader4)),
    wired("gl_Layer", Ty::INT, B::Layer, FRAGMENT_IN, |it| {
        it.has(if it.is_es() { F::GeometryShader } else { F::FragmentLayerViewport })
    }),
    wired("gl_ViewportIndex", Ty::INT, B::ViewportIndex, FRAGMENT_IN, |it| {
        it.has(if it.is_es() { F::ViewportArray } else { F::FragmentLayerViewport })
    }),
    wired("gl_HelperInvocation", Ty::BOOL, B::HelperInvocation, FRAGMENT_IN, with!(Es31Compatibility)),
    wired("gl_SampleID", Ty::INT, B::SampleId, FRAGMENT_IN, with!(SampleVariables)),
    wired("gl_SamplePosition", VEC2, B::SamplePosition, FRAGMENT_IN, with!(SampleVariables)),
    wired("gl_SampleMaskIn", Ty::INT, B::SampleMask, FRAGMENT_IN, has_sample_mask_in).array(Length::One),
    wired("gl_SampleMask", Ty::INT, B::SampleMask, FRAGMENT_OUT, with!(SampleVariables)).array(Length::One),
    wired("gl_FragDepth", Ty::FLOAT, B::FragDepth, FRAGMENT_OUT, |it| it.since(110, 300)),
    wired("gl_FragDepthEXT", Ty::FLOAT, B::FragDepth, FRAGMENT_OUT, with!(FragDepth)),
    row("gl_FragColor", VEC4, Role::Color(FragColor), FRAGMENT_OUT, has_old_colors),
    row("gl_FragData", VEC4, Role::Color(FragData), FRAGMENT_OUT, has_old_colors),
    row("gl_SecondaryFragColorEXT", VEC4, Role::SecondColor(FragColor), FRAGMENT_OUT, has_second_colors),
    row("gl_SecondaryFragDataEXT", VEC4, Role::SecondColor(FragData), FRAGMENT_OUT, has_second_colors).array(Length::One),
    wired("gl_FragStencilRefARB", Ty::INT, B::FragStencilRef, FRAGMENT_OUT, with!(StencilExport)),
    wired("gl_FragStencilRefAMD", Ty::INT, B::FragStencilRef, FRAGMENT_OUT, with!(StencilExport)),

    wired("gl_GlobalInvocationID", UVEC3, B::GlobalInvocationId, COMPUTE_IN, always),
    wired("gl_LocalInvocationID", UVEC3, B::LocalInvocationId, COMPUTE_IN, always),
    wired("gl_LocalInvocationIndex", Ty::UINT, B::LocalInvocationIndex, COMPUTE_IN, always),
    wired("gl_WorkGroupID", UVEC3, B::WorkgroupId, COMPUTE_IN, always),
    wired("gl_NumWorkGroups", UVEC3, B::NumWorkgroups, COMPUTE_IN, always),

    wired("gl_DeviceIndex", Ty::INT, B::DeviceIndex, EVERY_IN, with!(DeviceGroup)),
    wired("gl_SubgroupID", Ty::UINT, B::SubgroupId, COMPUTE_IN, with!(SubgroupBasic)),
    wired("gl_NumSubgroups", Ty::UINT, B::NumSubgroups, COMPUTE_IN, with!(SubgroupBasic)),
    wired("gl_SubgroupSize", Ty::UINT, B::SubgroupSize, EVERY_IN, with!(SubgroupBasic)),
    wired("gl_SubgroupInvocationID", Ty::UINT, B::SubgroupLocalInvocationId, EVERY_IN, with!(SubgroupBasic)),
    wired("gl_SubgroupEqMask", UVEC4, B::SubgroupEqMask, EVERY_IN, with!(SubgroupBallot)),
    wired("gl_SubgroupLtMask", UVEC4, B::SubgroupLtMask, EVERY_IN, with!(SubgroupBallot)),
    wired("gl_SubgroupLeMask", UVEC4, B::SubgroupLeMask, EVERY_IN, with!(SubgroupBallot)),
    wired("gl_SubgroupGeMask", UVEC4, B::SubgroupGeMask, EVERY_IN, with!(SubgroupBallot)),
    wired("gl_SubgroupGtMask", UVEC4, B::SubgroupGtMask, EVERY_IN, with!(SubgroupBallot)),
    wired("gl_SubGroupSizeARB", Ty::UINT, B::SubgroupSize, EVERY_IN, with!(ShaderBallot)),
    wired("gl_SubGroupInvocationARB", Ty::UINT, B::SubgroupLocalInvocationId, EVERY_IN, with!(ShaderBallot)),
    wired("gl_SubGroupEqMaskARB", UINT64, B::SubgroupEqMask, EVERY_IN, with!(ShaderBallot)),
    wired("gl_SubGroupLtMaskARB", UINT64, B::SubgroupLtMask, EVERY_IN, with!(ShaderBallot)),
    wired("gl_SubGroupLeMaskARB", UINT64, B::SubgroupLeMask, EVERY_IN, with!(ShaderBallot)),
    wired("gl_SubGroupGeMaskARB", UINT64, B::SubgroupGeMask, EVERY_IN, with!(ShaderBallot)),
    wired("gl_SubGroupGtMaskARB", UINT64, B::SubgroupGtMask, EVERY_IN, with!(ShaderBallot)),

    attribute("gl_Vertex", VEC4),
    attribute("gl_Normal", VEC3),
    attribute("gl_Color", VEC4),
    attribute("gl_SecondaryColor", VEC4),
    attribute("gl_FogCoord", Ty::FLOAT),
    attribute("gl_MultiTexCoord0", VEC4),
    attribute("gl_MultiTexCoord1", VEC4),
    attribute("gl_MultiTexCoord2", VEC4),
    attribute("gl_MultiTexCoord3", VEC4),
    attribute("gl_MultiTexCoord4", VEC4),
    attribute("gl_MultiTexCoord5", VEC4),
    attribute("gl_MultiTexCoord6", VEC4),
    attribute("gl_MultiTexCoord7", VEC4),
    varying("gl_ClipVertex", VEC4, VERTICES),
    varying("gl_FrontColor", VEC4, VERTICES),
    varying("gl_BackColor", VEC4, VERTICES),
    varying("gl_FrontSecondaryColor", VEC4, VERTICES),
    varying("gl_BackSecondaryColor", VEC4, VERTICES),
    varying("gl_TexCoord", VEC4, VERTICES.and(FRAGMENT_IN)).array(Length::Open),
    varying("gl_FogFragCoord", Ty::FLOAT, VERTICES.and(FRAGMENT_IN)),
    varying("gl_Color", VEC4, FRAGMENT_IN),
    varying("gl_SecondaryColor", VEC4, FRAGMENT_IN),
];

const PAIRS: &[(&str, Row)] = &{
    let (mut all, mut index) = ([("", TABLE[0].1); TABLE.len()], 0);
    while index < all.len() {
        all[index] = (TABLE[index].0, TABLE[index].1);
        index += 1;
    }
    all
};

lexicon!(pub NAMES, VARIABLES: Row = PAIRS, buckets: 32);

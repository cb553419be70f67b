//! SPIR-V's numbers for the built-in variables.

use crate::front::shared::built_in::BuiltIn;

macro_rules! named_alike {
    ($($name:ident)*) => {
        &[
            $((spirv::BuiltIn::$name as u16, BuiltIn::$name),)*
            (spirv::BuiltIn::VertexId as u16, BuiltIn::VertexIndex),
            (spirv::BuiltIn::FragStencilRefEXT as u16, BuiltIn::FragStencilRef),
        ]
    };
}

static NUMBERED: &[(u16, BuiltIn)] = named_alike! {
    Position PointSize ClipDistance CullDistance Layer ViewportIndex PrimitiveId
    TessLevelOuter TessLevelInner FragCoord PointCoord FragDepth SampleMask VertexIndex
    InstanceId InstanceIndex BaseVertex BaseInstance DrawIndex InvocationId PatchVertices
    TessCoord FrontFacing HelperInvocation SampleId SamplePosition LocalInvocationId
    WorkgroupId NumWorkgroups WorkgroupSize GlobalInvocationId LocalInvocationIndex SubgroupId
    NumSubgroups SubgroupSize SubgroupLocalInvocationId SubgroupEqMask SubgroupLtMask
    SubgroupLeMask SubgroupGeMask SubgroupGtMask DeviceIndex
};

pub fn built_in(number: u32) -> BuiltIn {
    NUMBERED.iter().find(|it| u32::from(it.0) == number).map_or(BuiltIn::Other, |it| it.1)
}

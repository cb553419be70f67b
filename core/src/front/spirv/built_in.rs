//! SPIR-V's numbers for the built-in variables.

use crate::front::shared::built_in::BuiltIn;

pub fn built_in(number: u32) -> BuiltIn {
    macro_rules! named_alike {
        ($($name:ident)*) => {
            match spirv::BuiltIn::from_u32(number) {
                $(Some(spirv::BuiltIn::$name) => BuiltIn::$name,)*
                Some(spirv::BuiltIn::VertexId) => BuiltIn::VertexIndex,
                Some(spirv::BuiltIn::FragStencilRefEXT) => BuiltIn::FragStencilRef,
                _ => BuiltIn::Other,
            }
        };
    }
    named_alike! {
        Position PointSize ClipDistance CullDistance Layer ViewportIndex PrimitiveId
        TessLevelOuter TessLevelInner FragCoord PointCoord FragDepth SampleMask VertexIndex
        InstanceId InstanceIndex BaseVertex BaseInstance DrawIndex InvocationId PatchVertices
        TessCoord FrontFacing HelperInvocation SampleId SamplePosition LocalInvocationId
        WorkgroupId NumWorkgroups WorkgroupSize GlobalInvocationId LocalInvocationIndex SubgroupId
        NumSubgroups SubgroupSize SubgroupLocalInvocationId SubgroupEqMask SubgroupLtMask
        SubgroupLeMask SubgroupGeMask SubgroupGtMask DeviceIndex
    }
}

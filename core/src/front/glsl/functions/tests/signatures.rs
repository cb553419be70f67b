//! Which overloads each language has.

use super::*;

#[test]
fn each_overload_comes_with_its_version_stage_or_extension() {
    // A declaration, the languages that have it, and those that do not.
    #[rustfmt::skip]
    let cases = [
        ("vec3 mix(vec3, vec3, float)", "110; 100 es", ""),
        ("vec2 mix(vec2, vec2, bvec2)", "130; 300 es", "120; 100 es"),
        ("ivec2 mix(ivec2, ivec2, bvec2)", "450; 310 es; 130 EXT_shader_integer_mix", "440; 300 es"),
        ("int abs(int)", "130; 300 es; 110 EXT_gpu_shader4", "120; 100 es"),
        ("uint abs(uint)", "", "460 all"),
        ("bvec2 lessThan(ivec2, ivec2)", "110; 100 es", ""),
        ("bool lessThan(float, float)", "", "460 all"),
        ("double sqrt(double)", "400; 150 ARB_gpu_shader_fp64", "330; 320 es"),
        ("double sin(double)", "", "460 all"),
        ("mat2x3 outerProduct(vec3, vec2)", "120; 300 es", "110; 100 es"),
        ("mat4x2 transpose(mat2x4)", "120; 300 es", "110; 100 es"),
        ("mat3x3 inverse(mat3x3)", "140; 300 es", "130"),
        ("float determinant(mat2x2)", "150; 300 es", "140"),
        ("float fma(float, float, float)", "400; 320 es; 310 es OES_gpu_shader5", "330; 310 es"),
        ("uint packHalf2x16(vec2)", "420; 300 es; 130 ARB_shading_language_packing", "410"),
        ("uint packUnorm4x8(vec4)", "400; 310 es", "330; 300 es"),
        ("int bitCount(uint)", "400; 310 es; 130 MESA_shader_integer_functions", "330; 300 es"),
        ("float noise1(vec3)", "110; 460", "320 es"),
        ("float dFdx(float)", "110 frag; 100 es frag OES_standard_derivatives", "460; 100 es frag"),
        ("void EmitStreamVertex(int)", "400 geom", "330 geom; 400; 320 es geom"),
        ("void barrier()", "400 tesc; 310 es comp", "460 frag"),
        ("void memoryBarrierShared()", "430 comp", "460 frag"),
        ("bool anyInvocation(bool)", "460", "450 ARB_shader_group_vote"),
        ("bool anyThreadNV(bool)", "150 NV_gpu_shader5", "460 all"),
        ("ivec4 subpassLoad(isubpassInputMS, int)", "450 frag vulkan", "450 frag; 450 vulkan"),
        ("int imageAtomicAdd(iimage2DMS, ivec2, int, int)", "420", "410"),
        ("uint imageAtomicOr(uimage2D, ivec2, uint)", "320 es; 310 es OES_shader_image_atomic", "310 es"),
        ("ivec2 imageSize(imageCube)", "430; 310 es", "420"),
        ("vec4 imageLoad(imageCubeArray, ivec3)", "420", "410"),
        ("int atomicAdd(int, int, int, int, int)", "450 KHR_memory_scope_semantics", "460"),
        ("vec4 texture2D(sampler2D, vec2)", "110; 410; 460 compatibility; 460 uam; 100 es", "420; 300 es"),
        ("vec4 texture2D(sampler2D, vec2, float)", "110 frag; 100 es frag", "110; 100 es"),
        ("vec4 texture2DLod(sampler2D, vec2, float)", "110; 130 frag; 100 es", "120 frag; 100 es frag"),
        ("vec4 texture2DLodEXT(sampler2D, vec2, float)", "100 es frag EXT_shader_texture_lod", "100 es frag"),
        ("vec4 shadow2DProj(sampler2DShadow, vec4)", "110", "100 es EXT_shadow_samplers"),
        ("float shadow2DEXT(sampler2DShadow, vec3)", "100 es EXT_shadow_samplers", "100 es; 110 all"),
        ("vec4 texture2DRect(sampler2DRect, vec2)", "110 ARB_texture_rectangle; 140", "100 es all"),
        ("vec4 texture(sampler2D, vec2)", "130; 300 es", "120; 100 es"),
        ("vec4 textureProj(samplerCube, vec4)", "", "460 all"),
        ("float texture(samplerCubeArrayShadow, vec4, float)", "400; 320 es", ""),
        ("float textureLod(samplerCubeShadow, vec4, float)", "130 EXT_texture_shadow_lod", "460"),
        ("vec4 textureGather(sampler2D, vec2)", "400; 310 es; 130 ARB_texture_gather", "330; 300 es"),
        ("vec4 textureGather(sampler2D, vec2, int)", "400; 310 es", "130 ARB_texture_gather"),
        ("vec4 textureGatherOffsets(sampler2D, vec2, ivec2[4])", "400; 320 es", "310 es"),
        ("vec4 texelFetch(texture2D, ivec2, int)", "450 vulkan EXT_samplerless_texture_functions", "450 vulkan"),
        ("vec2 textureQueryLod(sampler2DArray, vec2)", "400 frag", "400; 330 frag"),
    ];
    for (declaration, with, without) in cases {
        for (languages, is_there) in [(with, true), (without, false)] {
            for words in languages.split_terminator("; ") {
                let found = find(declaration, &language(words));
                assert_eq!(found.is_some(), is_there, "{declaration} in {words}");
            }
        }
    }
}

#[test]
#[cfg_attr(miri, ignore)]
fn a_name_exists_where_it_has_an_overload() {
    for words in ["100 es frag all", "120 EXT_gpu_shader4", "330 frag", "460 comp vulkan all"] {
        let language = language(words);
        for name in names() {
            let has_overload = !declarations(&name, &language).is_empty();
            assert_eq!(
                exists(family(name.as_bytes()).unwrap(), &language),
                has_overload,
                "{name} in {words}"
            );
        }
    }
    for name in ["", "Sin", "sine", "textures", "textureLodProj", "shadow", "textureGatherLod"] {
        assert!(family(name.as_bytes()).is_none(), "{name}");
    }
}

#[test]
fn offsets_are_constant_unless_an_extension_frees_them() {
    let gather = "vec4 textureGatherOffset(sampler2D, vec2, ivec2)";
    let gather_four = "vec4 textureGatherOffsets(sampler2D, vec2, ivec2[4])";
    let sample = "vec4 textureOffset(sampler2D, vec2, ivec2)";
    for (declaration, words, passing) in [
        (gather, "310 es", Passing::Constant),
        (gather, "400", Passing::In),
        (gather_four, "400", Passing::Constant),
        (gather_four, "400 NV_gpu_shader5", Passing::In),
        (sample, "460", Passing::Constant),
        (sample, "460 EXT_texture_offset_non_const", Passing::In),
    ] {
        let signature = find(declaration, &language(words)).unwrap();
        assert_eq!(signature.parameters()[2].passing, passing, "{declaration} in {words}");
    }
}

#[test]
fn constants_have_ranges() {
    let language = language("460 geom all");
    for (declaration, good, bad) in [
        ("vec4 textureOffset(sampler2D, vec2, ivec2)", &[-8, 7][..], &[0, 8][..]),
        ("vec4 texelFetchOffset(sampler1D, int, int, int)", &[7], &[-9]),
        ("vec4 textureGatherOffset(sampler2D, vec2, ivec2, int)", &[3], &[4]),
        ("void EmitStreamVertex(int)", &[3], &[-1]),
        ("float subgroupClusteredAdd(float, uint)", &[4], &[3]),
    ] {
        let signature = find(declaration, &language).unwrap();
        let passes = |numbers: &[i32]| {
            let ty = signature.parameters().last().unwrap().ty;
            numbers.iter().all(|&it| check_constant(signature.function, ty, it as u32).is_ok())
        };
        assert_eq!((passes(good), passes(bad)), (true, false), "{declaration}");
    }
}

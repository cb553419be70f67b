#version 460
#extension GL_ARB_bindless_texture : require
#extension GL_ARB_gpu_shader_int64 : require
struct Material { sampler2D maps[2]; float gloss; };
layout(bindless_sampler) uniform sampler2DMS samples;
layout(bindless_image, r32ui) coherent uniform uimage2D counts;
layout(std140, binding = 2) uniform Materials { Material materials[4]; uint64_t handle; };
layout(binding = 0, offset = 4) uniform atomic_uint drawn[2];
layout(location = 3) uniform dvec2 origin;
layout(early_fragment_tests) in;
layout(origin_upper_left) in vec4 gl_FragCoord;
in Surface { sample vec2 uv; flat uvec2 chosen; noperspective float fades[2]; } surface;
layout(location = 0, index = 1) out vec4 color;

vec4 look(Material material, int map) {
    return textureGatherOffset(material.maps[map], surface.uv, ivec2(1), 2) * material.gloss;
}

void main() {
    sampler2D map = gl_SampleID > 0 ? sampler2D(surface.chosen) : sampler2D(handle);
    Material material = materials[atomicCounterIncrement(drawn[1]) & 3];
    material.maps[1] = map;
    color = look(material, gl_PrimitiveID) + texelFetch(samples, ivec2(gl_FragCoord.xy - origin), 1);
    color.xy += interpolateAtOffset(surface.uv.yx, vec2(surface.fades[1]));
    gl_SampleMask[0] = int(imageAtomicAdd(counts, textureSize(map, 0), uvec2(map).x));
}

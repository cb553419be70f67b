#version 450
#extension GL_KHR_shader_subgroup_arithmetic : enable
#extension GL_EXT_scalar_block_layout : enable
#extension GL_EXT_nonuniform_qualifier : enable
#extension GL_EXT_control_flow_attributes : enable
layout(local_size_x_id = 0, local_size_y = 2) in;
layout(constant_id = 1) const int TAPS = 3;
const uint STEPS[2][2] = { { 1, 2 }, uint[](3u, TAPS), };
struct Particle { vec3 at; bool is_live; mat2 spins[2]; };
layout(push_constant) uniform Push { layout(offset = 16) float time; } push;
layout(set = 0, binding = 0, scalar) restrict buffer Pool { uint count; Particle all[]; } pools[2];
layout(set = 1, binding = 0) uniform texture2D fields[4];
layout(set = 1, binding = 1) uniform sampler nearest;
layout(set = 1, binding = 2, rgba8) writeonly uniform image2DArray picture;
shared uint sums[gl_WorkGroupSize.y * TAPS];

vec4 field(texture2D which, vec2 at) { return textureLod(sampler2D(which, nearest), at, 0); }

void main() {
    uint index = gl_GlobalInvocationID.x, carry;
    if (index >= pools[0].all.length()) return;
    Particle particle = pools[0].all[index];
    [[unroll]] for (int tap = 0; tap < TAPS; tap++)
        particle.at += field(fields[nonuniformEXT(tap)], inverse(particle.spins[1]) * particle.at.xy).xyz;
    precise float age = fma(push.time, 2.0, modf(particle.at.z, particle.at.y));
    atomicMax(sums[gl_LocalInvocationIndex], subgroupAdd(uaddCarry(index, STEPS[index][1], carry)));
    memoryBarrierShared(), barrier();
    while (bool is_left = particle != pools[1].all[carry]) carry += sums[0];
    pools[1].all[atomicAdd(pools[1].count, 1)] = Particle(particle.at, age < 1, particle.spins);
    imageStore(picture, ivec3(gl_WorkGroupID), vec4(bitfieldExtract(carry, 2, 4)));
}

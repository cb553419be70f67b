#version 450
#extension GL_ARB_shader_atomic_counter_ops : require
// The two .bin files beside this are what Mesa 26.2.6's r600 driver makes of it for Cypress and Cayman.
layout(local_size_x = 4) in;
layout(binding = 0) uniform atomic_uint counters[8];
layout(std430, binding = 0) buffer Results { uint results[]; };

void main() {
    uint i = gl_LocalInvocationID.x;
    uint result = atomicCounterIncrement(counters[0]);
    result += atomicCounterAddARB(counters[1], i + 5u) << 4;
    result += atomicCounterDecrement(counters[2]) << 10;
    atomicCounterMaxARB(counters[3], i * 3u);
    result += atomicCounterExchangeARB(counters[4], i) << 16;
    result += atomicCounterCompSwapARB(counters[5], i, i + 1u) << 20;
    atomicCounterXorARB(counters[6u + gl_WorkGroupID.x], 1u << i);
    result += atomicCounter(counters[7]) << 24;
    results[64u + i] = result;
}

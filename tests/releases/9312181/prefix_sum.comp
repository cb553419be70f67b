#version 450
// Replaces each group of 64 values with its running totals.

layout(local_size_x = 64) in;

layout(binding = 0) buffer Values {
    uint values[];
};

shared uint totals[64];

void main() {
    uint lane = gl_LocalInvocationID.x;
    totals[lane] = values[gl_GlobalInvocationID.x];
    for (uint stride = 1u; stride < 64u; stride *= 2u) {
        barrier();
        uint before = lane >= stride ? totals[lane - stride] : 0u;
        barrier();
        totals[lane] += before;
    }
    values[gl_GlobalInvocationID.x] = totals[lane];
}

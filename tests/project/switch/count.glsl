#version 460
layout(local_size_x = 32) in;
layout(binding = 0, std430) buffer Numbers { uint numbers[]; };

void main() {
    numbers[gl_GlobalInvocationID.x] = gl_GlobalInvocationID.x;
}

#version 450
// Beside each `patch` shader is what Mesa 26.2.6's r600 driver makes of it for Cypress and Cayman.
layout(location = 0) in vec4 place;
layout(location = 1) in vec4 tint;
out gl_PerVertex { vec4 gl_Position; float gl_PointSize; float gl_ClipDistance[5]; };
layout(location = 0) out vec4 shade;
layout(location = 3) out ivec2 numbers;

void main() {
    gl_Position = place + tint.wzyx;
    gl_PointSize = place.y;
    gl_ClipDistance = float[](tint.x, tint.y, place.z, place.x, tint.z);
    shade = tint * place.w;
    numbers = ivec2(gl_VertexID, gl_InstanceID);
}

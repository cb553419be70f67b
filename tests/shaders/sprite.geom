#version 450
// Turns each point into a square.

layout(points) in;
layout(triangle_strip, max_vertices = 4) out;

layout(location = 0) in float radius[];
layout(location = 0) out vec2 uv;

void main() {
    for (int corner = 0; corner < 4; corner++) {
        uv = vec2(corner & 1, corner >> 1);
        gl_Position = gl_in[0].gl_Position + vec4(radius[0] * (2.0 * uv - 1.0), 0.0, 0.0);
        EmitVertex();
    }
}

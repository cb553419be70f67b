#version 450
layout(points) in;
layout(triangle_strip, max_vertices = 3) out;
layout(binding = 1) uniform Shape { vec2 corners[3]; };
in gl_PerVertex { vec4 gl_Position; } gl_in[];
in vec4 shade[];
out vec4 lit;

void main() {
    for (int n = 0; n < 3; n++) {
        lit = shade[0];
        gl_Position = gl_in[0].gl_Position + vec4(corners[n], 0.0, 0.0);
        EmitVertex();
    }
}

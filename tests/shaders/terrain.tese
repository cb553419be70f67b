#version 450
// Lifts each point by a height map.

layout(quads, fractional_even_spacing, ccw) in;

layout(binding = 0) uniform Terrain {
    mat4 view_projection;
    float detail;
};
layout(binding = 1) uniform sampler2D heights;

layout(location = 0) out float height;

void main() {
    vec4 near = mix(gl_in[0].gl_Position, gl_in[1].gl_Position, gl_TessCoord.x);
    vec4 far = mix(gl_in[2].gl_Position, gl_in[3].gl_Position, gl_TessCoord.x);
    vec4 ground = mix(near, far, gl_TessCoord.y);
    height = textureLod(heights, ground.xz, 0.0).r;
    gl_Position = view_projection * (ground + vec4(0.0, height, 0.0, 0.0));
}

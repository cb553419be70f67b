#version 450
layout(set = 0, binding = 1, std140) uniform Camera { mat2 turn; float zoom; };
layout(location = 0) in vec2 position;
layout(location = 1) out vec2 uv;
void main() { uv = turn * position; gl_Position = vec4(uv * zoom, 0.0, 1.0); }

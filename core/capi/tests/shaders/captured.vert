#version 450
in vec4 position;
uniform float step = 0.125;
layout(xfb_buffer = 1, xfb_offset = 16, xfb_stride = 48) out vec4 moved;

void main() {
    gl_Position = moved = position + step;
}

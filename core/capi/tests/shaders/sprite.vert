#version 450
in vec3 centre;
in vec4 tint;
uniform mat4 projection;
uniform float scale = 0.5;
out vec4 shade;

void main() {
    shade = tint;
    gl_Position = projection * vec4(scale * centre, 1.0);
}

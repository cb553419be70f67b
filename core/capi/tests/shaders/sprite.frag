#version 450
struct Light { vec3 colour; float power; };
layout(binding = 2) uniform Lights { Light lights[2]; };
uniform sampler2D glow;
uniform samplerCube sky;
layout(location = 0) in vec4 lit;
out vec4 colour;

void main() {
    colour = texture(glow, lit.xy) * lights[1].power + texture(sky, lights[0].colour);
}

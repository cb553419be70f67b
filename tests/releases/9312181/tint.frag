#version 450
layout(set = 0, binding = 2) uniform sampler2D picture;
layout(location = 1) in vec2 uv;
layout(location = 0) out vec4 color;
void main() {
    color = texture(picture, uv);
    if (color.a < 0.25) discard;
    while (color.r > 1.0) color.rgb *= 0.5;
}

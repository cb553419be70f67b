//// vert
#version 120
void main() {
    int i = 5 % 2; //! it needs #version 130 or GL_
    float f = fma(1.0, 2.0, 3.0); //! it needs #version 400 or GL_ARB_gpu_shader5
    i = gl_InstanceID; //! it needs #version 140 or GL_ARB_draw_instanced
    uint u; //! `uint`: this name is not declared: it needs #version 130
}

//// vert
#version 120
layout(location = 0) in vec4 position; //! it needs #version 140 or GL_
void main() {}

//// frag
#version 330
layout(binding = 1) uniform sampler2D map; //! `binding`, and it needs #version 420 or GL_ARB_shading_language_420pack
void main() {}

//// frag
#version 300 es
void main() { int i = bitCount(1); } //! it needs #version 310 es

//// vert
#version 450
#extension GL_EXT_buffer_reference : enable
layout(buffer_reference) buffer Pointer { int i; }; //! may belong to `GL_EXT_buffer_reference`
void main() {}

//// frag
#version 450
#extension GL_EXT_nonuniform_qualifier : enable
layout(binding = 0) uniform sampler2D maps[][2]; //! an array of arrays of resources with no length
layout(location = 0) flat in int index;
void main() { texture(maps[nonuniformEXT(index)][0], vec2(0)); }

//// vert
#version 450
centroid in float early; //! found `centroid`
struct Plain { layout(offset = 0) int i; }; //! found `offset`
void take(uniform float f) {} //! found `uniform`
void take(int i, int j) {}
void main() {
    float list[3];
    list[3] = 1.0; //! expected 0 to 2, found 3
    take(true); //! expected (int, int) or (float), found (bool)
    list[0] = }; //! `}`: a syntax error
}

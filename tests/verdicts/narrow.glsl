//// comp: the storage extensions only keep, copy and convert
#version 450
#extension GL_EXT_shader_16bit_storage : require
#extension GL_EXT_shader_8bit_storage : require
layout(local_size_x = 1) in;
struct Pair { float16_t a, b; };
layout(binding = 0) buffer Block { float16_t h; f16vec2 v; int8_t b; uint16_t s; Pair p, q; float f; };
void main() {
    h = v.x;
    v = f16vec2(vec2(v) * 2.0);
    b = int8_t(uint(s));
    h = h + h; //! it needs GL_
    b = -b; //! it needs GL_
    s++; //! it needs GL_
    v = v.yx; //! it needs GL_
    h = v[1]; //! it needs GL_
    v = f16vec2(1.0, 2.0); //! it needs GL_
    p = q; //! it needs GL_
    float16_t local; //! it needs GL_
    f = h; //! expected float, found float16_t
}

//// comp: implicit conversions only widen
#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 1) in;
int pick(int x) { return 0; }
void pick(uint16_t x) {}
void main() {
    int8_t b = int8_t(1);
    uint16_t s = b;
    float16_t h = s + 1.5hf;
    double d = h;
    int promoted = pick(b);
    b = 1s; //! expected int8_t, found int16_t
    h = 1.0; //! expected float16_t, found float
    h = h + 1; //! found float16_t and int
    int16_t t = 1us; //! expected int16_t, found uint16_t
    int table[2];
    table[-1s] = 0; //! out of range
}

//// comp: subgroups need an extension for each kind, and atomics take none
#version 450
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_EXT_shader_explicit_arithmetic_types_int8 : require
#extension GL_EXT_shader_subgroup_extended_types_float16 : require
layout(local_size_x = 1) in;
shared int8_t b;
void main() {
    float16_t h = subgroupAdd(1.0hf);
    int sum = subgroupAdd(b); //! GL_EXT_shader_subgroup_extended_types_int8
    atomicAdd(b, b); //! no function of this name
}

//// vert: transform feedback captures whole words
#version 450
#extension GL_AMD_gpu_shader_half_float : require
layout(location = 0, xfb_offset = 0) out f16vec2 captured; //! transform feedback of 8 or 16 bits
void main() {}

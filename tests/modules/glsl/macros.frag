#version 300 es
#pragma optimize(off)
#pragma STDGL debug(on)
#extension all : warn
#define TWICE(f, x) f(f(x))
#define HALF(x) ((x) * \
    0.5)
#define NOTHING()
#define VECTOR vec4
#if defined(GL_ES) && __VERSION__ >= 300 || (1 << 3) % 5 != ~0x10
precision mediump float;
#elif !defined TAPS
#error no precision
#else
#undef HALF
#endif
#ifndef TAPS
#define TAPS 3
#endif
#line 40 2
uniform highp sampler2DArrayShadow shadows; /* two
lines */ uniform lowp samplerCube sky;
layout(std140) uniform Look { layout(row_major) mat3x4 turn; uvec2 flags[TAPS]; } look;
flat in int kind;
smooth in vec3 ray;
layout(location = 0) out VECTOR colors[2];

void main() {
    VECTOR sum = TWICE(HALF, texture(sky, ray, 1.e-1)) NOTHING();
    switch (kind) {
    case __LINE__: discard;
    case 07:
        int level = __FILE__;
        sum.wx *= float(level);
    default:
        sum += textureGradOffset(shadows, look.turn * ray, dFdx(ray.xy), ray.yz, ivec2(-8, 7));
        break;
    case 1: do { sum /= 2.0f; } while (sum[kind] > 1.0 && (look.flags[kind].y & 4u) != 0u);
    }
    colors[0] = sum;
    colors[1] = vec4(unpackHalf2x16(look.flags[0].x), gl_FragCoord.xy);
    gl_FragDepth = gl_FrontFacing ? 0.0 : fwidth(sum.x);
}

#version 100
#extension GL_OES_standard_derivatives : require
#extension GL_EXT_shader_texture_lod : enable
precision highp float;
uniform sampler2D images[2];
uniform struct Tint { lowp vec4 color; bool is_on; } tint;
varying mediump vec2 uv;
const mat2 TURN = mat2(0.0, 1.0, vec2(-1, 0));

void split(vec4 whole, out vec3 color, inout float alpha) {
    color = whole.rgb;
    alpha *= whole.a;
}

void main(void) {
    vec4 sum = vec4(1);
    for (int i = 0; i < 2; i++) {
        if (!tint.is_on ^^ any(lessThan(uv, gl_PointCoord))) continue;
        else split(texture2DProj(images[i], vec3(TURN * uv, 2.0)), sum.bgr, sum.a);
    }
    gl_FragData[0] = mix(sum, tint.color, smoothstep(0.0, gl_DepthRange.far, dFdy(uv.x)));
}

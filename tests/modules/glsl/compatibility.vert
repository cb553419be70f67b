#version 130
#extension GL_EXT_gpu_shader4 : enable
struct Layer { sampler2D image[2]; vec2 scale; mat2x3 turn; };
#define JOIN(a, b) a ## b
uniform Layer layers[2];
uniform float weights[] = float[](0.25, 0.5, .25);
uniform bool is_lit = true;
attribute vec3 tangent;
attribute mat2 twist;
centroid varying vec3 normal;
invariant varying float heights[];
invariant gl_Position;

vec4 light(const in int index, vec3 n);

float height(Layer layer, vec2 at) {
    return texture2DLod(layer.image[1], at * layer.scale, 0.0).r;
}

void main() {
    normal = normalize(gl_NormalMatrix * gl_Normal) + layers[0].turn * (twist * tangent.st);
    gl_FrontColor = is_lit ? light(0, normal) : gl_Color;
    for (int i = 0; i < weights.length(); ++i)
        gl_FrontColor.a += weights[i];
    heights[2] = height(layers[1], JOIN(gl_MultiTexCoord, 0).xy);
    gl_TexCoord[1] = gl_TextureMatrix[1] * gl_MultiTexCoord1;
    gl_FogFragCoord = gl_Fog.scale * float(gl_MaxLights);
    gl_ClipVertex = gl_ModelViewMatrix * gl_Vertex;
    gl_Position = ftransform();
}

vec4 light(const in int index, vec3 n) {
    return gl_FrontLightProduct[index].diffuse * max(dot(n, gl_LightSource[index].position.xyz), 0);
}

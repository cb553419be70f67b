#version 320 es
layout(vertices = 3) out;
struct Edge { vec2 from, to; mediump float bend; };
in Corner { vec3 normal; } corners[];
out vec3 normals[];
patch out Edge edge;
precise gl_TessLevelOuter;

void main() {
    gl_out[gl_InvocationID].gl_Position = gl_in[gl_InvocationID].gl_Position;
    normals[gl_InvocationID] = corners[gl_PatchVerticesIn - 1].normal;
    barrier();
    edge = Edge(normals[0].xy, normals[1].xy, 0.5);
    gl_TessLevelOuter[gl_InvocationID] = distance(edge.from, edge.to);
    gl_TessLevelInner = float[2](1.0, 2.0);
    gl_BoundingBox[1] = gl_out[2].gl_Position;
}

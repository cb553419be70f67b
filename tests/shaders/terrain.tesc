#version 450
// Divides each edge by its length.

layout(vertices = 4) out;

layout(binding = 0) uniform Terrain {
    mat4 view_projection;
    float detail;
};

void main() {
    const ivec2 edges[4] = ivec2[](ivec2(0, 2), ivec2(0, 1), ivec2(1, 3), ivec2(2, 3));
    ivec2 edge = edges[gl_InvocationID];
    gl_out[gl_InvocationID].gl_Position = gl_in[gl_InvocationID].gl_Position;
    gl_TessLevelOuter[gl_InvocationID] =
        detail * distance(gl_in[edge.x].gl_Position, gl_in[edge.y].gl_Position);
    barrier();
    if (gl_InvocationID < 2)
        gl_TessLevelInner[gl_InvocationID] =
            max(gl_TessLevelOuter[1 - gl_InvocationID], gl_TessLevelOuter[3 - gl_InvocationID]);
}

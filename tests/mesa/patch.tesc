#version 450
// Mesa compiles this once for each domain.
layout(vertices = 3) out;
in gl_PerVertex { vec4 gl_Position; float gl_PointSize; float gl_ClipDistance[5]; } gl_in[];
out gl_PerVertex { vec4 gl_Position; float gl_PointSize; float gl_ClipDistance[5]; } gl_out[];
layout(location = 0) in vec4 shade[];
layout(location = 3) in ivec2 numbers[];
layout(location = 1) out vec3 point[];
layout(location = 2) out ivec4 counts[];
layout(location = 0) patch out vec4 whole;
layout(location = 4) patch out float last;

void main() {
    int i = gl_InvocationID;
    gl_out[gl_InvocationID].gl_Position = gl_in[i].gl_Position + gl_in[3].gl_Position.yzwx;
    gl_out[gl_InvocationID].gl_PointSize = gl_in[i].gl_PointSize + gl_in[0].gl_ClipDistance[4];
    gl_out[gl_InvocationID].gl_ClipDistance[1] = gl_in[i].gl_ClipDistance[2];
    point[gl_InvocationID] = shade[i].xyz * shade[1].w;
    counts[gl_InvocationID] = ivec4(i, gl_PrimitiveID, gl_PatchVerticesIn, numbers[2 - i].y);
    barrier();
    if (i == 2) {
        whole = vec4(point[0], point[1].y);
        last = point[i].z;
        gl_TessLevelOuter = float[](shade[0].x, shade[1].y, shade[2].z, shade[3].w);
        gl_TessLevelInner = float[](point[1].x, point[0].y);
    }
}

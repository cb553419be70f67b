#version 450
layout(quads) in;
in gl_PerVertex { vec4 gl_Position; float gl_PointSize; float gl_ClipDistance[5]; } gl_in[];
out gl_PerVertex { vec4 gl_Position; };
layout(location = 1) in vec3 point[];
layout(location = 2) in ivec4 counts[];
layout(location = 0) patch in vec4 whole;
layout(location = 4) patch in float last;
layout(location = 0) out vec4 color;
layout(location = 1) out vec4 levels;
layout(location = 2) flat out ivec4 numbers;

void main() {
    gl_Position = gl_in[0].gl_Position * gl_TessCoord.x + gl_in[2].gl_Position * gl_TessCoord.y;
    color = whole + vec4(point[gl_PrimitiveID & 1], last);
    levels = vec4(gl_TessLevelOuter[0], gl_TessLevelOuter[1], gl_TessLevelInner[0],
                  gl_in[1].gl_PointSize + gl_in[2].gl_ClipDistance[1]);
    numbers = ivec4(counts[1].xyw, gl_PrimitiveID);
}

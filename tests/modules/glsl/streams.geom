#version 440 core
layout(triangles, invocations = 2) in;
layout(points, max_vertices = 6) out;
layout(xfb_buffer = 1, xfb_stride = 64) out;
in gl_PerVertex { vec4 gl_Position; float gl_ClipDistance[2]; } gl_in[];
in Corner { layout(location = 1) vec2 uv; layout(location = 1, component = 2) float size; } corners[];
layout(location = 4) flat in dvec3 places[3];
layout(stream = 1, xfb_offset = 8) out Record { vec3 at; int ids[2]; } record;
out gl_PerVertex { vec4 gl_Position; float gl_PointSize; };

void main() {
    for (int i = 0; i < gl_in.length(); i++) {
        gl_Position = gl_in[i].gl_Position * gl_in[i].gl_ClipDistance[1];
        gl_PointSize = corners[i].size;
        gl_Layer = gl_InvocationID;
        EmitStreamVertex(0);
        record.at = vec3(places[i]) + corners[2].uv.xyx;
        record.ids = int[2](gl_PrimitiveIDIn, i);
        EmitStreamVertex(1);
    }
    EndPrimitive();
}

//// frag
#version 450
in int index; //! `flat`
in bool truth; //! cannot have this type
float gl_mine; //! reserved
const float empty; //! needs an initialiser
in float given = 1.0; //! takes no initialiser
void nothing; //! `void`
struct Pair { int a; int a; }; //! another member
float twice;
float twice; //! declared already
void main() {}

//// frag: ES has no default precision for a fragment shader's floats
#version 300 es
int i;
float f; //! needs a precision
precision mediump float;
float g;
void main() {}

//// frag: a shader with no version is 1.10 or ES 1.00
precision mediump float;
varying vec2 uv;
void main() { gl_FragColor = vec4(uv, 0.0, 1.0); }

//// vert: the core profile lacks the fixed pipeline's variables
#version 330 core
void main() { gl_Position = gl_Vertex; } //! `gl_Vertex`
//// vert
#version 330 compatibility
void main() { gl_Position = ftransform() + gl_ModelViewMatrix * gl_Vertex; }

//// vert: an array with no length takes that of its highest index
#version 120
uniform sampler2D maps[];
float values[];
void main() {
    values[3] = 1.0;
    gl_Position = texture2DLod(maps[2], vec2(values[3]), 0.0);
}
//// vert
#version 120
float values[];
void fill() { values[3] = 1.0; }
float values[2]; //! past this length
void main() {}

//// vert
#version 450
layout(std140) uniform Block {
    layout(offset = 4) vec4 skewed; //! not aligned
};
void main() { gl_Position = skewed; }

//// vert vulkan
#version 450
uniform float loose; //! must be in a block
void main() {}
//// vert opengl
#version 450
layout(push_constant) uniform Push { float f; }; //! `push_constant`
void main() {}

//// comp
#version 450
layout(local_size_x = 4) in;
layout(binding = 0) readonly buffer In { int source; };
layout(binding = 1) writeonly buffer Out { int sink; };
void main() {
    sink = source;
    source = 1; //! read-only
    int i = sink; //! `writeonly`
    atomicAdd(i, 1); //! in a buffer or in shared memory
}

//// geom
#version 450
layout(triangles) in;
layout(points, max_vertices = 1) out;
in float right[];
in float wrong[2]; //! number of vertices
in float alone; //! array of vertices
void main() {}

//// comp
#version 450
layout(local_size_x = 8) in;
const uint width = gl_WorkGroupSize.x;
layout(local_size_x = 8) in;
layout(local_size_x = 64) in float; //! no inputs or outputs
void main() {}

//// frag
#version 450
layout(depth_greater) flat out float gl_FragDepth; //! found `flat`
layout(location = 1) in float given[];
layout(location = 2) in float given[2]; //! conflicts
void main() {}

//// tesc
#version 450
layout(vertices = 3) out;
out Mixed { patch float all; float each; } mixed[]; //! found `patch`
void main() {}

//// comp
#version 450
#extension GL_KHR_memory_scope_semantics : require
layout(binding = 0) readonly buffer In { int source; };
layout(binding = 1) writeonly buffer Out { int sink; };
void main() {
    atomicStore(sink, atomicLoad(source, gl_ScopeDevice, 0, 0), gl_ScopeDevice, 0, 0);
    atomicStore(source, 1, gl_ScopeDevice, 0, 0); //! read-only
    atomicLoad(sink, gl_ScopeDevice, 0, 0); //! `writeonly`
}

//// frag
#version 100
#extension GL_OES_EGL_image_external : require
uniform samplerExternalOES video;
lowp vec4 look(sampler2D map) { return texture2D(map, vec2(0)); }
lowp vec4 look(samplerExternalOES map) { return texture2D(map, vec2(1)); }
void main() { gl_FragColor = look(video); }

//// vert
#version 450
layout(xfb_offset = 0) out gl_PerVertex { float gl_ClipDistance[]; vec4 gl_Position; }; //! no length
void main() {}
//// vert
#version 450
layout(xfb_offset = 0) out vec4 first;
layout(xfb_offset = 8) out vec4 second; //! overlap
void main() {}

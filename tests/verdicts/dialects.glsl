//// frag: a fault in the part for one dialect is no reason to compile the other's
#version 450
layout(location = 0) out vec4 color;
#ifdef VULKAN
void main() { color = typo; } //! `typo`
#else
void main() { color = vec4(2); }
#endif

//// frag
#if !defined(GL_ES)
void main() { gl_FragColor = typo; } //! `typo`
#else
void main() { gl_FragColor = vec4(2); }
#endif

//// vert: a fault outside that part is
#version 450
#if VULKAN
#define gl_VertexID gl_VertexIndex
#endif
uniform float loose;
void main() { gl_Position = vec4(loose, gl_VertexID, 0, 0); }

//// vert: so is one that another name may have chosen
#version 450
#if defined(VULKAN) || __VERSION__ >= 430
uniform vec4 loose;
#endif
void main() { gl_Position = loose; }

//// vert: and so is a refusal
#version 450
#ifdef VULKAN
#error OpenGL only
#endif
void main() {}

//// frag: ES 3.00 has these functions under other names
#version 300 es
#if defined(GL_EXT_shader_texture_lod) || defined(GL_EXT_shadow_samplers)
#error
#endif
void main() {}

//// vert: as in piglit, a backslash continues a comment in every version
#version 110
// C:\textures\
float hidden;
void main() { hidden = 1.0; } //! `hidden`

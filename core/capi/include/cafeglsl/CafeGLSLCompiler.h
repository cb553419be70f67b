// CafeGLSL's calls, which the Warpsmith library has with its feature `cafeglsl`.
#pragma once

#if defined(__WUT__) || defined(__WIIU__)
#include <gx2/shaders.h>
#else
#include "gx2_shaders.h"
#endif

#ifdef __cplusplus
extern "C" {
#endif

#define CAFEGLSL_HAS_GEOMETRY_SHADERS 1
#define GLSL_SHADER_MODE_ERROR ((GX2ShaderMode)-1)

typedef enum GLSL_COMPILER_FLAG {
    GLSL_COMPILER_FLAG_NONE = 0,
    GLSL_COMPILER_FLAG_PRINT_DISASSEMBLY_TO_STDERR = 1,
    GLSL_COMPILER_FLAG_GENERATE_DISASSEMBLY = GLSL_COMPILER_FLAG_PRINT_DISASSEMBLY_TO_STDERR,
} GLSL_COMPILER_FLAG;

// Where the uniforms outside blocks go. Their block, `__cafe_loose_uniforms`, is block 0 unless the shader declares
// one there, and then the highest free one from 14 down. Read its number from each stage's `uniformBlocks`.
typedef enum GLSLCompileMode {
    // To registers if every stage of the call allows it, and otherwise to their block.
    GLSL_COMPILE_AUTO,
    // To registers. A shader that needs a block is refused.
    GLSL_COMPILE_REGISTER,
    // To their block.
    GLSL_COMPILE_BLOCK,
} GLSLCompileMode;

// The compiler keeps no state, so these two do nothing, and threads may compile at once.
void InitGLSLCompiler(void);
void DestroyGLSLCompiler(void);
// Such as "Warpsmith 1.2.3".
const char *GetGLSLCompilerVersion(void);

// Each call gives the mode for GX2SetShaderMode, or else GLSL_SHADER_MODE_ERROR and null shaders. `log`, which may
// be null, gets errors and warnings. Code is aligned to 256 bytes, and needs GX2Invalidate before its first draw.
GX2ShaderMode CompileVertexShader(const char *source, GLSLCompileMode mode, GX2VertexShader **shader, char *log,
                                  int log_size, GLSL_COMPILER_FLAG flags);
GX2ShaderMode CompilePixelShader(const char *source, GLSLCompileMode mode, GX2PixelShader **shader, char *log,
                                 int log_size, GLSL_COMPILER_FLAG flags);

// The stages share a mode, and varyings with no location are matched by name.
GX2ShaderMode CompileShaderPair(const char *vertex_source, const char *pixel_source, GLSLCompileMode mode,
                                GX2VertexShader **vertex, GX2PixelShader **pixel, char *log, int log_size,
                                GLSL_COMPILER_FLAG flags);
// The same for GX2's geometry mode, which has no uniform registers.
GX2ShaderMode CompileGeometryShaderSet(const char *vertex_source, const char *geometry_source,
                                       const char *pixel_source, GLSLCompileMode mode, GX2VertexShader **vertex,
                                       GX2GeometryShader **geometry, GX2PixelShader **pixel, char *log, int log_size,
                                       GLSL_COMPILER_FLAG flags);

// Warpsmith has no compute shaders for the Wii U, so this always fails.
typedef struct GX2ComputeShader GX2ComputeShader;
GX2ShaderMode CompileComputeShader(const char *source, GX2ComputeShader **shader, char *log, int log_size,
                                   GLSL_COMPILER_FLAG flags);

// Each frees a shader with its code and its tables, and takes null.
void FreeVertexShader(GX2VertexShader *shader);
void FreeGeometryShader(GX2GeometryShader *shader);
void FreePixelShader(GX2PixelShader *shader);
void FreeComputeShader(GX2ComputeShader *shader);
void FreeShaders(GX2VertexShader *vertex, GX2PixelShader *pixel);

#ifdef __cplusplus
}
#endif

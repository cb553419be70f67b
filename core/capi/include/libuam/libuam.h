// libuam's calls, which the Warpsmith library has with its feature `libuam`.
#pragma once

#include <stdbool.h>
#include <stdlib.h>

#if defined(__has_include)
#if __has_include(<deko3d.h>)
#include <deko3d.h>
#define WARPSMITH_HAS_DEKO3D
#endif
#endif

#ifndef WARPSMITH_HAS_DEKO3D
typedef enum DkStage {
    DkStage_Vertex,
    DkStage_TessCtrl,
    DkStage_TessEval,
    DkStage_Geometry,
    DkStage_Fragment,
    DkStage_Compute,
    DkStage_MaxGraphics = DkStage_Compute,
} DkStage;
#endif

#ifdef __cplusplus
extern "C" {
#endif

// Only ever used through a pointer.
typedef void *uam_compiler;

// 1.1.0, the version of libuam that had these calls. Any pointer may be null.
void uam_get_version(int *major, int *minor, int *micro);
// The same, with a byte for each part.
int uam_get_version_nb(void);

// Gives null if there is no such stage, or no memory.
uam_compiler *uam_create_compiler(DkStage stage);
void uam_free_compiler(uam_compiler *compiler);

// Compiles for deko3d, in place of any earlier module. Errors and warnings go to standard error.
bool uam_compile_dksh(uam_compiler *compiler, const char *glsl);
// The bytes in the DKSH module, or 0 if there is none.
size_t uam_get_code_size(const uam_compiler *compiler);
// Copies the module to `memory`, which may have any alignment.
void uam_write_code(const uam_compiler *compiler, void *memory);

#ifdef __cplusplus
}
#endif

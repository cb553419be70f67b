// Compiles shaders through CafeGLSL's calls, and compares every member with a file that host-cli wrote.
//
//     cafeglsl [auto|register|block VERTEX GEOMETRY PIXEL FILE]...
//
// A stage that is left out is `-`.

#include <cafeglsl/CafeGLSLCompiler.h>
#include <stdbool.h>

#include "testing.h"

enum { VERTEX_HEADER = 3, VERTEX_CODE = 5, PIXEL_HEADER, PIXEL_CODE, GEOMETRY_HEADER, GEOMETRY_CODE, COPY_CODE };

static const GLSL_COMPILER_FLAG NONE = GLSL_COMPILER_FLAG_NONE;
static const char VERTEX[] = "#version 330\nin vec4 p; out vec4 v; void main() { gl_Position = v = p; }";
static const char WITH_BLOCK[] = "#version 330\nuniform B { vec4 k; }; out vec4 c; void main() { c = k; }";

// A place in the header block of a GSH file.
typedef struct Cursor {
    File file;
    const char *header, *at;
} Cursor;

// How many rows of each table, and how many copy shaders, have been compared, so that none goes untested.
static struct {
    unsigned blocks, uniforms, initial_values, loops, samplers, attributes, copy_shaders;
} rows;

static uint32_t word(const char *at) {
    const unsigned char *bytes = (const unsigned char *)at;
    return (uint32_t)bytes[0] << 24 | (uint32_t)bytes[1] << 16 | (uint32_t)bytes[2] << 8 | bytes[3];
}

static const char *payload(File file, uint32_t type) {
    const char *block = file.bytes + 32;
    for (; word(block + 16) != type; block += 32 + word(block + 20))
        CHECK(block + 64 + word(block + 20) <= file.bytes + file.size);
    return block + 32;
}

static Cursor open_header(File file, uint32_t type) {
    return (Cursor){file, payload(file, type), payload(file, type)};
}

static uint32_t next(Cursor *cursor) {
    cursor->at += 4;
    return word(cursor->at - 4);
}

static Cursor follow(Cursor *cursor) {
    return (Cursor){cursor->file, cursor->header, cursor->header + (next(cursor) & 0xfffff)};
}

static void same_words(Cursor *cursor, const void *words, size_t size) {
    for (size_t at = 0; at < size; at += 4) {
        uint32_t native;
        memcpy(&native, (const char *)words + at, 4);
        CHECK(native == next(cursor));
    }
}

#define SAME(cursor, member) same_words(cursor, &(member), sizeof(member))

static void same_name(Cursor *cursor, const char *name) {
    CHECK(strcmp(follow(cursor).at, name) == 0);
}

static void same_code(Cursor *cursor, uint32_t size, const void *code, uint32_t type) {
    CHECK(size == next(cursor) && (uintptr_t)code % 256 == 0);
    CHECK(memcmp(code, payload(cursor->file, type), size) == 0);
    next(cursor);
}

static Cursor open_table(Cursor *cursor, uint32_t count, const void *table, unsigned *total) {
    CHECK(count == next(cursor) && (count > 0) == (table != NULL));
    *total += count;
    return follow(cursor);
}

static void same_blocks(Cursor *cursor, uint32_t count, const GX2UniformBlock *table) {
    Cursor row = open_table(cursor, count, table, &rows.blocks);
    for (uint32_t i = 0; i < count; i++) {
        same_name(&row, table[i].name);
        SAME(&row, table[i].offset);
        SAME(&row, table[i].size);
    }
}

static void same_uniforms(Cursor *cursor, uint32_t count, const GX2UniformVar *table) {
    Cursor row = open_table(cursor, count, table, &rows.uniforms);
    for (uint32_t i = 0; i < count; i++) {
        same_name(&row, table[i].name);
        SAME(&row, table[i].type);
        SAME(&row, table[i].count);
        SAME(&row, table[i].offset);
        SAME(&row, table[i].block);
    }
}

static void same_initial_values(Cursor *cursor, uint32_t count, const GX2UniformInitialValue *table) {
    Cursor row = open_table(cursor, count, table, &rows.initial_values);
    same_words(&row, table, count * sizeof *table);
}

static void same_loops(Cursor *cursor, uint32_t count, const GX2LoopVar *table) {
    Cursor row = open_table(cursor, count, table, &rows.loops);
    same_words(&row, table, count * sizeof *table);
}

static void same_samplers(Cursor *cursor, uint32_t count, const GX2SamplerVar *table) {
    Cursor row = open_table(cursor, count, table, &rows.samplers);
    for (uint32_t i = 0; i < count; i++) {
        same_name(&row, table[i].name);
        SAME(&row, table[i].type);
        SAME(&row, table[i].location);
    }
}

static void same_attributes(Cursor *cursor, uint32_t count, const GX2AttribVar *table) {
    Cursor row = open_table(cursor, count, table, &rows.attributes);
    for (uint32_t i = 0; i < count; i++) {
        same_name(&row, table[i].name);
        SAME(&row, table[i].type);
        SAME(&row, table[i].count);
        SAME(&row, table[i].location);
    }
}

// The three structures have these members under the same names.
#define SAME_MODE_AND_TABLES(cursor, shader, returned)                                      \
    do {                                                                                    \
        CHECK((shader)->mode == (returned) && !(shader)->gx2rBuffer.buffer);                \
        SAME(cursor, (shader)->mode);                                                       \
        same_blocks(cursor, (shader)->uniformBlockCount, (shader)->uniformBlocks);          \
        same_uniforms(cursor, (shader)->uniformVarCount, (shader)->uniformVars);            \
        same_initial_values(cursor, (shader)->initialValueCount, (shader)->initialValues);  \
        same_loops(cursor, (shader)->loopVarCount, (shader)->loopVars);                     \
        same_samplers(cursor, (shader)->samplerVarCount, (shader)->samplerVars);            \
    } while (0)

static void same_vertex(File file, const GX2VertexShader *shader, GX2ShaderMode mode) {
    Cursor cursor = open_header(file, VERTEX_HEADER);
    SAME(&cursor, shader->regs);
    same_code(&cursor, shader->size, shader->program, VERTEX_CODE);
    SAME_MODE_AND_TABLES(&cursor, shader, mode);
    same_attributes(&cursor, shader->attribVarCount, shader->attribVars);
    SAME(&cursor, shader->ringItemsize);
    SAME(&cursor, shader->hasStreamOut);
    SAME(&cursor, shader->streamOutStride);
}

static void same_geometry(File file, const GX2GeometryShader *shader, GX2ShaderMode mode) {
    Cursor cursor = open_header(file, GEOMETRY_HEADER);
    SAME(&cursor, shader->regs);
    same_code(&cursor, shader->size, shader->program, GEOMETRY_CODE);
    same_code(&cursor, shader->vertexProgramSize, shader->vertexProgram, COPY_CODE);
    rows.copy_shaders++;
    SAME_MODE_AND_TABLES(&cursor, shader, mode);
    SAME(&cursor, shader->ringItemSize);
    SAME(&cursor, shader->hasStreamOut);
    SAME(&cursor, shader->streamOutStride);
}

static void same_pixel(File file, const GX2PixelShader *shader, GX2ShaderMode mode) {
    Cursor cursor = open_header(file, PIXEL_HEADER);
    SAME(&cursor, shader->regs);
    same_code(&cursor, shader->size, shader->program, PIXEL_CODE);
    SAME_MODE_AND_TABLES(&cursor, shader, mode);
}

static char *load_stage(const char *path) {
    return strcmp(path, "-") == 0 ? NULL : load(path).bytes;
}

static void compare(char *const *arguments) {
    GLSLCompileMode wanted = strcmp(arguments[0], "auto") == 0    ? GLSL_COMPILE_AUTO
                             : strcmp(arguments[0], "block") == 0 ? GLSL_COMPILE_BLOCK
                                                                  : GLSL_COMPILE_REGISTER;
    char *vs = load_stage(arguments[1]), *gs = load_stage(arguments[2]), *ps = load_stage(arguments[3]), log[1024];
    GX2VertexShader *vertex = NULL;
    GX2GeometryShader *geometry = NULL;
    GX2PixelShader *pixel = NULL;
    GX2ShaderMode mode =
        gs    ? CompileGeometryShaderSet(vs, gs, ps, wanted, &vertex, &geometry, &pixel, log, sizeof log, NONE)
        : !ps ? CompileVertexShader(vs, wanted, &vertex, log, sizeof log, NONE)
        : !vs ? CompilePixelShader(ps, wanted, &pixel, log, sizeof log, NONE)
              : CompileShaderPair(vs, ps, wanted, &vertex, &pixel, log, sizeof log, NONE);
    if (mode == GLSL_SHADER_MODE_ERROR || strstr(log, "error: "))
        fail(arguments[4], 0, log);
    CHECK(!vs == !vertex && !gs == !geometry && !ps == !pixel);
    free(vs);
    free(gs);
    free(ps);

    File file = load(arguments[4]);
    if (vertex)
        same_vertex(file, vertex, mode);
    if (geometry)
        same_geometry(file, geometry, mode);
    if (pixel)
        same_pixel(file, pixel, geometry ? GX2_SHADER_MODE_UNIFORM_BLOCK : mode);
    free(file.bytes);
    FreeShaders(vertex, pixel);
    FreeGeometryShader(geometry);
}

// A failure must clear both shaders, and name its cause.
static bool refuses(const char *vs, const char *ps, GLSLCompileMode mode, const char *phrase) {
    GX2VertexShader stale_vertex, *vertex = &stale_vertex;
    GX2PixelShader stale_pixel, *pixel = &stale_pixel;
    char log[512];
    return CompileShaderPair(vs, ps, mode, &vertex, &pixel, log, sizeof log, NONE) == GLSL_SHADER_MODE_ERROR &&
           !vertex && !pixel && occurrences(log, phrase) == 1;
}

static void test_refusals(void) {
    CHECK(refuses(TWO_ERRORS, WITH_BLOCK, GLSL_COMPILE_AUTO, "vertex shader:2:15: error: `first`"));
    CHECK(refuses(VERTEX, TWO_ERRORS, GLSL_COMPILE_AUTO, "fragment shader:3:1: error: `second`"));
    CHECK(refuses(VERTEX, WITH_BLOCK, GLSL_COMPILE_REGISTER, "error: "));
    CHECK(refuses(VERTEX, NULL, GLSL_COMPILE_AUTO, "null"));
    CHECK(refuses(VERTEX, WITH_BLOCK, (GLSLCompileMode)3, "no such mode"));

    char log[64];
    GX2VertexShader *vertex;
    GX2GeometryShader *geometry;
    GX2PixelShader *pixel;
    CHECK(CompileVertexShader(VERTEX, GLSL_COMPILE_AUTO, NULL, NULL, 0, NONE) == GLSL_SHADER_MODE_ERROR);
    CHECK(CompileGeometryShaderSet(VERTEX, "", WITH_BLOCK, GLSL_COMPILE_REGISTER, &vertex, &geometry, &pixel, log,
                                   sizeof log, NONE) == GLSL_SHADER_MODE_ERROR);
    CHECK(strstr(log, "blocks") && !geometry);
    memset(log, '#', sizeof log);
    CompilePixelShader(TWO_ERRORS, GLSL_COMPILE_AUTO, &pixel, log, -1, NONE);
    CHECK(log[0] == '#');
    CompilePixelShader(TWO_ERRORS, GLSL_COMPILE_AUTO, &pixel, log, 9, NONE);
    CHECK(strcmp(log, "fragment") == 0 && log[9] == '#');
    FreeVertexShader(NULL);
    FreePixelShader(NULL);
}

static void test_compute_is_refused(void) {
    char log[128];
    GX2ComputeShader *compute;
    const char *kernel = "#version 430\nlayout(local_size_x = 1) in; void main() {}";
    CHECK(CompileComputeShader(kernel, &compute, log, sizeof log, NONE) == GLSL_SHADER_MODE_ERROR);
    CHECK(!compute && strstr(log, "unsupported") && strstr(log, "compute"));
    FreeComputeShader(compute);
}

static void test_disassembly(void) {
    GX2VertexShader *vertex;
    FILE *capture = overhear();
    CompileVertexShader(VERTEX, GLSL_COMPILE_AUTO, &vertex, NULL, 0, NONE);
    FreeVertexShader(vertex);
    CompileVertexShader(VERTEX, GLSL_COMPILE_AUTO, &vertex, NULL, 0, GLSL_COMPILER_FLAG_PRINT_DISASSEMBLY_TO_STDERR);
    FreeVertexShader(vertex);
    char *said = overheard(capture);
    CHECK(occurrences(said, "CALL_FS") == 1);
    free(said);
}

static void test_each_failure_of_malloc(void) {
    GX2VertexShader *vertex;
    GX2PixelShader *pixel;
    char log[256];
    int failures = 0;
    for (;; failures++) {
        calls_until_failure = failures + 1;
        GX2ShaderMode mode =
            CompileShaderPair(VERTEX, DENSE_FRAGMENT, GLSL_COMPILE_AUTO, &vertex, &pixel, log, sizeof log, NONE);
        if (calls_until_failure > 0) {
            CHECK(mode == GX2_SHADER_MODE_UNIFORM_REGISTER);
            break;
        }
        CHECK(mode == GLSL_SHADER_MODE_ERROR && !vertex && !pixel && strstr(log, "error: out of memory"));
    }
    calls_until_failure = 0;
    // At least two sizes of memory, the file, and two shaders.
    CHECK(failures >= 5 && occurrences(log, "\n") == 1 && strstr(log, ": warning: "));
    FreeShaders(vertex, pixel);
}

int main(int argc, char **argv) {
    CHECK(argc % 5 == 1);
    InitGLSLCompiler();
    for (int i = 1; i < argc; i += 5)
        compare(argv + i);
    CHECK(rows.blocks && rows.uniforms && rows.initial_values && rows.loops && rows.samplers && rows.attributes);
    CHECK(rows.copy_shaders);
    test_refusals();
    test_compute_is_refused();
    test_disassembly();
    test_each_failure_of_malloc();
    printf("cafeglsl, of %s: %d sets of shaders are host-cli's\n", GetGLSLCompilerVersion(), argc / 5);
    DestroyGLSLCompiler();
    return 0;
}

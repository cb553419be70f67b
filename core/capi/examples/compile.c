// Compiles a shader, prints its resources, and writes raw code or a DKSH module. An input whose name
// ends in a stage, such as .frag, is GLSL, and any other is SPIR-V.
//
//     compile TARGET INPUT OUTPUT [dksh]

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "warpsmith.h"

static unsigned char input[1 << 20], memory[4 << 20];

static void fail(const char *subject, const char *why) {
    fprintf(stderr, "%s: %s\n", subject, why);
    exit(1);
}

static size_t load(const char *path) {
    FILE *file = fopen(path, "rb");
    size_t size = file ? fread(input, 1, sizeof input, file) : 0;
    if (!file || !feof(file))
        fail(path, "cannot read, or too large");
    fclose(file);
    return size;
}

static void save(const char *path, const void *bytes, size_t size) {
    FILE *file = fopen(path, "wb");
    if (!file || fwrite(bytes, 1, size, file) != size || fclose(file) != 0)
        fail(path, "cannot write");
}

static WarpsmithStage stage_of(const char *path) {
    static const char *const endings[] = {".vert", ".tesc", ".tese", ".geom", ".frag", ".comp"};
    const char *ending = strrchr(path, '.');
    for (size_t i = 0; ending && i < sizeof endings / sizeof *endings; i++)
        if (strcmp(ending, endings[i]) == 0)
            return WARPSMITH_STAGE_VERTEX + i;
    return WARPSMITH_STAGE_ANY;
}

static void print_message(void *stream, const WarpsmithDiagnostic *it) {
    fprintf(stream, "%.*s:%u:%u: %s: %s\n", (int)it->file.size, it->file.text, (unsigned)it->line,
            (unsigned)it->column, it->is_error ? "error" : "warning", it->message);
}

static void print_resources(const WarpsmithProgram *program) {
    WarpsmithResource resource;
    WarpsmithMember member;
    for (size_t i = 0; warpsmith_resource(program, i, &resource); i++) {
        printf("%.*s: slot %d\n", (int)resource.name.size, resource.name.text, (int)resource.slot);
        for (size_t j = 0; warpsmith_member(program, i, j, &member); j++) {
            printf("  %.*s: byte %u", (int)member.name.size, member.name.text, (unsigned)member.offset);
            for (size_t k = 0; k < member.initial_size; k++)
                printf("%s%02x", k ? " " : ", initially ", member.initial_value[k]);
            printf("\n");
        }
    }
}

// Raw code cannot run without these parts, if it has them.
static void save_beside(const char *path, const char *ending, const void *bytes, size_t size) {
    char name[FILENAME_MAX];
    if (snprintf(name, sizeof name, "%s.%s", path, ending) >= (int)sizeof name)
        fail(path, "the name is too long");
    if (size > 0)
        save(name, bytes, size);
    else
        remove(name);
}

static void save_raw(const char *path, const WarpsmithProgram *program) {
    WarpsmithInfo info = warpsmith_info(program);
    WarpsmithCopyShader copy = {0};
    warpsmith_copy_shader(program, &copy);
    save(path, info.code, info.code_size);
    save_beside(path, "constant_data", info.data, info.data_size);
    save_beside(path, "copy_shader", copy.code, copy.code_size);
}

// The first call only asks for the size.
static void save_dksh(const char *path, const WarpsmithProgram *program) {
    WarpsmithError error;
    size_t size = 0;
    if (warpsmith_write_container(WARPSMITH_CONTAINER_DKSH, &program, 1, NULL, &size, &error) !=
        WARPSMITH_STATUS_OUTPUT_TOO_SMALL)
        fail(path, error.text);
    void *module = malloc(size);
    if (warpsmith_write_container(WARPSMITH_CONTAINER_DKSH, &program, 1, module, &size, &error))
        fail(path, error.text);
    save(path, module, size);
    free(module);
}

int main(int argc, char **argv) {
    if (argc != 4 && argc != 5)
        fail("usage", "compile TARGET INPUT OUTPUT [dksh]");
    bool dksh = argc == 5;

    WarpsmithStage stage = stage_of(argv[2]);
    WarpsmithOptions options = {
        .target = argv[1],
        .stage = stage,
        .language = stage == WARPSMITH_STAGE_ANY ? WARPSMITH_LANGUAGE_SPIRV : WARPSMITH_LANGUAGE_GLSL,
        .glsl = {.name = argv[2], .report = print_message, .context = stderr},
        .abi = dksh ? WARPSMITH_ABI_DEKO3D : WARPSMITH_ABI_GENERIC,
    };
    const WarpsmithProgram *program;
    WarpsmithError error;
    if (warpsmith_compile(input, load(argv[2]), &options, memory, sizeof memory, &program, &error))
        fail(argv[2], error.text);

    WarpsmithInfo info = warpsmith_info(program);
    printf("Warpsmith %s: %u registers\n", warpsmith_version(), (unsigned)info.registers);
    print_resources(program);
    if (dksh)
        save_dksh(argv[3], program);
    else
        save_raw(argv[3], program);
    return 0;
}

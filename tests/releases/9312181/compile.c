// Compiles a SPIR-V module, prints its resources, and writes raw code or a DKSH module.
//
//     compile TARGET INPUT.spv OUTPUT [dksh]

#include <stdio.h>
#include <stdlib.h>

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

static void print_resources(const WarpsmithProgram *program) {
    WarpsmithResource resource;
    WarpsmithMember member;
    for (size_t i = 0; warpsmith_resource(program, i, &resource); i++) {
        printf("%.*s: slot %d\n", (int)resource.name.size, resource.name.text, (int)resource.slot);
        for (size_t j = 0; warpsmith_member(program, i, j, &member); j++)
            printf("  %.*s: byte %u\n", (int)member.name.size, member.name.text, (unsigned)member.offset);
    }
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
        fail("usage", "compile TARGET INPUT.spv OUTPUT [dksh]");
    bool dksh = argc == 5;

    WarpsmithOptions options = {
        .target = argv[1],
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
        save(argv[3], info.code, info.code_size);
    return 0;
}

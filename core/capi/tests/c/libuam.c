// Compiles shaders through libuam's calls, and compares each module with one that host-cli wrote.
//
//     libuam [SHADER MODULE]...

#include <libuam/libuam.h>

#include "testing.h"

static DkStage stage_of(const char *path) {
    static const char *const endings[] = {".vert", ".tesc", ".tese", ".geom", ".frag", ".comp"};
    size_t stage = 0;
    while (stage < COUNT(endings) && strcmp(strrchr(path, '.'), endings[stage]) != 0)
        stage++;
    return (DkStage)stage;
}

static void compare(const char *shader, const char *module) {
    File text = load(shader), expected = load(module);
    uam_compiler *compiler = uam_create_compiler(stage_of(shader));
    CHECK(compiler && uam_compile_dksh(compiler, text.bytes));
    free(text.bytes);
    CHECK(uam_get_code_size(compiler) == expected.size);
    char *odd = malloc(expected.size + 1);
    CHECK(odd);
    uam_write_code(compiler, odd + 1);
    CHECK(memcmp(odd + 1, expected.bytes, expected.size) == 0);
    uam_free_compiler(compiler);
    free(odd);
    free(expected.bytes);
}

static void test_version_and_bad_arguments(void) {
    int major, minor, micro;
    uam_get_version(NULL, NULL, NULL);
    uam_get_version(&major, &minor, &micro);
    CHECK(major == 1 && uam_get_version_nb() == (major << 16 | minor << 8 | micro));
    CHECK(!uam_create_compiler((DkStage)(DkStage_Compute + 1)));
    CHECK(!uam_compile_dksh(NULL, DENSE_FRAGMENT));
    uam_free_compiler(NULL);
}

static void test_messages(void) {
    uam_compiler *compiler = uam_create_compiler(DkStage_Fragment);
    FILE *capture = overhear();
    CHECK(uam_get_code_size(compiler) == 0);
    CHECK(uam_compile_dksh(compiler, DENSE_FRAGMENT) && uam_get_code_size(compiler) > 0);
    CHECK(!uam_compile_dksh(compiler, TWO_ERRORS) && uam_get_code_size(compiler) == 0);
    CHECK(!uam_compile_dksh(compiler, "#version 330\nuniform vec4 k; out vec4 c; void main() { c = k; }"));
    CHECK(!uam_compile_dksh(compiler, NULL));
    char *said = overheard(capture);
    CHECK(occurrences(said, ": warning: ") == 1 && occurrences(said, "error: ") == 4);
    CHECK(strstr(said, "fragment shader:2:15: error: `first`") && strstr(said, "fragment shader:3:1: error: `second`"));
    free(said);
    uam_free_compiler(compiler);
}

static void test_each_failure_of_malloc(void) {
    FILE *capture = overhear();
    int failures = 0;
    for (bool compiled = false; !compiled; failures += !compiled) {
        calls_until_failure = failures + 1;
        uam_compiler *compiler = uam_create_compiler(DkStage_Fragment);
        compiled = compiler && uam_compile_dksh(compiler, DENSE_FRAGMENT);
        CHECK(compiled == (calls_until_failure > 0));
        uam_free_compiler(compiler);
    }
    calls_until_failure = 0;
    char *said = overheard(capture);
    // The compiler, the log, at least two sizes of memory, and the module.
    CHECK(failures >= 5 && strstr(said, "error: out of memory") && !strstr(said, "storage"));
    free(said);
}

int main(int argc, char **argv) {
    CHECK(argc >= 3 && argc % 2 == 1);
    for (int i = 1; i < argc; i += 2)
        compare(argv[i], argv[i + 1]);
    test_version_and_bad_arguments();
    test_messages();
    test_each_failure_of_malloc();
    printf("libuam: %d modules are host-cli's\n", argc / 2);
    return 0;
}

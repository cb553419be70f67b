// What the adapters' tests share. They are linked with --wrap=malloc, so that any one call of it can fail.
#pragma once

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define CHECK(condition) ((condition) ? (void)0 : fail(__FILE__, __LINE__, #condition))
#define COUNT(array) (sizeof(array) / sizeof *(array))

static _Noreturn void fail(const char *file, int line, const char *condition) {
    printf("%s:%d: failed: %s\n", file, line, condition);
    exit(1);
}

// Its bytes end in a NUL, which `size` does not count.
typedef struct File {
    char *bytes;
    size_t size;
} File;

static File read_all(FILE *stream) {
    CHECK(stream && fseek(stream, 0, SEEK_END) == 0);
    File file = {.size = (size_t)ftell(stream)};
    rewind(stream);
    file.bytes = calloc(file.size + 1, 1);
    CHECK(file.bytes && fread(file.bytes, 1, file.size, stream) == file.size);
    fclose(stream);
    return file;
}

static File load(const char *path) {
    return read_all(fopen(path, "rb"));
}

// Standard error goes to a file from now until `overheard`, which gives its text.
static FILE *overhear(void) {
    FILE *capture = tmpfile();
    CHECK(capture && dup2(fileno(capture), STDERR_FILENO) >= 0);
    return capture;
}

static char *overheard(FILE *capture) {
    CHECK(dup2(STDOUT_FILENO, STDERR_FILENO) >= 0);
    return read_all(capture).bytes;
}

// The call of `malloc` that fails, counted from 1; or 0.
static int calls_until_failure;

void *__real_malloc(size_t size);
void *__wrap_malloc(size_t size);

void *__wrap_malloc(size_t size) {
    return calls_until_failure > 0 && --calls_until_failure == 0 ? NULL : __real_malloc(size);
}

// It needs far more than the estimate, so the adapters must grow their memory. It also earns a warning.
static const char DENSE_FRAGMENT[] = "#version 330\n"
                                     "#extension GL_NONE_such : warn\n"
                                     "#define A c = atan(c, c.yzwx) + asin(c);\n"
                                     "in vec4 v; out vec4 c; void main() { c = v; A A A A A A }";
static const char TWO_ERRORS[] = "#version 330\nvoid main() { first = 1;\nsecond = 2; }";

static int occurrences(const char *text, const char *phrase) {
    int count = 0;
    for (; (text = strstr(text, phrase)); text++)
        count++;
    return count;
}

/* Loads a file with fread, and counts its lines. */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int main(void)
{
    FILE *const file = fopen("blob", "rb");
    if (!file || fseek(file, 0, SEEK_END) != 0)
        err(1, "blob");
    const size_t size = (size_t)ftell(file);
    rewind(file);
    char *const text = malloc(size);
    if (!text || fread(text, 1, size, file) != size)
        err(1, "blob");

    size_t lines = 0;
    for (const char *at = text; (at = memchr(at, '\n', size - (size_t)(at - text))); at++)
        lines++;
    printf("%zu lines\n", lines);
    free(text);
    return fclose(file);
}

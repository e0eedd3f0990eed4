/* overrun FUNCTION: has that function write one byte past a block, for a sanitizer to report. */
#include <stdlib.h>
#include <string.h>

#ifdef IN_LIBRARY
#define main library_main
int main(int argc, char **argv);
#endif

int main(int argc, char **argv)
{
    /* Through pointers, or the compiler would make its own check and the call would not matter. */
    void *(*volatile const copy)(void *, const void *, size_t) = memcpy;
    void *(*volatile const move)(void *, const void *, size_t) = memmove;
    void *(*volatile const fill)(void *, int, size_t) = memset;
    static const char source[101];
    char *const block = malloc(sizeof source - 1);
    if (argc != 2 || !block)
        abort();
    if (strcmp(argv[1], "memcpy") == 0)
        copy(block, source, sizeof source);
    if (strcmp(argv[1], "memmove") == 0)
        move(block, source, sizeof source);
    if (strcmp(argv[1], "memset") == 0)
        fill(block, 0, sizeof source);
    free(block);
    return 0;
}

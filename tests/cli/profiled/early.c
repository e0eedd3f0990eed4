/* A library that allocates, copies, reads and writes before the profiler is relocated, and again
 * before the profiler's constructor. */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void plugin_copy(char *dst, const char *src);

static char *kept, *dropped;

static void work(void)
{
    free(dropped);
    dropped = malloc(1);
    kept = realloc(kept ? kept : strdup("kept"), 100);
    if (!kept || strcmp(kept, "kept") != 0)
        abort();
    char text[] = "early\n..";
    char byte = 0;
    memset(text + 6, 0, 2);
    memmove(text + 1, text, 6);
    memcpy(text, text + 1, 6);
    const int fd = open("data", O_RDONLY);
    FILE *const file = fdopen(fd, "r"), *const errors = fdopen(dup(STDERR_FILENO), "w");
    if (pread(fd, &byte, 1, 1) == 1 && read(-1, &byte, 1) == -1 && fread(&byte, 1, 1, file) == 1 &&
        write(STDOUT_FILENO, text, 6) == 6)
        fwrite(text, 2, 3, errors);
    fclose(file);
    fclose(errors);
}

static void nothing(void)
{
}

__attribute__((used)) static void (*resolve(void))(void)
{
    work();
    return nothing;
}

/* Not static: clang 14 would export it, and the loader run it before the rest is relocated. */
__attribute__((visibility("hidden"), ifunc("resolve"))) void resolved(void);

__attribute__((constructor)) static void construct(void)
{
    resolved();
    work();
}

void plugin_copy(char *dst, const char *src)
{
    memcpy(dst, src, 4096);
}

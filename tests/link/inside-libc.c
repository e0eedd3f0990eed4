/* Prints whose code makes libc's own copies: before any constructor, in one, and in main. */
#include "tests/link/whose.h"

#include <stdio.h>
#include <stdlib.h>
#include <strings.h>
#include <wchar.h>

static void by_fread(char *dst, const char *src, size_t n)
{
    static char buffer[1 << 16];
    FILE *const file = fmemopen((void *)src, n, "r");
    if (!file || setvbuf(file, buffer, _IOFBF, sizeof buffer) || fread(dst, 1, n, file) != n)
        abort();
}

static void by_snprintf(char *dst, const char *src, size_t n)
{
    snprintf(dst, n, "%s.", src);
}

static void by_wmemcpy(char *dst, const char *src, size_t n)
{
    wmemcpy((wchar_t *)dst, (const wchar_t *)src, n / sizeof(wchar_t));
}

static void by_bcopy(char *dst, const char *src, size_t n)
{
    bcopy(src, dst, n); /* NOLINT(clang-analyzer-security.insecureAPI.bcopy) */
}

static void copy_inside_libc(void)
{
    whose("bcopy", by_bcopy);
    whose("fread", by_fread);
    whose("snprintf", by_snprintf);
    whose("wmemcpy", by_wmemcpy);
}

__attribute__((section(".preinit_array"),
               used)) static void (*const first)(void) = copy_inside_libc;
__attribute__((section(".init_array"), used)) static void (*const second)(void) = copy_inside_libc;

int main(void)
{
    copy_inside_libc();
}

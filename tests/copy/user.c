/* A program that copies in every way from its first moment, and prints the kernel's name. */
#include <smartcopy.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef BY_DLOPEN
#include <dlfcn.h>
static void *find(const char *name)
{
    void *const library = dlopen("libsmartcopy.so", RTLD_NOW);
    if (!library)
        abort();
    return dlsym(library, name);
}
#define FUNCTION(name) (__extension__(__typeof__(&(name))) find(#name))
#else
#define FUNCTION(name) (name)
#endif

static void copy_every_way(void)
{
    static char src[70000], dst[sizeof src + 1];
    smartcopy_copy_fn *const copies[] = {FUNCTION(smartcopy_memcpy), FUNCTION(smartcopy_memmove),
                                         FUNCTION(smartcopy_stream), FUNCTION(smartcopy_mempcpy)};
    for (size_t i = 0; i < sizeof src; i++)
        src[i] = (char)(i % 127 + 1);
    for (size_t n = 0; n < sizeof src; n = n * 2 + 1)
        for (size_t i = 0; i < 4; i++) {
            FUNCTION(smartcopy_memset)(dst, 0, n + 1);
            if (copies[i](dst, src, n) != dst + (i == 3 ? n : 0) || memcmp(dst, src, n) != 0 ||
                dst[n])
                abort();
        }
}

#ifdef BEFORE_CONSTRUCTORS
__attribute__((section(".preinit_array"), used)) static void (*const first)(void) = copy_every_way;
#endif

int main(void)
{
    copy_every_way();
    return puts(FUNCTION(smartcopy_kernel_name)()) < 0;
}

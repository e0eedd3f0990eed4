#include "base/poison.h"

#include "base/machine.h"

#include <smartcopy.h>
#include <stdlib.h>
#include <string.h>

/* NULL unless the program brings that sanitizer's runtime. */
#define FROM_SANITIZER __attribute__((weak, visibility("default")))
FROM_SANITIZER void __asan_poison_memory_region(const volatile void *start, size_t size);
FROM_SANITIZER void __asan_unpoison_memory_region(const volatile void *start, size_t size);
FROM_SANITIZER void __msan_allocated_memory(const volatile void *start, size_t size);
FROM_SANITIZER void __msan_unpoison(const volatile void *start, size_t size);
FROM_SANITIZER void __msan_unpoison_param(size_t count);
/* ASan, LSan, MSan and TSan all have this. */
FROM_SANITIZER int __sanitizer_get_ownership(const volatile void *block);

enum {
    MOST_ARGUMENTS = 3, /* of any callback */
    VALGRIND_RUNS = 0x1001,
    /* The request for ACCESS_NONE; those for the other two follow it. */
    MEMCHECK_SET_ACCESS = 'M' << 24 | 'C' << 16,
};

#ifdef NO_VALGRIND_HEADER
#pragma message("valgrind.h was not found: on this CPU memcheck will not see our blocks")
#endif

bool smartcopy_heap_checked(void)
{
    return __sanitizer_get_ownership || ask_valgrind(VALGRIND_RUNS, 0, 0);
}

/* valgrind's other tools do not answer, so callgrind measures the real fast path. DHAT would print
 * a warning for the question, but shows itself by its preload. */
static bool memcheck_runs(void)
{
    if (!ask_valgrind(VALGRIND_RUNS, 0, 0))
        return false;
    const char *preloads = getenv("LD_PRELOAD");
    return !(preloads && strstr(preloads, "vgpreload_dhat")) &&
           ask_valgrind(MEMCHECK_SET_ACCESS + ACCESS_DEFINED, 0, 0);
}

bool smartcopy_poison_enabled(void)
{
    return __asan_poison_memory_region || __msan_unpoison || memcheck_runs();
}

void smartcopy_poison_set(uintptr_t from, uintptr_t to, enum access access)
{
    if (__msan_unpoison)
        (access == ACCESS_DEFINED ? __msan_unpoison : __msan_allocated_memory)((void *)from,
                                                                               to - from);
    else if (!__asan_poison_memory_region)
        (void)ask_valgrind(MEMCHECK_SET_ACCESS + access, from, to - from);
    else if (access == ACCESS_NONE)
        __asan_poison_memory_region((void *)from, to - from);
    else
        __asan_unpoison_memory_region((void *)from, to - from);
}

void smartcopy_poison_clear_arguments(void)
{
    if (__msan_unpoison_param)
        __msan_unpoison_param(MOST_ARGUMENTS);
}

void *smartcopy_checked_copy(void *dst, const void *src, size_t size)
{
    return __sanitizer_get_ownership && size ? memmove(dst, src, size)
                                             : (smartcopy_memmove)(dst, src, size);
}

void *smartcopy_checked_fill(void *dst, int byte, size_t size)
{
    return __sanitizer_get_ownership && size ? memset(dst, byte, size)
                                             : (smartcopy_memset)(dst, byte, size);
}

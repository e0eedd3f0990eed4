#include "base/poison.h"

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

/* A client request is four rotations that add up to none, then a no-op that names the action.
 * valgrind keeps that encoding stable, so its header is not needed. Answers 0 when run natively. */
#if defined __x86_64__ && defined __LP64__
static uintptr_t ask_valgrind(uintptr_t request, uintptr_t start, size_t size)
{
    const uintptr_t words[6] = {request, start, size};
    uintptr_t answer = 0;
    __asm__ volatile("{rolq $3, %%rdi; rolq $13, %%rdi; rolq $61, %%rdi; rolq $51, %%rdi"
                     "|rol rdi, 3; rol rdi, 13; rol rdi, 61; rol rdi, 51}\n\t"
                     "xchg {%%rbx, %%rbx|rbx, rbx}"
                     : "+d"(answer)
                     : "a"(words)
                     : "cc", "memory");
    return answer;
}
#elif defined __aarch64__ && defined __LP64__
static uintptr_t ask_valgrind(uintptr_t request, uintptr_t start, size_t size)
{
    const uintptr_t words[6] = {request, start, size};
    register uintptr_t answer __asm__("x3") = 0;
    register const uintptr_t *arguments __asm__("x4") = words;
    __asm__ volatile("ror x12, x12, #3; ror x12, x12, #13; ror x12, x12, #51; ror x12, x12, #61\n\t"
                     "orr x10, x10, x10"
                     : "+r"(answer)
                     : "r"(arguments)
                     : "cc", "memory");
    return answer;
}
#elif __has_include(<valgrind/valgrind.h>)
#include <valgrind/valgrind.h>
#define ask_valgrind(request, start, size) \
    VALGRIND_DO_CLIENT_REQUEST_EXPR(0, request, start, size, 0, 0, 0)
#else
#pragma message("valgrind.h was not found: on this CPU memcheck will not see our blocks")
#define ask_valgrind(request, start, size) 0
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

/* The definition that one of ours hides: what the program would call without this preload.
 *
 * A preload is called in three states. Another library's ifunc resolver can call it before it is
 * relocated, when it can reach nothing outside itself, not even errno. Other libraries'
 * constructors call it before its own have run. After those, nothing is left to look up, and it is
 * as safe in signal handlers and after fork as the functions behind it. */
#ifndef PRELOAD_COMMON_NEXT_H
#define PRELOAD_COMMON_NEXT_H

#include "cpudetect/early.h"

#include <stdbool.h>
#include <stddef.h>

/* Marks a function that stands in for libc's. What it calls before next_find must be EARLY too. */
#define STAND_IN __attribute__((visibility("default"), used)) EARLY

/* Another name for a stand-in. */
#define STAND_IN_ALIAS(name, original) \
    extern __typeof__(original)(name) __attribute__((alias(#original), visibility("default")))

typedef void any_fn(void);

/* Whose library holds a definition. musl counts as foreign. */
enum origin { ORIGIN_FOREIGN, ORIGIN_GLIBC, ORIGIN_SMARTCOPY };

struct next {
    any_fn *function;
    const void *object; /* an address inside its library */
    enum origin origin;
    bool is_absent;
    char name[32]; /* an array, since a pointer would need a relocation */
};

/* Defines `struct next next_NAME`, and a constructor that looks it up. */
#define DEFINE_NEXT(symbol)                                      \
    static struct next next_##symbol;                            \
    __attribute__((constructor)) static void find_##symbol(void) \
    {                                                            \
        next_find(&next_##symbol);                               \
    }                                                            \
    static struct next next_##symbol = {.name = #symbol}

/* next_find for a DEFINE_NEXT, with the function's own type. */
#define NEXT(symbol) ((__typeof__(&(symbol)))next_find(&next_##symbol))

any_fn *next_search(struct next *next);

/* The same from the start of the list: the definition that the program calls, which may be ours. */
any_fn *next_search_all(struct next *next);

/* NULL if it has not been looked up yet. */
EARLY static inline any_fn *next_known(const struct next *next)
{
    return __atomic_load_n(&next->function, __ATOMIC_ACQUIRE);
}

/* NULL before relocation, or if no later library defines it. It calls nothing of libc's. */
EARLY static inline any_fn *next_find(struct next *next)
{
    any_fn *const function = next_known(next);
    return __builtin_expect(function != NULL, 1) ? function : next_search(next);
}

EARLY static inline bool next_is_glibcs(struct next *next)
{
    return next_find(next) && next->origin == ORIGIN_GLIBC;
}

#endif

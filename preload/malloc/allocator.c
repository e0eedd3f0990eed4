#include "preload/malloc/allocator.h"

#include "base/note.h"
#include "preload/common/libc.h"
#include "preload/common/next.h"

#include <malloc.h>
#include <stdlib.h>
#include <string.h>

DEFINE_NEXT(malloc);
DEFINE_NEXT(free);
DEFINE_NEXT(calloc);
DEFINE_NEXT(realloc);
DEFINE_NEXT(malloc_usable_size);

__attribute__((visibility("hidden"), used)) bool below_is_left_alone;
NOTE(NOTE_STEPPED_ASIDE, below_is_left_alone);

/* This needs no lock: it is over before a second thread exists, since making one allocates. */
static const struct allocator *resolved(void)
{
    below.malloc = NEXT(malloc);
    below.free = NEXT(free);
    below.calloc = NEXT(calloc);
    below.realloc = NEXT(realloc);
    below.usable_size = NEXT(malloc_usable_size);
    return &below;
}

static void *first_malloc(size_t size)
{
    return resolved()->malloc(size);
}

static void first_free(void *block)
{
    resolved()->free(block);
}

static void *first_calloc(size_t count, size_t size)
{
    return resolved()->calloc(count, size);
}

static void *first_realloc(void *block, size_t size)
{
    return resolved()->realloc(block, size);
}

static size_t first_usable_size(void *block)
{
    return resolved()->usable_size(block);
}

struct allocator below = {
    .malloc = first_malloc,
    .free = first_free,
    .calloc = first_calloc,
    .realloc = first_realloc,
    .usable_size = first_usable_size,
};

/* Whether the library with the next malloc has this function too. */
#define ALLOCATOR_HAS(symbol) next_share_library(&next_malloc, &(struct next){.name = #symbol})

/* Padding would hide an overrun from glibc's checks. Since 2.34 they are in libc_malloc_debug.so,
 * the one library of glibc's that has malloc and is not libc. */
static bool is_being_debugged(void)
{
    const char *const tunables = getenv("GLIBC_TUNABLES");
    return next_is_glibcs(&next_malloc) &&
           (!ALLOCATOR_HAS(gnu_get_libc_version) || getenv("MALLOC_CHECK_") ||
            (tunables && strstr(tunables, "glibc.malloc.check=")));
}

static enum allocator_kind identify(void)
{
    /* musl's calloc calls our malloc, and then looks for its own header before the block. */
    if (!libc_is_glibc() || is_being_debugged())
        return ALLOCATOR_LEFT_ALONE;
    if (ALLOCATOR_HAS(mallctl))
        return ALLOCATOR_JEMALLOC;
    if (ALLOCATOR_HAS(mi_malloc))
        return ALLOCATOR_MIMALLOC;
    return ALLOCATOR_HAS(malloc_usable_size) ? ALLOCATOR_PLAIN : ALLOCATOR_LEFT_ALONE;
}

/* Not at the first call, which the loader makes before there is an environment. */
__attribute__((constructor)) void below_identify(void)
{
    if (below.kind != ALLOCATOR_UNKNOWN)
        return;
    below.kind = identify();
    below_is_left_alone = below.kind == ALLOCATOR_LEFT_ALONE;
}

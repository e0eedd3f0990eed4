/* How much untouched memory glibc's malloc hands out: only its page faults can --huge-heap remove.
 * Every call is passed on as it is. */
#include "preload/profile/profiler.h"

#include <malloc.h>
#include <stdlib.h>
#include <sys/resource.h>

enum {
    /* Smaller blocks are sampled: the one that spans a multiple of this stands for so many bytes.
     */
    SAMPLE_BYTES = 64 << 10,
    BLOCK_OVERHEAD = 24, /* glibc's header and padding, at most */
    HUGE_BYTES = 2 << 20,
    WATCHED_MIN = 4 * HUGE_BYTES,
    OWN_MAPPING_MIN = 32 << 20,
};

DEFINE_NEXT(malloc);
DEFINE_NEXT(calloc);
DEFINE_NEXT(realloc);
DEFINE_NEXT(free);
DEFINE_NEXT(memalign);
DEFINE_NEXT(aligned_alloc);
DEFINE_NEXT(posix_memalign);
DEFINE_NEXT(malloc_usable_size);

/* In the whole pages of a range. */
struct absence {
    size_t bytes;
    size_t beside_present; /* which would be present if pages were huge */
};

static struct absence absence_in(uintptr_t start, size_t size)
{
    size_t bytes = 0, beside_present = 0;
    const uintptr_t end = (start + size) / PAGE_BYTES * PAGE_BYTES;
    for (uintptr_t at = (start + PAGE_BYTES - 1) / PAGE_BYTES * PAGE_BYTES; at < end;) {
        const size_t length = smaller(end - at, HUGE_BYTES - at % HUGE_BYTES);
        unsigned char present[HUGE_BYTES / PAGE_BYTES];
        if (raw_syscall(SYS_mincore, (long)at, (long)length, (long)present, 0, 0, 0))
            break;
        size_t absent = 0;
        for (size_t i = 0; i < length / PAGE_BYTES; i++)
            absent +=
                present[i] & 1 ? 0 : PAGE_BYTES; /* NOLINT(clang-analyzer-*): Linux wrote it */
        bytes += absent;
        beside_present += absent < length ? absent : 0;
        at += length;
    }
    return (struct absence){bytes, beside_present};
}

/* malloc itself touches a small block, but it was cut from new memory if the next page is absent.
 */
static size_t fresh_by_sample(uintptr_t end)
{
    static _Atomic uintptr_t
        latest; /* or a block that is used again and again would count each time */
    if (latest == end / SAMPLE_BYTES)
        return 0;
    latest = end / SAMPLE_BYTES;
    return absence_in(end + BLOCK_OVERHEAD, 2 * PAGE_BYTES - 1).bytes ? SAMPLE_BYTES : 0;
}

/* The largest block is looked at again when its life ends, since a sparse table is likely to be
 * that one. Threads that race for these spoil an estimate, and no more. */
static _Atomic uintptr_t largest;
static _Atomic size_t largest_size;

__attribute__((destructor)) static void review_largest(void)
{
    struct counts *const counts = own_counts();
    if (counts) {
        const struct absence absence = absence_in(largest, largest_size);
        ADD(counts->heap.unused, absence.bytes);
        ADD(counts->heap.spread, absence.beside_present);
    }
    largest = largest_size = 0;
}

static size_t peak_bytes(void)
{
    struct rusage usage;
    usage.ru_maxrss = 0;
    raw_syscall(SYS_getrusage, RUSAGE_SELF, (long)&usage, 0, 0, 0, 0);
    return (size_t)usage.ru_maxrss * 1024;
}

/* How many of a block's fresh bytes would gain, in a process that has had `before` of them. */
static size_t gaining_bytes(size_t size, size_t fresh, size_t before)
{
    /* The heaps of other threads keep small pages. They gain where memory is taken a second time.
     */
    if (size < OWN_MAPPING_MIN && !is_main_thread)
        return before > peak_bytes() ? fresh : 0;
    /* The main heap starts on small pages, so a process that stays small gains nothing. */
    return before + fresh > HUGE_BYTES ? smaller(fresh, before + fresh - HUGE_BYTES) : 0;
}

__attribute__((noinline)) static void count_block(uintptr_t start, size_t from, size_t to)
{
    static size_t in_this_process;
    if (to >= WATCHED_MIN && to > largest_size) {
        largest = start;
        largest_size = to;
    }
    const size_t fresh = to - from < SAMPLE_BYTES ? fresh_by_sample(start + to)
                                                  : absence_in(start + from, to - from).bytes;
    struct counts *const counts = fresh ? own_counts() : NULL;
    if (!counts)
        return;
    const size_t gaining = gaining_bytes(to, fresh, ADD(in_this_process, fresh));
    ADD(counts->heap.fresh, gaining);
    ADD(counts->heap.small, to < SAMPLE_BYTES ? gaining : 0);
}

/* The bytes of `block` from `from` up to `to` are new to the program. Returns `block`. */
EARLY static inline void *counted(void *block, size_t from, size_t to)
{
    const uintptr_t start = (uintptr_t)block;
    if ((start + from - BLOCK_OVERHEAD) / SAMPLE_BYTES != (start + to) / SAMPLE_BYTES && block &&
        to > from && next_malloc.origin == ORIGIN_GLIBC && own_counts() &&
        process.heap_could_be_huge)
        count_block(start, from, to);
    return block;
}

/* Before relocation there is no malloc to pass a call to, so an ifunc resolver gets its memory from
 * here. A block follows its size, and is never reused. */
static size_t early_store[32 << 10];

EARLY static bool is_early(const void *block)
{
    return (uintptr_t)block - (uintptr_t)early_store < sizeof early_store;
}

EARLY static void *early_block(size_t alignment, size_t size)
{
    static size_t used;
    const uintptr_t mask = (alignment - 1) | (_Alignof(max_align_t) - 1);
    size_t *const block = (size_t *)((((uintptr_t)early_store + used + sizeof size) | mask) + 1);
    if (size >= sizeof early_store || !is_early((char *)block + size))
        return NULL;
    used = (size_t)((char *)block + size - (char *)early_store);
    block[-1] = size;
    return block;
}

STAND_IN void *malloc(size_t size)
{
    return NEXT(malloc) ? counted(NEXT(malloc)(size), 0, size) : early_block(1, size);
}

STAND_IN void *calloc(size_t count, size_t size)
{
    if (NEXT(calloc))
        return counted(NEXT(calloc)(count, size), 0, count * size);
    return __builtin_mul_overflow(count, size, &size) ? NULL : early_block(1, size);
}

STAND_IN void *realloc(void *block, size_t size)
{
    if (is_early(block) || !NEXT(realloc)) {
        void *const moved = NEXT(malloc) ? NEXT(malloc)(size) : early_block(1, size);
        const size_t old_size = is_early(block) ? ((const size_t *)block)[-1] : 0;
        return moved ? move_bytes(moved, block, old_size < size ? old_size : size) : NULL;
    }
    if ((uintptr_t)block == largest)
        largest = largest_size = 0;
    const size_t old_size = next_realloc.origin == ORIGIN_GLIBC && NEXT(malloc_usable_size)
                                ? NEXT(malloc_usable_size)(block)
                                : size;
    return counted(NEXT(realloc)(block, size), old_size, size);
}

STAND_IN void free(void *block)
{
    if (block && (uintptr_t)block == largest)
        review_largest();
    if (!is_early(block) && NEXT(free))
        NEXT(free)(block);
}

STAND_IN void *memalign(size_t alignment, size_t size)
{
    return NEXT(memalign) ? counted(NEXT(memalign)(alignment, size), 0, size)
                          : early_block(alignment, size);
}

STAND_IN void *aligned_alloc(size_t alignment, size_t size)
{
    return NEXT(aligned_alloc) ? counted(NEXT(aligned_alloc)(alignment, size), 0, size)
                               : early_block(alignment, size);
}

STAND_IN int posix_memalign(void **block, size_t alignment, size_t size)
{
    if (!NEXT(posix_memalign))
        return (*block = early_block(alignment, size)) ? 0 : ENOMEM;
    const int error = NEXT(posix_memalign)(block, alignment, size);
    if (!error)
        counted(*block, 0, size);
    return error;
}

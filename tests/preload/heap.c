/* An ordinary program for malloc.sh to run under the malloc preload. */
#include "case.h"

#include <dlfcn.h>
#include <errno.h>
#include <malloc.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#if !__GLIBC_PREREQ(2, 26)
__attribute__((weak)) void *reallocarray(void *block, size_t count, size_t size);
#endif

enum { MARGIN = 128, THREADS = 4, SLOTS = 64 };

/* Over mimalloc smaller blocks stay where they are. */
enum { PLACED_MIN = 128 * KIB + 1 };

/* That is fast too, and is where mimalloc's blocks stay when their size class is full. */
static bool may_start_a_page(void *block)
{
    return getenv("HEAP_PAGE_START_OK") && malloc_usable_size(block) <= 16 * MIB;
}

static void *placed(void *block)
{
    const size_t offset = (uintptr_t)block % PAGE;
    REQUIRE(block && offset % 16 == 0);
    REQUIRE((offset >= MARGIN && offset <= PAGE - MARGIN) ||
            (offset == 0 && may_start_a_page(block)));
    return block;
}

static long peak_kib(void)
{
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_maxrss;
}

/* Returns the peak so far. Huge pages would make what follows depend on where the blocks land. */
static long start_measuring(void)
{
    prctl(PR_SET_THP_DISABLE, 1L, 0L, 0L, 0L);
    return peak_kib();
}

static void placement(void)
{
    void *blocks[3][200];
    for (size_t i = 0; i < 200; i++) {
        const size_t size = PLACED_MIN + i * i * 211;
        blocks[0][i] = placed(malloc(size));
        blocks[1][i] = placed(calloc(size, 1));
        blocks[2][i] = placed(realloc(placed(realloc(malloc(10), size)), 2 * size));
    }
    for (size_t i = 0; i < 3 * 200; i++)
        free(blocks[i % 3][i / 3]);
}

/* A block starts with its size. Every STRIDE-th byte after that follows from it. */
enum { STRIDE = 1021 };

static void *stamp(unsigned char *block, size_t size)
{
    REQUIRE(block && malloc_usable_size(block) >= size);
    block[malloc_usable_size(block) - 1] = 0;
    memcpy(block, &size, sizeof size);
    for (size_t i = sizeof size; i < size; i += STRIDE)
        block[i] = (unsigned char)(size + i);
    return size >= PLACED_MIN ? placed(block) : block;
}

static void verify(const unsigned char *block, size_t kept)
{
    size_t size;
    memcpy(&size, block, sizeof size);
    for (size_t i = sizeof size; i < size && i < kept; i += STRIDE)
        REQUIRE(block[i] == (unsigned char)(size + i));
}

static size_t random_size(unsigned *seed)
{
    return 16 + (size_t)rand_r(seed) % ((size_t)1 << (8 + rand_r(seed) % 14));
}

static unsigned char *new_block(unsigned *seed, size_t size)
{
    if (rand_r(seed) % 2)
        return malloc(size);
    unsigned char *const block = calloc(1, size);
    for (size_t i = 0; block && i < size; i += STRIDE)
        REQUIRE(block[i] == 0);
    return block;
}

/* Threads share the slots, so most blocks die in another thread than made them. */
static unsigned char *_Atomic slots[SLOTS];

static void *shuffle(void *first_seed)
{
    unsigned seed = (unsigned)(uintptr_t)first_seed;
    for (int step = 0; step < 2000; step++) {
        const size_t slot = (size_t)rand_r(&seed) % SLOTS;
        const size_t size = random_size(&seed);
        unsigned char *block = atomic_exchange(&slots[slot], NULL);
        if (block && rand_r(&seed) % 4) {
            verify(block, SIZE_MAX);
            block = step % 2 ? realloc(block, size) : reallocarray(block, size, 1);
            REQUIRE(block);
            verify(block, size);
        } else {
            free(block);
            block = new_block(&seed, size);
        }
        free(atomic_exchange(&slots[slot], stamp(block, size)));
    }
    return NULL;
}

static void contents(void)
{
    shuffle(NULL);
}

static void fork_often(void)
{
    for (int i = 0; i < 5; i++) {
        void *const inherited = placed(malloc(MIB));
        const pid_t child = fork();
        free(placed(realloc(inherited, 2 * MIB)));
        if (child == 0)
            _exit(0);
        int status;
        REQUIRE(waitpid(child, &status, 0) == child && status == 0);
    }
}

static void threads(void)
{
    pthread_t workers[THREADS];
    for (uintptr_t i = 0; i < THREADS; i++)
        REQUIRE(pthread_create(&workers[i], NULL, shuffle, (void *)(i + 1)) == 0);
    fork_often();
    for (size_t i = 0; i < THREADS; i++)
        pthread_join(workers[i], NULL);
}

/* Small blocks at every page offset, the shifted one included, each between copies of whatever
 * precedes a shifted block, and some in pages where a shifted block used to start. */
static void lookalikes(void)
{
    enum { COUNT = 20000, SIZE = 80, BEFORE = 16 };
    static char *blocks[COUNT];
    char forged[SIZE];
    for (size_t i = 0; i < SLOTS; i++)
        blocks[i] = malloc(64 * KIB + i * 64);
    char *const large = placed(malloc(4 * MIB));
    for (size_t at = 0; at < SIZE; at += BEFORE)
        memcpy(forged + at, (void *)((uintptr_t)large - BEFORE), BEFORE);
    for (size_t i = 0; i < SLOTS; i++)
        free(blocks[i]);
    size_t at_shifted_offset = 0;
    for (size_t i = 0; i < COUNT; i++) {
        blocks[i] = memcpy(malloc(SIZE + i % 3 * 16), forged, SIZE);
        at_shifted_offset += (uintptr_t)blocks[i] % PAGE == 256;
    }
    REQUIRE(at_shifted_offset > 0);
    for (size_t i = 0; i < COUNT; i++) {
        REQUIRE(malloc_usable_size(blocks[i]) - SIZE < SIZE);
        char *const block = i % 2 ? realloc(blocks[i], 2 * SIZE) : blocks[i];
        REQUIRE(memcmp(block, forged, SIZE) == 0);
        free(block);
    }
    free(large);
}

static void aligned(void)
{
    for (size_t align = 16; align <= 2 * PAGE; align *= 2) {
        unsigned char *block = aligned_alloc(align, MIB);
        REQUIRE(block && (uintptr_t)block % align == 0 && malloc_usable_size(block) >= MIB);
        memset(block, 7, MIB);
        block = placed(realloc(block, 3 * MIB));
        REQUIRE(block[0] == 7 && memcmp(block, block + 1, MIB - 1) == 0);
        free(block);
    }
}

static void array(void)
{
    char *const text = reallocarray(strdup("kept"), MIB, 2);
    REQUIRE(text && strcmp(text, "kept") == 0);
    free(text);
}

static void refusals(void)
{
    unsigned char *volatile const block = stamp(malloc(MIB), MIB);
    const size_t usable = malloc_usable_size(block);
    for (volatile size_t k = 0; k < 1024; k += 73) {
        REQUIRE(!malloc(SIZE_MAX - k) && !malloc(PTRDIFF_MAX - k) && !calloc(SIZE_MAX - k, 1));
        REQUIRE(!calloc(SIZE_MAX / 2 + MIB + k, 2));
        REQUIRE(!realloc(block, SIZE_MAX - k) && !realloc(block, PTRDIFF_MAX - k));
        errno = 0;
        REQUIRE(!reallocarray(block, SIZE_MAX / 2 + MIB + k, 2) && errno == ENOMEM);
    }
    REQUIRE(malloc_usable_size(block) == usable && malloc_usable_size(NULL) == 0);
    verify(block, SIZE_MAX);
    /* NOLINTNEXTLINE(clang-analyzer-optin.portability.UnixAPI): size 0 is the case under test */
    free(realloc(block, 0));
    free(NULL);
}

/* Prints how many KiB a block that is never used adds to the peak. */
static void untouched(void)
{
    const long before = start_measuring();
    void *const block = realloc(calloc(64, MIB), 63 * MIB);
    REQUIRE(block);
    printf("%ld\n", peak_kib() - before);
    free(block);
}

static void jemalloc_extensions(void)
{
    size_t (*size_class)(size_t, int);
    size_t (*size_of)(const void *, int);
    void (*sized_free)(void *, size_t, int);
    REQUIRE((*(void **)&size_class = dlsym(RTLD_DEFAULT, "nallocx")));
    REQUIRE((*(void **)&size_of = dlsym(RTLD_DEFAULT, "sallocx")));
    REQUIRE((*(void **)&sized_free = dlsym(RTLD_DEFAULT, "sdallocx")));
    for (int i = 0; i < 1000; i++) {
        void *const block = malloc(MIB);
        REQUIRE(size_of(block, 0) == size_class(MIB, 0));
        sized_free(block, MIB, 0);
    }
}

/* The same for a loop that fills and frees blocks of 16 B to 8 MiB. */
static void churn(void)
{
    const long before = start_measuring();
    for (size_t size = 16; size <= 8 * MIB; size *= 2)
        for (size_t step = 0; step < 12; step++) {
            free(slots[step % 4]);
            slots[step % 4] = memset(malloc(size), 1, size);
        }
    printf("%ld\n", peak_kib() - before);
}

/* Writes one byte too many, for glibc's checks to find. */
static void overrun(void)
{
    volatile size_t size = 200000;
    volatile char *const block = malloc(size);
    block[size] ^= 0x55; /* NOLINT(clang-analyzer-core.uninitialized.Assign) */
    free((char *)block);
}

int main(int argc, char **argv)
{
    static const struct test_case cases[] = {
        {"placement", placement},
        {"contents", contents},
        {"threads", threads},
        {"lookalikes", lookalikes},
        {"aligned", aligned},
        {"array", array},
        {"refusals", refusals},
        {"untouched", untouched},
        {"churn", churn},
        {"overrun", overrun},
        {"jemalloc_extensions", jemalloc_extensions},
    };
    return run_case(cases, COUNT_OF(cases), argc, argv);
}

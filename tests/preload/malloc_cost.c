/* Times loops of malloc and free through the malloc preload against the allocator under it:
 *
 *   LD_PRELOAD=build/.libs/libsmartcopy-malloc.so:LIBRARY build/tests/preload/malloc_cost LIBRARY
 *
 * LIBRARY is libc.so.6, libjemalloc.so.2 or libmimalloc.so.2. Not a test: noise would trip one. */
#include "cli/measure/timing.h"
#include "cli/util/memory.h"
#include "cli/util/units.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

enum { LIVE_MAX = 32, ROUNDS = 21, CONTESTANTS = 2 };
static const double TURN_SECONDS = 2e-4;
static const size_t sizes[] = {16,        256, 4 * KIB, 64 * KIB, 128 * KIB,
                               256 * KIB, MIB, 7 * MIB, 8 * MIB};

struct loop {
    void *(*allocate)(size_t size);
    void (*release)(void *block);
    size_t size, live;
};

static struct loop bare;

/* One copy for each contestant, so that each call site has one target, as in a real program. */
static inline __attribute__((always_inline)) void run(const struct loop *loop, size_t repeats)
{
    char *blocks[LIVE_MAX];
    const size_t live = loop->live;
    while (repeats--) {
        for (size_t i = 0; i < live; i++)
            *(volatile char *)(blocks[i] = loop->allocate(loop->size)) = 1;
        for (size_t i = 0; i < live; i++)
            loop->release(blocks[i]);
    }
}

static __attribute__((aligned(64))) void run_bare(void *loop, size_t repeats)
{
    run(loop, repeats);
    __asm__ volatile("# keeps the compiler from merging the two copies");
}

static __attribute__((aligned(64))) void run_preloaded(void *loop, size_t repeats)
{
    run(loop, repeats);
}

static void print_row(const char *name, size_t live)
{
    double ratios[COUNT_OF(sizes)];
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        struct loop loops[] = {{bare.allocate, bare.release, sizes[i], live},
                               {malloc, free, sizes[i], live}};
        struct contestant both[] = {{.run = run_bare, .job = &loops[0]},
                                    {.run = run_preloaded, .job = &loops[1]}};
        race(both, CONTESTANTS, ROUNDS, TURN_SECONDS);
        ratios[i] = contestant_speedup(&both[0], &both[1]).median;
    }
    flockfile(stdout);
    printf("%-16s", name);
    for (size_t i = 0; i < COUNT_OF(sizes); i++)
        printf("%9.2f", ratios[i]);
    putchar('\n');
    funlockfile(stdout);
}

static void *print_threaded_row(void *unused)
{
    print_row("two threads", 1);
    return unused;
}

int main(int argc, char **argv)
{
    void *const library = argc == 2 ? dlopen(argv[1], RTLD_NOW | RTLD_NOLOAD) : NULL;
    if (!library)
        fatal("name the allocator's library, which must be loaded");
    *(void **)&bare.allocate = dlsym(library, "malloc");
    *(void **)&bare.release = dlsym(library, "free");
    if (bare.allocate == malloc)
        fatal("nothing is preloaded over %s", argv[1]);

    printf("%-16s", "time over bare");
    for (size_t i = 0; i < COUNT_OF(sizes); i++)
        printf("%9s", size_label(sizes[i]).text);
    putchar('\n');
    print_row("one block", 1);
    print_row("32 blocks", LIVE_MAX);
    pthread_t thread;
    if (pthread_create(&thread, NULL, print_threaded_row, NULL) != 0)
        fatal("cannot start a thread");
    print_threaded_row(NULL);
    return pthread_join(thread, NULL);
}

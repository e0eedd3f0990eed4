/* The cache among threads, forks and plugins, for process.sh. Built as a plugin, it offers `live`.
 */
#include "tests/arena/backing.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/wait.h>

#ifndef HOST
/* Returns the last block, which is no longer the caller's. */
void *live(size_t size);
void *live(size_t size)
{
    smartcopy_arena arena = SMARTCOPY_ARENA_INIT;
    smartcopy_arena_set_current(&arena);
    void *block = NULL;
    for (size_t used = 0; used < size; used += 1000)
        block = memset(smartcopy_hook_malloc(1000), 'a', 1000);
    smartcopy_arena_set_current(NULL);
    smartcopy_arena_destroy(&arena);
    return block;
}

static atomic_bool done;

static void *churn(void *unused)
{
    while (!done)
        live(1);
    return unused;
}

/* The other threads are inside the cache for much of their time. */
static void fork_among_threads(void)
{
    pthread_t threads[2];
    for (int i = 0; i < 2; i++)
        REQUIRE(pthread_create(&threads[i], NULL, churn, NULL) == 0);
    for (int i = 0; i < 100; i++) {
        const pid_t child = fork();
        if (child == 0) {
            alarm(200);
            live(10000);
            smartcopy_arena_cache_release();
            live(10000);
            _exit(0);
        }
        int status;
        REQUIRE(waitpid(child, &status, 0) == child && status == 0);
    }
    done = true;
    for (int i = 0; i < 2; i++)
        REQUIRE(pthread_join(threads[i], NULL) == 0);
}

/* It tells the main thread in a way that orders nothing, so TSan sees two unrelated writers. */
static void *live_and_tell(void *unused)
{
    live(MIB);
    atomic_store_explicit(&done, true, memory_order_relaxed);
    return unused;
}

static void follow_another_thread(void)
{
    pthread_t thread;
    REQUIRE(pthread_create(&thread, NULL, live_and_tell, NULL) == 0);
    while (!atomic_load_explicit(&done, memory_order_relaxed))
        usleep(1000);
    live(MIB);
    REQUIRE(pthread_join(thread, NULL) == 0);
}

int main(int argc, char **argv)
{
    REQUIRE(argc == 2);
    if (strcmp(argv[1], "fork") == 0)
        fork_among_threads();
    else if (strcmp(argv[1], "follow") == 0)
        follow_another_thread();
    else
        printf("%zu\n", smartcopy_arena_cache_limit(0));
    return 0;
}

#else
static pthread_barrier_t meeting;
static void *(*live)(size_t size);
static void *cached;

static void *outlive_the_plugin(void *unused)
{
    cached = live(4 * MIB);
    pthread_barrier_wait(&meeting);
    pthread_barrier_wait(&meeting);
    return unused;
}

static bool is_in_a_mapping(const void *block)
{
    const uintptr_t page = (uintptr_t)sysconf(_SC_PAGESIZE);
    return msync((void *)((uintptr_t)block / page * page), 1, MS_ASYNC) == 0;
}

int main(int argc, char **argv)
{
    REQUIRE(argc == 2 && pthread_barrier_init(&meeting, NULL, 2) == 0);
    for (int round = 0; round < 3; round++) {
        void *plugin = dlopen(argv[1], RTLD_NOW);
        REQUIRE(plugin && (*(void **)&live = dlsym(plugin, "live")));
        pthread_t thread;
        REQUIRE(pthread_create(&thread, NULL, outlive_the_plugin, NULL) == 0);
        pthread_barrier_wait(&meeting);
        REQUIRE(is_in_a_mapping(cached) && dlclose(plugin) == 0 && !is_in_a_mapping(cached));
        pthread_barrier_wait(&meeting);
        REQUIRE(pthread_join(thread, NULL) == 0);
    }
    return 0;
}
#endif

#include "tests/arena/model.h"
#include "tests/arena/system.h"

#include <pthread.h>

enum { LONG_SCRIPT = 1000, SHORT_SCRIPT = 100 };

/* valgrind is some fifty times slower, and a sanitizer ten. */
static uint64_t seeds(uint64_t natively)
{
    return natively / (any_tool_checks_the_heap() ? 20 : 1);
}

/* Returns how many calls the arena made for memory. */
static size_t run_seed(uint64_t seed, size_t length, struct backing faults, bool own_heap)
{
    uint8_t script[LONG_SCRIPT];
    for (size_t i = 0; i < length; i++)
        script[i] = (uint8_t)random_below(&seed, 256);
    struct backing *counter = own_heap ? &system_calls : &faults;
    *counter = faults;
    model_run(script, length, counter, own_heap);
    const size_t calls = counter->calls;
    system_calls = (struct backing){0};
    return calls;
}

/* Many short lives, since an arena's first calls are a case of their own. */
TEST(random_calls_agree_with_the_model)
{
    for (uint64_t seed = 0; seed < seeds(1000); seed++)
        run_seed(seed, seed % 3 ? SHORT_SCRIPT : LONG_SCRIPT, (struct backing){0}, seed % 4);
}

/* The model's blocks are too small to strain the bound. These are not touched, so they can be
 * larger: of any size up to the round's, each grown in a few steps, and some in scopes. */
static void play_round(uint64_t *seed, size_t *peak)
{
    const size_t most = (256 * KIB) << random_below(seed, 8);
    for (uint64_t blocks = 1 + random_below(seed, 8); blocks--;) {
        const smartcopy_mark mark = smartcopy_arena_mark(&arena);
        const size_t final = 1 + (size_t)random_below(seed, most >> random_below(seed, 4));
        void *block = NULL;
        for (size_t size = 0, next = final >> random_below(seed, 6); size < final;
             size = next, next += 1 + (size_t)random_below(seed, next + 1)) {
            assert_non_null(block = smartcopy_arena_realloc(&arena, block, size, next, 16));
            *peak = larger(*peak, smartcopy_arena_bytes_used(&arena));
            assert_in_range(smartcopy_arena_bytes_held(&arena), smartcopy_arena_bytes_used(&arena),
                            3 * *peak + 4 * MIB);
        }
        if (random_below(seed, 4) == 0)
            smartcopy_arena_rewind(&arena, mark);
    }
    smartcopy_arena_reset(&arena);
}

TEST(a_reused_arena_holds_at_most_three_times_its_largest_round)
{
    for (uint64_t life = 0, seed = 0; life < seeds(40); life++) {
        (life % 8 == 2 ? start_backed : start_with)(OPTIONS(.limit = life % 8 == 1 ? GIB : 0));
        for (size_t round = 0, peak = 0; round < 10; round++)
            play_round(&seed, &peak);
    }
}

/* With an empty cache, a seed makes the same calls each time. */
static size_t run_with_fault(uint64_t seed, struct backing faults)
{
    smartcopy_arena_cache_release();
    return run_seed(seed, SHORT_SCRIPT, faults, seed % 2);
}

TEST(any_call_for_memory_may_fail_once_or_for_good)
{
    size_t injected = 0;
    for (uint64_t seed = 0; seed < 1 + seeds(40); seed++) {
        const size_t calls = run_with_fault(seed, (struct backing){0});
        for (size_t call = 1; call <= calls; call++, injected++) {
            run_with_fault(seed, (struct backing){.refuse_call = call});
            run_with_fault(seed, (struct backing){.refuse_call = call, .stay_refusing = true});
        }
    }
    assert_true(injected > 0);
}

/* Each life finds what the others left, under a bound that keeps changing. */
static void *share_the_cache(void *first_seed)
{
    for (uint64_t seed = (uintptr_t)first_seed, end = seed + seeds(100); seed < end; seed++) {
        run_seed(seed, SHORT_SCRIPT, (struct backing){0}, true);
        if (seed % 4 == 0)
            smartcopy_arena_cache_limit((size_t)(seed % 3 * 6 + seed % 5) * MIB);
    }
    return NULL;
}

TEST(threads_that_share_the_cache_agree_with_the_model)
{
    pthread_t threads[3];
    cache_is_shared = true;
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        assert_int_equal(pthread_create(&threads[i], NULL, share_the_cache, (void *)(i * 1000)), 0);
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        assert_int_equal(pthread_join(threads[i], NULL), 0);
}

SUITE(fix_cache_limit, leave_nothing)

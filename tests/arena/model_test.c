#include "tests/arena/model.h"
#include "tests/arena/system.h"

#include <pthread.h>

enum { LONG_SCRIPT = 2000, SHORT_SCRIPT = 200 };

/* valgrind is some fifty times slower, and TSan ten. */
static uint64_t seeds(uint64_t natively)
{
    return natively / (smartcopy_poison_enabled() ? 20 : any_tool_checks_the_heap() ? 4 : 1);
}

static size_t run_seed(uint64_t seed, struct backing faults, bool own_heap)
{
    uint8_t script[LONG_SCRIPT];
    for (size_t i = 0; i < sizeof script; i++)
        script[i] = (uint8_t)random_below(&seed, 256);
    if (!own_heap)
        return model_run(script, LONG_SCRIPT, &faults, false);
    system_calls = faults;
    model_run(script, SHORT_SCRIPT, &system_calls, true);
    const size_t calls = system_calls.calls;
    system_calls = (struct backing){0};
    return calls;
}

TEST(random_calls_agree_with_the_model)
{
    size_t calls = 0;
    for (uint64_t seed = 0; seed < seeds(2000); seed++)
        calls += run_seed(seed, (struct backing){0}, false);
    assert_true(calls > seeds(2000));
}

/* With an empty cache, a seed makes the same calls each time. */
static size_t run_with_fault(uint64_t seed, struct backing faults, bool own_heap)
{
    smartcopy_arena_cache_release();
    return run_seed(seed, faults, own_heap);
}

static void fail_each_call(uint64_t seed_count, bool own_heap)
{
    size_t injected = 0;
    for (uint64_t seed = 0; seed < seed_count; seed++) {
        const size_t calls = run_with_fault(seed, (struct backing){0}, own_heap);
        for (size_t call = 1; call <= calls; call++, injected++) {
            run_with_fault(seed, (struct backing){.refuse_call = call}, own_heap);
            run_with_fault(seed, (struct backing){.refuse_call = call, .stay_refusing = true},
                           own_heap);
        }
    }
    assert_true(injected > seed_count);
    assert_nothing_is_left();
}

TEST(any_backing_call_may_fail_once_or_for_good)
{
    fail_each_call(seeds(60), false);
}

TEST(any_call_to_malloc_or_linux_may_fail_once_or_for_good)
{
    NEEDS_EXACT_LAYOUT();
    fail_each_call(seeds(12), true);
}

/* Each life finds what the others left, under a bound that keeps changing. */
static void *share_the_cache(void *first_seed)
{
    for (uint64_t seed = (uintptr_t)first_seed, end = seed + seeds(60); seed < end; seed++) {
        run_seed(seed, (struct backing){.refuse_call = seed % 8 ? 0 : seed % 13}, true);
        if (seed % 16 == 0)
            smartcopy_arena_cache_limit(seed % 3 * 6 * MIB + seed % 5 * MIB);
    }
    return NULL;
}

TEST(threads_that_share_the_cache_agree_with_the_model)
{
    const size_t limit = smartcopy_arena_cache_limit(64 * MIB);
    pthread_t threads[3];
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        assert_int_equal(pthread_create(&threads[i], NULL, share_the_cache, (void *)(i * 1000)), 0);
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        assert_int_equal(pthread_join(threads[i], NULL), 0);
    smartcopy_arena_cache_limit(limit);
    assert_nothing_is_left();
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_calls_agree_with_the_model),
        cmocka_unit_test(any_backing_call_may_fail_once_or_for_good),
        cmocka_unit_test(any_call_to_malloc_or_linux_may_fail_once_or_for_good),
        cmocka_unit_test(threads_that_share_the_cache_agree_with_the_model),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

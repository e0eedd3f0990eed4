/* The sweep of check and tune, from sampling to windows, on a modelled clock: time passes only when
 * it is read, and when the modelled routine "copies". */
#include "tests/unit.h"

#include "cli/sweep/sweep.h"

#include <time.h>

enum { SLOW_FIRST = 3001, SLOW_LAST = 3009, SLOWDOWN = 20, COLD_DETOUR_NS = 6000 };
enum { CLOCK_STEP_NS = 20, BYTES_PER_NS = 16, INTERRUPTION_NS = 50000, BILLION = 1000000000 };

static uint64_t now_ns, seed;
static unsigned interrupted_percent;
static struct sweep sweep;

int clock_gettime(clockid_t clock, struct timespec *time)
{
    (void)clock;
    now_ns += random_below(&seed, 100) < interrupted_percent ? INTERRUPTION_NS : CLOCK_STEP_NS;
    *time = (struct timespec){(time_t)(now_ns / BILLION), (long)(now_ns % BILLION)};
    return 0;
}

static void *modelled_copy(void *dst, const void *src, size_t n)
{
    const size_t distance = distance_between((uintptr_t)dst, (uintptr_t)src);
    const bool slow = SLOW_FIRST <= distance && distance <= SLOW_LAST && KIB <= n && n <= 64 * KIB;
    now_ns += n / BYTES_PER_NS * (slow ? SLOWDOWN : 1);
    return dst;
}

/* As the io preload does, it takes another way at a few distances, whose first call is slow. */
static void *copy_with_a_detour(void *dst, const void *src, size_t n)
{
    static bool warm;
    const bool detour = cliff_window_holds(distance_between((uintptr_t)dst, (uintptr_t)src));
    now_ns += n / BYTES_PER_NS + (detour && !warm ? COLD_DETOUR_NS : 0);
    warm = detour;
    return dst;
}

static void run_sweep(smartcopy_copy_fn *copy, unsigned percent, double max_seconds)
{
    interrupted_percent = percent;
    sweep = (struct sweep){.routine = {.name = "model", .copy = copy}, .role = ROLE_PEER};
    sweeps_run(&sweep, 1, max_seconds);
}

TEST(a_window_is_found_exactly_though_some_timings_are_interrupted)
{
    run_sweep(modelled_copy, 2, 8);
    assert_false(sweep.noisy);
    assert_int_equal(sweep.row_count, MAX_ROWS);
    assert_int_equal(sweep.window_count, 1);
    assert_int_equal(sweep.windows[0].span.first, SLOW_FIRST);
    assert_int_equal(sweep.windows[0].span.last, SLOW_LAST);
    assert_int_equal(sweep.windows[0].size_min, KIB);
    assert_int_equal(sweep.windows[0].size_max, 64 * KIB);
}

TEST(a_slow_first_call_is_no_window)
{
    run_sweep(copy_with_a_detour, 0, 8);
    assert_false(sweep.noisy);
    assert_int_equal(sweep.window_count, 0);
}

TEST(a_sweep_that_runs_out_of_time_stops_and_is_not_believed)
{
    const uint64_t start_ns = now_ns;
    run_sweep(modelled_copy, 0, 0.01);
    assert_true(now_ns - start_ns < BILLION / 50);
    assert_true(sweep.noisy);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_window_is_found_exactly_though_some_timings_are_interrupted),
        cmocka_unit_test(a_slow_first_call_is_no_window),
        cmocka_unit_test(a_sweep_that_runs_out_of_time_stops_and_is_not_believed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

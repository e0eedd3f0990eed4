/* The sweep of check and tune, from timings to the verdict. Every timing here is modelled. */
#include "tests/unit.h"

#include "cli/check/check.h"

#include <time.h>

static struct sweep sweep;

/* A copy runs at 50 GB/s, but `times` slower in `span`. Every member may be left out. */
struct model {
    struct span span;
    double times;
    size_t only_size;
    bool only_odd;      /* distances */
    double shoulder;    /* times slower up to 31 */
    double if_short;    /* in place of `times`, below 16 KiB */
    bool ordinary;      /* misalignment and 4K aliasing cost 3 times each, and a stall 20 ns */
    unsigned disturbed; /* percent of the timings, which are 5 to 100 times too long */
};

static double true_ns(const struct model *model, size_t size, unsigned d)
{
    double times = d > model->span.last && d <= 31 && model->shoulder > 0 ? model->shoulder : 1;
    if (model->times > 0 && span_holds(model->span, d) && (d % 2 || !model->only_odd) &&
        (size == model->only_size || !model->only_size))
        times = size < 16 * KIB && model->if_short > 0 ? model->if_short : model->times;
    const bool aliased = model->ordinary && span_holds((struct span){3840, 512}, d);
    times *= (model->ordinary && d % 32 ? 3 : 1) * (aliased ? 3 : 1);
    return (double)size / 50 * times + (aliased && size == 256 && d % 32 == 0 ? 20 : 0);
}

/* Every timing is up to 25% long besides. */
static void model_sweep(enum role role, struct model model)
{
    uint64_t seed = model.span.last;
    sweep = (struct sweep){
        .role = role, .row_count = 3, .rows = {{.size = 256}, {.size = 4096}, {.size = 65536}}};
    for (struct samples *row = sweep.rows; row < sweep.rows + sweep.row_count; row++)
        for (unsigned d = 0; d < DISTANCES; d++)
            while (row->tries[d] < CONFIRMING_TRIES) {
                double ns = true_ns(&model, row->size, d);
                if (random_below(&seed, 100) < model.disturbed)
                    ns *= (double)(5 + random_below(&seed, 96));
                samples_record(row, d, (float)(ns * (1 + (double)random_below(&seed, 250) / 1000)));
            }
    sweep_analyse(&sweep);
}

static void assert_window(size_t index, struct span span, size_t size_min, size_t size_max)
{
    assert_int_equal(sweep.window_count, index + 1);
    assert_int_equal(sweep.windows[index].span.first, span.first);
    assert_int_equal(sweep.windows[index].span.last, span.last);
    assert_int_equal(sweep.windows[index].size_min, size_min);
    assert_int_equal(sweep.windows[index].size_max, size_max);
}

TEST(wide_narrow_wrapping_and_holed_windows_are_found_exactly)
{
    static const struct span spans[] = {{1, 31},      {1, 2900},  {100, 3900}, {0, 0},
                                        {1777, 1777}, {4090, 12}, {4095, 0},   {4033, 4095},
                                        {101, 301},   {0, 4095}};
    for (size_t i = 0; i < COUNT_OF(spans); i++) {
        model_sweep(ROLE_PEER, (struct model){spans[i], 20, .only_odd = i >= 8, .disturbed = 10});
        assert_window(0, spans[i], 256, 65536);
    }
}

TEST(a_window_has_its_own_sizes_depth_and_shoulder)
{
    model_sweep(ROLE_LIBC, (struct model){{1, 15}, 25, 4096, .shoulder = 2.3, .disturbed = 10});
    assert_window(0, (struct span){1, 15}, 4096, 4096);
    assert_float_equal(sweep.windows->depth, 25, 3);
    assert_float_equal(sweep.windows->slow_ns, (4096.F / 50 * 25), 100);
    assert_int_equal(sweep.windows->shoulder.last, 31);
    assert_float_equal(sweep.windows->shoulder_depth, 2.3F, 0.3F);

    sweep.rows[0].best_ns[3000] = sweep.rows[0].last_ns[3000] = 100;
    sweep_analyse(&sweep);
    assert_window(1, (struct span){3000, 3000}, 256, 256);
}

TEST(the_verdict_goes_by_what_programs_would_meet)
{
    static const struct {
        struct model model;
        enum role role;
        unsigned windows;
        enum verdict verdict; /* with malloc's blocks at page + 16 */
    } cases[] = {
        {{.disturbed = 20}, ROLE_LIBC, 0, VERDICT_CLEAR},
        {{.ordinary = true, .disturbed = 20}, ROLE_LIBC, 0, VERDICT_CLEAR},
        {{.disturbed = 35}, ROLE_LIBC, 0, VERDICT_NOISY},
        {{.disturbed = 80}, ROLE_LIBC, 0, VERDICT_NOISY},
        {{.disturbed = 99}, ROLE_LIBC, 0, VERDICT_NOISY},
        {{{700, 703}, 20, .ordinary = true}, ROLE_LIBC, 1, VERDICT_CLIFF},
        {{{700, 703}, .times = 20}, ROLE_PEER, 1, VERDICT_CLIFF},
        {{{1, 31}, .times = 20}, ROLE_REP_MOVSB, 1, VERDICT_CLEAR},
        {{{1, 31}, .times = 20}, ROLE_SMARTCOPY, 1, VERDICT_CLEAR},
        {{{1, 31}, 23.7 / 8.9, .disturbed = 10}, ROLE_READ, 1, VERDICT_CLIFF}, /* as published */
        {{{1, 15}, 25, .shoulder = 2.3}, ROLE_READ, 1, VERDICT_CLEAR},         /* Zen 4 */
        {{{1, 31}, 2.1, .if_short = 4}, ROLE_READ, 1, VERDICT_CLEAR},          /* the io preload */
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        model_sweep(cases[i].role, cases[i].model);
        assert_int_equal(sweep.window_count, cases[i].windows);
        assert_int_equal(verdict_on(&sweep, 16), cases[i].verdict);
    }
}

TEST(doubt_clears_nothing_and_hides_no_window)
{
    model_sweep(ROLE_LIBC, (struct model){.ordinary = true});
    for (unsigned d = 0; d < DISTANCES; d += 3) /* a fast moment that most distances missed */
        sweep.rows[1].best_ns[d] /= 2.5F;
    sweep_analyse(&sweep);
    assert_int_equal(verdict_on(&sweep, 16), VERDICT_CLEAR);

    sweep.rows[2].best_ns[99] *= 30;
    sweep.rows[2].tries[99] = CONFIRMING_TRIES - 1;
    sweep_analyse(&sweep);
    assert_int_equal(verdict_on(&sweep, 16), VERDICT_NOISY);

    sweep.rows[1].best_ns[200] *= 30;
    sweep_analyse(&sweep);
    assert_int_equal(verdict_on(&sweep, 16), VERDICT_CLIFF);
}

TEST(raw_rep_movsb_tests_the_cpu_table)
{
    static const struct cpu zen3 = {.vendor = VENDOR_AMD, .uarch = UARCH_ZEN3},
                            intel = {.vendor = VENDOR_INTEL};
    static const struct {
        struct model model;
        enum agreement on_zen3, on_intel;
    } cases[] = {
        {{{1, 31}, .times = 20}, TABLE_AGREES, TABLE_MISSES_CLIFF},
        {{{1, CLIFF_GUARD_DISTANCE + 1}, .times = 20}, TABLE_MISSES_WINDOW, TABLE_MISSES_CLIFF},
        {{.disturbed = 10}, TABLE_CLIFF_UNSEEN, TABLE_AGREES},
        {{.disturbed = 50}, TABLE_UNTESTED, TABLE_UNTESTED},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        model_sweep(ROLE_REP_MOVSB, cases[i].model);
        assert_int_equal(table_agreement(&zen3, &sweep), cases[i].on_zen3);
        assert_int_equal(table_agreement(&intel, &sweep), cases[i].on_intel);
    }
}

/* For the sampler, time passes only when it is read, and when a routine "copies". */
enum { CLOCK_STEP_NS = 20, INTERRUPTION_NS = 50000, COLD_DETOUR_NS = 6000, BILLION = 1000000000 };
static uint64_t now_ns;

int clock_gettime(clockid_t clock, struct timespec *time)
{
    static uint64_t seed;
    (void)clock;
    now_ns += random_below(&seed, 100) < 2 ? INTERRUPTION_NS : CLOCK_STEP_NS;
    *time = (struct timespec){(time_t)(now_ns / BILLION), (long)(now_ns % BILLION)};
    return 0;
}

/* It has a window. As the io preload does, it also takes another way at a few distances, where only
 * the first call is slow. */
static void *modelled_copy(void *dst, const void *src, size_t n)
{
    static bool warm;
    const size_t distance = distance_between((uintptr_t)dst, (uintptr_t)src);
    const bool slow = 3001 <= distance && distance <= 3009 && KIB <= n && n <= 64 * KIB;
    now_ns +=
        n / 16 * (slow ? 20 : 1) + (cliff_window_holds(distance) && !warm ? COLD_DETOUR_NS : 0);
    warm = cliff_window_holds(distance);
    return dst;
}

TEST(the_sampler_finds_a_window_exactly_and_keeps_to_its_time)
{
    sweep = (struct sweep){{"model", .copy = modelled_copy}, .role = ROLE_PEER};
    sweeps_run(&sweep, 1, 8);
    assert_true(!sweep.noisy && sweep.row_count == MAX_ROWS);
    assert_window(0, (struct span){3001, 3009}, KIB, 64 * KIB);

    now_ns = 0;
    sweep = (struct sweep){{"model", .copy = modelled_copy}, .role = ROLE_PEER};
    sweeps_run(&sweep, 1, 0.01);
    assert_true(sweep.noisy && now_ns < BILLION / 50);
}

SUITE(NULL, NULL)

/* Every sweep here is modelled: computed from a formula and seeded noise, not measured. */
#include "tests/unit.h"

#include "cli/check/survey.h"

enum { SEEDS = 5, MALLOC_OFFSET = 16 };

static const size_t SIZES[] = {256, 2113, 4096, 524287};
static const struct cpu ZEN3 = {.vendor = VENDOR_AMD, .uarch = UARCH_ZEN3};
static const struct cpu INTEL = {.vendor = VENDOR_INTEL, .family = 6, .model = 0x55};

/* The true time of one call, in ns. */
typedef double model_fn(size_t size, unsigned distance);

static struct sweep sweep;

/* Every timing is up to 25% long, and `disturbed_percent` of them are 5 to 100 times too long. */
static float noisy_timing(double ns, unsigned disturbed_percent, uint64_t *seed)
{
    if (random_below(seed, 100) < disturbed_percent)
        ns *= (double)(5 + random_below(seed, 96));
    return (float)(ns * (1 + (double)random_below(seed, 250) / 1000));
}

static void model_sweep(enum role role, model_fn *model, unsigned disturbed_percent, uint64_t seed)
{
    sweep = (struct sweep){.role = role, .row_count = COUNT_OF(SIZES)};
    for (size_t i = 0; i < COUNT_OF(SIZES); i++) {
        struct samples *const row = &sweep.rows[i];
        row->size = SIZES[i];
        for (unsigned d = 0; d < DISTANCES; d++)
            while (row->tries[d] < CONFIRMING_TRIES)
                samples_record(row, d, noisy_timing(model(row->size, d), disturbed_percent, &seed));
    }
    sweep_analyse(&sweep);
}

static struct survey survey_on(struct cpu cpu, unsigned malloc_offset)
{
    return (struct survey){
        .cpu = cpu, .malloc_offset = malloc_offset, .count = 1, .sweeps = &sweep};
}

static enum verdict verdict_with_malloc_at(unsigned offset)
{
    const struct survey survey = survey_on(ZEN3, offset);
    return survey_verdict(&survey);
}

static enum agreement agreement_on(struct cpu cpu)
{
    const struct survey survey = survey_on(cpu, MALLOC_OFFSET);
    return table_agreement(&survey);
}

static void assert_window(size_t index, unsigned first, unsigned last)
{
    assert_true(index < sweep.window_count);
    assert_int_equal(sweep.windows[index].span.first, first);
    assert_int_equal(sweep.windows[index].span.last, last);
}

static double flat(size_t size, unsigned distance)
{
    (void)distance;
    return (double)size / 50;
}

/* glibc bug 30994: 4.43 against 84 GB/s at 2113 bytes, and 4.35 against 57 at 524287. Below 2113
 * glibc uses vector moves. */
static double published_zen3(size_t size, unsigned distance)
{
    const bool slow = size >= 2113 && distance >= 1 && distance <= 31;
    const double gb_per_s = size < 524287 ? (slow ? 4.43 : 84) : (slow ? 4.35 : 57);
    return (double)size / gb_per_s;
}

/* A 64 MiB read() was reported at 23.7 ms against 8.9. */
static double published_zen3_read(size_t size, unsigned distance)
{
    return (double)size * (distance >= 1 && distance <= 31 ? 23.7e6 : 8.9e6) / (64 << 20);
}

static double zen4_shaped(size_t size, unsigned distance)
{
    return flat(size, distance) * (distance < 1 || distance > 31 ? 1 : distance < 16 ? 25 : 2.3);
}

/* Three times for misalignment, and three times more for 4K aliasing on either side of 0. A short
 * copy also pays 20 ns there, which is far more than three times. */
static double ordinary_costs(size_t size, unsigned distance)
{
    const bool aliased = span_holds((struct span){3840, 512}, distance);
    return flat(size, distance) * (distance % 32 ? 3 : 1) * (aliased ? 3 : 1) +
           (aliased && size == 256 && distance % 32 == 0 ? 20 : 0);
}

/* As under the io preload. */
static double cliff_in_short_reads(size_t size, unsigned distance)
{
    const double slowdown = size < 16 * KIB ? 4 : 2.1;
    return (200 + (double)size / 16) * (cliff_window_holds(distance) ? slowdown : 1);
}

static struct span slow_span;

static double slow_in_span(size_t size, unsigned distance)
{
    return flat(size, distance) * (span_holds(slow_span, distance) ? 20 : 1);
}

static double two_windows_at_two_sizes(size_t size, unsigned distance)
{
    const bool slow = (size == 4096 && span_holds((struct span){700, 703}, distance)) ||
                      (size == 256 && span_holds((struct span){3000, 3100}, distance));
    return ordinary_costs(size, distance) * (slow ? 20 : 1);
}

static double slow_at_odd_distances(size_t size, unsigned distance)
{
    return distance % 2 ? slow_in_span(size, distance) : flat(size, distance);
}

TEST(modelled_zen3_figures_give_their_bounds_sizes_and_depth)
{
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        model_sweep(ROLE_LIBC, published_zen3, 10, seed);
        assert_int_equal(sweep.window_count, 1);
        assert_window(0, 1, 31);
        const struct window *const window = sweep.windows;
        assert_int_equal(window->size_min, 2113);
        assert_int_equal(window->size_max, 524287);
        assert_float_equal(window->depth, 84 / 4.43F, 2.5F);
        assert_float_equal(((float)window->deepest_size / window->slow_ns), 4.43F, 0.2F);
        assert_int_equal(verdict_with_malloc_at(256), VERDICT_CLIFF);
    }
}

TEST(wide_narrow_wrapping_and_holed_windows_are_found_exactly)
{
    static const struct {
        model_fn *model;
        struct span span;
    } cases[] = {
        {slow_in_span, {1, 127}},
        {slow_in_span, {1, 2900}},
        {slow_in_span, {100, 3900}},
        {slow_in_span, {0, 0}},
        {slow_in_span, {1777, 1777}},
        {slow_in_span, {4090, 12}},
        {slow_in_span, {4095, 0}},
        {slow_in_span, {4033, 4095}},
        {slow_at_odd_distances, {101, 301}},
        {slow_at_odd_distances, {0, DISTANCES - 1}},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        slow_span = cases[i].span;
        model_sweep(ROLE_PEER, cases[i].model, 10, i);
        assert_int_equal(sweep.window_count, 1);
        assert_window(0, slow_span.first, slow_span.last);
    }
}

TEST(modelled_windows_at_one_size_each_are_told_apart)
{
    model_sweep(ROLE_PEER, two_windows_at_two_sizes, 10, 1);
    assert_int_equal(sweep.window_count, 2);
    assert_window(0, 700, 703);
    assert_window(1, 3000, 3100);
    assert_int_equal(sweep.windows[0].size_min, 4096);
    assert_int_equal(sweep.windows[0].size_max, 4096);
    assert_int_equal(sweep.windows[1].size_max, 256);
}

TEST(a_modelled_mild_shoulder_is_reported_beside_the_window)
{
    model_sweep(ROLE_REP_MOVSB, zen4_shaped, 10, 1);
    assert_window(0, 1, 15);
    assert_int_equal(sweep.windows[0].shoulder.first, 1);
    assert_int_equal(sweep.windows[0].shoulder.last, 31);
    assert_float_equal(sweep.windows[0].shoulder_depth, 2.3F, 0.3F);
}

TEST(the_verdict_goes_by_what_programs_would_meet)
{
    static const struct {
        model_fn *model;
        enum role role;
        unsigned disturbed_percent, malloc_offset, windows;
        enum verdict verdict;
    } cases[] = {
        {flat, ROLE_LIBC, 20, MALLOC_OFFSET, 0, VERDICT_CLEAR},
        {ordinary_costs, ROLE_LIBC, 20, MALLOC_OFFSET, 0, VERDICT_CLEAR},
        {flat, ROLE_LIBC, 35, MALLOC_OFFSET, 0, VERDICT_NOISY},
        {flat, ROLE_LIBC, 80, MALLOC_OFFSET, 0, VERDICT_NOISY},
        {published_zen3, ROLE_PEER, 10, 256, 1, VERDICT_CLIFF},
        {published_zen3, ROLE_REP_MOVSB, 10, MALLOC_OFFSET, 1, VERDICT_CLEAR},
        {published_zen3, ROLE_SMARTCOPY, 10, MALLOC_OFFSET, 1, VERDICT_CLEAR},
        {published_zen3_read, ROLE_READ, 10, MALLOC_OFFSET, 1, VERDICT_CLIFF},
        {published_zen3_read, ROLE_READ, 10, 256, 1, VERDICT_CLEAR},
        {zen4_shaped, ROLE_READ, 10, MALLOC_OFFSET, 1, VERDICT_CLEAR},
        {cliff_in_short_reads, ROLE_READ, 0, MALLOC_OFFSET, 1, VERDICT_CLEAR},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        model_sweep(cases[i].role, cases[i].model, cases[i].disturbed_percent, 1);
        assert_int_equal(sweep.window_count, cases[i].windows);
        assert_int_equal(verdict_with_malloc_at(cases[i].malloc_offset), cases[i].verdict);
    }
}

TEST(raw_rep_movsb_tests_the_cpu_table)
{
    static const struct {
        model_fn *model;
        unsigned disturbed_percent;
        enum agreement on_zen3, on_intel;
    } cases[] = {
        {published_zen3, 10, TABLE_AGREES, TABLE_MISSES_CLIFF},
        {slow_in_span, 10, TABLE_MISSES_WINDOW, TABLE_MISSES_CLIFF},
        {flat, 10, TABLE_CLIFF_UNSEEN, TABLE_AGREES},
        {flat, 50, TABLE_UNTESTED, TABLE_UNTESTED},
    };
    slow_span = (struct span){1, CLIFF_GUARD_DISTANCE + 1};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        model_sweep(ROLE_REP_MOVSB, cases[i].model, cases[i].disturbed_percent, 1);
        assert_int_equal(agreement_on(ZEN3), cases[i].on_zen3);
        assert_int_equal(agreement_on(INTEL), cases[i].on_intel);
    }
}

TEST(a_modelled_fast_moment_that_most_distances_missed_makes_no_window)
{
    model_sweep(ROLE_LIBC, ordinary_costs, 0, 1);
    uint64_t seed = 1;
    for (unsigned d = 0; d < DISTANCES; d++)
        if (random_below(&seed, 100) < 40)
            sweep.rows[2].best_ns[d] /= 2.5F;
    sweep_analyse(&sweep);
    assert_int_equal(verdict_with_malloc_at(MALLOC_OFFSET), VERDICT_CLEAR);
}

TEST(modelled_noise_that_spares_almost_no_timing_makes_no_window)
{
    uint64_t seed = 1;
    sweep = (struct sweep){.role = ROLE_PEER, .row_count = 1, .rows = {{.size = 4096}}};
    for (unsigned d = 0; d < DISTANCES; d++)
        while (sweep.rows[0].tries[d] < CONFIRMING_TRIES)
            samples_record(&sweep.rows[0], d, random_below(&seed, 100) < 1 ? 80 : 3000);
    sweep_analyse(&sweep);
    assert_int_equal(verdict_with_malloc_at(MALLOC_OFFSET), VERDICT_NOISY);
}

TEST(an_unconfirmed_slow_timing_or_an_unfinished_sweep_is_too_noisy_to_tell)
{
    model_sweep(ROLE_LIBC, flat, 0, 1);
    sweep.cut_short = true;
    sweep_analyse(&sweep);
    assert_int_equal(verdict_with_malloc_at(MALLOC_OFFSET), VERDICT_NOISY);

    sweep.cut_short = false;
    sweep.rows[2].best_ns[99] *= 30;
    sweep.rows[2].tries[99] = CONFIRMING_TRIES - 1;
    sweep_analyse(&sweep);
    assert_int_equal(verdict_with_malloc_at(MALLOC_OFFSET), VERDICT_NOISY);
}

TEST(a_confirmed_window_outranks_noise_elsewhere)
{
    model_sweep(ROLE_LIBC, published_zen3, 10, 1);
    sweep.cut_short = true;
    sweep_analyse(&sweep);
    assert_int_equal(verdict_with_malloc_at(MALLOC_OFFSET), VERDICT_CLIFF);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(modelled_zen3_figures_give_their_bounds_sizes_and_depth),
        cmocka_unit_test(wide_narrow_wrapping_and_holed_windows_are_found_exactly),
        cmocka_unit_test(modelled_windows_at_one_size_each_are_told_apart),
        cmocka_unit_test(a_modelled_mild_shoulder_is_reported_beside_the_window),
        cmocka_unit_test(the_verdict_goes_by_what_programs_would_meet),
        cmocka_unit_test(raw_rep_movsb_tests_the_cpu_table),
        cmocka_unit_test(a_modelled_fast_moment_that_most_distances_missed_makes_no_window),
        cmocka_unit_test(modelled_noise_that_spares_almost_no_timing_makes_no_window),
        cmocka_unit_test(an_unconfirmed_slow_timing_or_an_unfinished_sweep_is_too_noisy_to_tell),
        cmocka_unit_test(a_confirmed_window_outranks_noise_elsewhere),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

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
static struct findings findings;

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
    analyse_sweep(&findings, &sweep);
}

static struct survey survey_on(struct cpu cpu, unsigned malloc_offset)
{
    return (struct survey){
        .cpu = cpu, .malloc_offset = malloc_offset, .count = 1, .findings = &findings};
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
    assert_true(index < findings.window_count);
    assert_int_equal(findings.windows[index].span.first, first);
    assert_int_equal(findings.windows[index].span.last, last);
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
        assert_int_equal(findings.window_count, 1);
        assert_window(0, 1, 31);
        const struct window *const window = findings.windows;
        assert_int_equal(window->size_min, 2113);
        assert_int_equal(window->size_max, 524287);
        assert_float_equal(window->depth, 84 / 4.43F, 2.5F);
        assert_float_equal(((float)window->deepest_size / window->slow_ns), 4.43F, 0.2F);
        assert_int_equal(verdict_with_malloc_at(256), VERDICT_CLIFF);
    }
}

TEST(modelled_wider_shifted_narrow_and_wrapping_windows_are_found_exactly)
{
    const struct span spans[] = {{1, 127},     {1, 2900},  {100, 3900}, {2040, 2071}, {0, 0},
                                 {1777, 1777}, {4090, 12}, {4095, 0},   {4033, 4095}};
    for (size_t i = 0; i < COUNT_OF(spans); i++) {
        slow_span = spans[i];
        model_sweep(ROLE_PEER, slow_in_span, 10, i);
        assert_int_equal(findings.window_count, 1);
        assert_window(0, slow_span.first, slow_span.last);
        assert_int_equal(verdict_with_malloc_at(MALLOC_OFFSET), VERDICT_CLIFF);
    }
}

TEST(modelled_windows_at_one_size_each_are_told_apart)
{
    model_sweep(ROLE_PEER, two_windows_at_two_sizes, 10, 1);
    assert_int_equal(findings.window_count, 2);
    assert_window(0, 700, 703);
    assert_window(1, 3000, 3100);
    assert_int_equal(findings.windows[0].size_min, 4096);
    assert_int_equal(findings.windows[0].size_max, 4096);
    assert_int_equal(findings.windows[1].size_max, 256);
}

TEST(a_modelled_window_with_holes_is_one_window)
{
    slow_span = (struct span){101, 301};
    model_sweep(ROLE_PEER, slow_at_odd_distances, 10, 1);
    assert_int_equal(findings.window_count, 1);
    assert_window(0, 101, 301);

    slow_span = (struct span){0, DISTANCES - 1};
    model_sweep(ROLE_PEER, slow_at_odd_distances, 10, 1);
    assert_int_equal(findings.window_count, 1);
    assert_window(0, 0, DISTANCES - 1);
}

TEST(a_modelled_mild_shoulder_is_reported_beside_the_window)
{
    model_sweep(ROLE_REP_MOVSB, zen4_shaped, 10, 1);
    assert_window(0, 1, 15);
    assert_int_equal(findings.windows[0].shoulder.first, 1);
    assert_int_equal(findings.windows[0].shoulder.last, 31);
    assert_float_equal(findings.windows[0].shoulder_depth, 2.3F, 0.3F);
}

TEST(modelled_sweeps_with_no_window_or_only_ordinary_costs_are_clear)
{
    for (uint64_t seed = 0; seed < 2 * SEEDS; seed++) {
        model_sweep(ROLE_LIBC, seed % 2 ? flat : ordinary_costs, 20, seed);
        assert_int_equal(findings.window_count, 0);
        assert_int_equal(verdict_with_malloc_at(MALLOC_OFFSET), VERDICT_CLEAR);
    }
}

TEST(a_modelled_fast_moment_that_most_distances_missed_makes_no_window)
{
    model_sweep(ROLE_LIBC, ordinary_costs, 0, 1);
    uint64_t seed = 1;
    for (unsigned d = 0; d < DISTANCES; d++)
        if (random_below(&seed, 100) < 40)
            sweep.rows[2].best_ns[d] /= 2.5F;
    analyse_sweep(&findings, &sweep);
    assert_int_equal(verdict_with_malloc_at(MALLOC_OFFSET), VERDICT_CLEAR);
}

TEST(heavy_modelled_noise_is_neither_clear_nor_a_cliff)
{
    for (unsigned percent = 35; percent <= 80; percent += 15) {
        model_sweep(ROLE_LIBC, flat, percent, percent);
        assert_int_equal(findings.window_count, 0);
        assert_int_equal(verdict_with_malloc_at(MALLOC_OFFSET), VERDICT_NOISY);
    }
}

TEST(modelled_noise_that_spares_almost_no_timing_makes_no_window)
{
    uint64_t seed = 1;
    sweep = (struct sweep){.role = ROLE_PEER, .row_count = 1, .rows = {{.size = 4096}}};
    for (unsigned d = 0; d < DISTANCES; d++)
        while (sweep.rows[0].tries[d] < CONFIRMING_TRIES)
            samples_record(&sweep.rows[0], d, random_below(&seed, 100) < 1 ? 80 : 3000);
    analyse_sweep(&findings, &sweep);
    assert_int_equal(verdict_with_malloc_at(MALLOC_OFFSET), VERDICT_NOISY);
}

TEST(an_unconfirmed_slow_timing_or_an_unfinished_sweep_is_too_noisy_to_tell)
{
    model_sweep(ROLE_LIBC, flat, 0, 1);
    sweep.cut_short = true;
    analyse_sweep(&findings, &sweep);
    assert_int_equal(verdict_with_malloc_at(MALLOC_OFFSET), VERDICT_NOISY);

    sweep.cut_short = false;
    sweep.rows[2].best_ns[99] *= 30;
    sweep.rows[2].tries[99] = CONFIRMING_TRIES - 1;
    analyse_sweep(&findings, &sweep);
    assert_int_equal(verdict_with_malloc_at(MALLOC_OFFSET), VERDICT_NOISY);
}

TEST(a_confirmed_window_outranks_noise_elsewhere)
{
    model_sweep(ROLE_LIBC, published_zen3, 10, 1);
    sweep.cut_short = true;
    analyse_sweep(&findings, &sweep);
    assert_int_equal(verdict_with_malloc_at(MALLOC_OFFSET), VERDICT_CLIFF);
}

TEST(a_modelled_slow_read_counts_only_where_malloc_puts_its_buffers)
{
    model_sweep(ROLE_READ, published_zen3_read, 10, 1);
    assert_window(0, 1, 31);
    assert_int_equal(verdict_with_malloc_at(MALLOC_OFFSET), VERDICT_CLIFF);
    assert_int_equal(verdict_with_malloc_at(256), VERDICT_CLEAR);

    model_sweep(ROLE_READ, zen4_shaped, 10, 1);
    assert_int_equal(verdict_with_malloc_at(MALLOC_OFFSET), VERDICT_CLEAR);
}

TEST(raw_rep_movsb_tests_the_cpu_table_and_leaves_the_verdict_alone)
{
    model_sweep(ROLE_REP_MOVSB, published_zen3, 10, 1);
    assert_int_equal(verdict_with_malloc_at(MALLOC_OFFSET), VERDICT_CLEAR);
    assert_int_equal(agreement_on(ZEN3), TABLE_AGREES);
    assert_int_equal(agreement_on(INTEL), TABLE_MISSES_CLIFF);

    slow_span = (struct span){1, 128};
    model_sweep(ROLE_REP_MOVSB, slow_in_span, 10, 1);
    assert_int_equal(agreement_on(ZEN3), TABLE_MISSES_WINDOW);

    model_sweep(ROLE_REP_MOVSB, flat, 10, 1);
    assert_int_equal(agreement_on(ZEN3), TABLE_CLIFF_UNSEEN);
    assert_int_equal(agreement_on(INTEL), TABLE_AGREES);

    model_sweep(ROLE_REP_MOVSB, flat, 50, 1);
    assert_int_equal(agreement_on(ZEN3), TABLE_UNTESTED);
}

/* As under the io preload. */
static double cliff_in_short_reads(size_t size, unsigned distance)
{
    const double slowdown = size < 16 * KIB ? 3 : 1.6;
    return (200 + (double)size / 16) * (cliff_window_holds(distance) ? slowdown : 1);
}

TEST(a_window_that_only_short_reads_meet_is_listed_but_spares_a_large_block)
{
    model_sweep(ROLE_READ, cliff_in_short_reads, 0, 1);
    assert_window(0, CLIFF_MIN_DISTANCE, CLIFF_MAX_DISTANCE);
    assert_int_equal(verdict_with_malloc_at(MALLOC_OFFSET), VERDICT_CLEAR);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(modelled_zen3_figures_give_their_bounds_sizes_and_depth),
        cmocka_unit_test(modelled_wider_shifted_narrow_and_wrapping_windows_are_found_exactly),
        cmocka_unit_test(modelled_windows_at_one_size_each_are_told_apart),
        cmocka_unit_test(a_modelled_window_with_holes_is_one_window),
        cmocka_unit_test(a_modelled_mild_shoulder_is_reported_beside_the_window),
        cmocka_unit_test(modelled_sweeps_with_no_window_or_only_ordinary_costs_are_clear),
        cmocka_unit_test(a_modelled_fast_moment_that_most_distances_missed_makes_no_window),
        cmocka_unit_test(heavy_modelled_noise_is_neither_clear_nor_a_cliff),
        cmocka_unit_test(modelled_noise_that_spares_almost_no_timing_makes_no_window),
        cmocka_unit_test(an_unconfirmed_slow_timing_or_an_unfinished_sweep_is_too_noisy_to_tell),
        cmocka_unit_test(a_confirmed_window_outranks_noise_elsewhere),
        cmocka_unit_test(a_modelled_slow_read_counts_only_where_malloc_puts_its_buffers),
        cmocka_unit_test(raw_rep_movsb_tests_the_cpu_table_and_leaves_the_verdict_alone),
        cmocka_unit_test(a_window_that_only_short_reads_meet_is_listed_but_spares_a_large_block),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

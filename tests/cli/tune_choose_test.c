/* Every ladder here is modelled, not measured. Each test starts from thresholds of its own, so that
 * it does not depend on the defaults. */
#include "tests/unit.h"

#include "cli/tune/tuning.h"
#include "cli/util/units.h"

#include <stdlib.h>
#include <string.h>

enum { RUNGS = 16 }; /* up to 64 MiB */

static const struct cpu ZEN3 = {.vendor_id = "AuthenticAMD",
                                .vendor = VENDOR_AMD,
                                .uarch = UARCH_ZEN3,
                                .family = 25,
                                .model = 33,
                                .features = CPU_ERMS | CPU_AVX2};

static const char BASE[] = "rep_movsb_min=never:prefetch_min=1M:stream_min=16M";

static struct ladder ladder;

static void model_method(enum path method, size_t from, size_t to, double speed)
{
    for (size_t rung = 0; rung < RUNGS; rung++)
        for (size_t i = 0; i < PLACEMENT_COUNT; i++)
            if (rung_size(rung) >= from && rung_size(rung) <= to)
                ladder.speed[rung][i][method] = speed;
}

/* A machine that BASE suits. */
static void model_base(void)
{
    ladder = (struct ladder){.rungs = RUNGS, .leaves_cache = true};
    model_method(PATH_FORWARD, 0, GIB, 1);
    model_method(PATH_REP_MOVSB, 0, GIB, 0.8);
    model_method(PATH_PREFETCH, 0, GIB, 0.9);
    model_method(PATH_PREFETCH, MIB, GIB, 1.1);
    model_method(PATH_STREAM, 2 * MIB, GIB, 0.7);
    model_method(PATH_STREAM, 16 * MIB, GIB, 1.5);
}

static struct tunables parse(const char *line, const struct cpu *cpu)
{
    return smartcopy_tunables_parse(line, cpu, NULL, NULL);
}

static struct plan chosen_plan(void)
{
    const struct tunables base = parse(BASE, &ZEN3);
    const struct tunables chosen = choose_thresholds(&ZEN3, &base, &ladder);
    return smartcopy_plan_make(&ZEN3, &chosen);
}

static void assert_unchanged(void)
{
    const struct plan plan = chosen_plan();
    assert_true(plan.rep_movsb_min > plan.rep_movsb_max);
    assert_int_equal(plan.prefetch_min, MIB);
    assert_int_equal(plan.stream_min, 16 * MIB);
}

TEST(thresholds_that_suit_the_machine_stay)
{
    model_base();
    assert_unchanged();
}

TEST(rep_movsb_gets_the_sizes_between_rungs_where_it_wins)
{
    model_base();
    model_method(PATH_REP_MOVSB, 8 * KIB, 256 * KIB, 1.4);
    const struct plan plan = chosen_plan();
    assert_int_equal(plan.rep_movsb_min, 8 * KIB);
    assert_int_equal(plan.rep_movsb_max, 256 * KIB - 1);
    assert_int_equal(method_for(&plan, 64 * KIB, (struct placement){0, 2048}), PATH_REP_MOVSB);
    assert_int_equal(method_for(&plan, 64 * KIB, (struct placement){4090, 9}), PATH_FORWARD);
}

TEST(a_small_gain_or_one_at_a_lone_rung_changes_nothing)
{
    model_base();
    model_method(PATH_REP_MOVSB, 8 * KIB, 256 * KIB, 1.04);
    assert_unchanged();

    model_base();
    model_method(PATH_REP_MOVSB, 8 * KIB, 8 * KIB, 3);
    assert_unchanged();
}

TEST(a_loss_at_one_placement_vetoes_a_gain_at_the_others)
{
    model_base();
    model_method(PATH_REP_MOVSB, 8 * KIB, 256 * KIB, 2);
    for (size_t rung = 0; rung < RUNGS; rung++)
        ladder.speed[rung][PLACEMENT_COUNT - 1][PATH_REP_MOVSB] = 0.97;
    assert_unchanged();
}

TEST(streaming_starts_earlier_or_never_as_the_machine_prefers)
{
    model_base();
    model_method(PATH_STREAM, 4 * MIB, GIB, 1.5);
    assert_int_equal(chosen_plan().stream_min, 4 * MIB);

    model_method(PATH_STREAM, 2 * MIB, GIB, 0.9);
    assert_int_equal(chosen_plan().stream_min, PLAN_NEVER);
}

TEST(sizes_beyond_a_ladder_that_was_cut_short_keep_their_method)
{
    model_base();
    model_method(PATH_STREAM, 2 * MIB, GIB, 0.5);
    ladder.rungs = 12;
    ladder.leaves_cache = false;
    assert_unchanged();
}

TEST(the_line_reads_back_on_its_cpu_and_on_no_other)
{
    static const char text[] = "cpu=AuthenticAMD-25-33:kernel=sse2:rep_movsb_min=8K:"
                               "rep_movsb_max=262143:slow_distance_min=0:slow_distance_max=200:"
                               "stream_min=never:prefetch_min=2M";
    const struct tunables tunables = parse(text, &ZEN3);
    char *const line = tunables_line(&ZEN3, &tunables);
    assert_string_equal(line, text);

    struct cpu other = ZEN3;
    other.model++;
    const struct tunables elsewhere = parse(line, &other);
    assert_null(memchr(elsewhere.given, true, sizeof elsewhere.given));
    free(line);
}

TEST(a_gain_counts_only_with_no_loss_beside_it)
{
    assert_true(is_clear_gain(&(struct comparison){.mean = 1.2, .worst = 0.99, .mix = 0.99}));
    assert_false(is_clear_gain(&(struct comparison){.mean = 1.02, .worst = 1, .mix = 1}));
    assert_false(is_clear_gain(&(struct comparison){.mean = 1.2, .worst = 0.97, .mix = 1}));
    assert_false(is_clear_gain(&(struct comparison){.mean = 1.2, .worst = 1, .mix = 0.97}));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(thresholds_that_suit_the_machine_stay),
        cmocka_unit_test(rep_movsb_gets_the_sizes_between_rungs_where_it_wins),
        cmocka_unit_test(a_small_gain_or_one_at_a_lone_rung_changes_nothing),
        cmocka_unit_test(a_loss_at_one_placement_vetoes_a_gain_at_the_others),
        cmocka_unit_test(streaming_starts_earlier_or_never_as_the_machine_prefers),
        cmocka_unit_test(sizes_beyond_a_ladder_that_was_cut_short_keep_their_method),
        cmocka_unit_test(the_line_reads_back_on_its_cpu_and_on_no_other),
        cmocka_unit_test(a_gain_counts_only_with_no_loss_beside_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* Every ladder here is modelled, not measured. Each test starts from thresholds of its own, so that
 * it does not depend on the defaults. */
#include "tests/unit.h"

#include "cli/tune/choose.h"

#include <string.h>

enum { RUNGS = MAX_RUNGS - 2 }; /* up to 64 MiB */

static const struct cpu ZEN3 = {.vendor_id = "AuthenticAMD",
                                .vendor = VENDOR_AMD,
                                .uarch = UARCH_ZEN3,
                                .family = 25,
                                .model = 33,
                                .features = CPU_ERMS | CPU_AVX2};

static const char BASE[] = "rep_movsb_min=never:prefetch_min=1M:stream_min=16M";

static struct ladder ladder;

/* The plain loop copies this many bytes a nanosecond. */
enum { WARM_RATE = 60, COLD_RATE = 10 };

/* Gives a method these speeds over the loop's, at the sizes `from` up to and including `to`. */
static void model_speeds(enum path method, size_t from, size_t to, double warm, double cold)
{
    for (size_t rung = 0; rung < RUNGS && rung_size(rung) <= to; rung++)
        for (size_t i = 0; i < CASE_COUNT && rung_size(rung) >= from; i++)
            ladder.at[rung].ns[i][method] =
                (double)rung_size(rung) / (i == COLD_CASE ? COLD_RATE * cold : WARM_RATE * warm);
}

static void model_method(enum path method, size_t from, size_t to, double speed)
{
    model_speeds(method, from, to, speed, speed);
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

TEST(a_method_gets_the_sizes_where_it_saves_enough_nanoseconds)
{
    static const struct {
        enum path method;
        size_t from, to;
        double warm, cold;
        size_t rep_movsb_min, rep_movsb_max, stream_min; /* 0 and 0 for no size */
    } cases[] = {
        {PATH_REP_MOVSB, 8 * KIB, 256 * KIB, 1.4, 1.4, 8 * KIB, 256 * KIB - 1, 16 * MIB},
        {PATH_REP_MOVSB, 8 * KIB, 256 * KIB, 1.04, 1.04, 0, 0, 16 * MIB}, /* a small gain */
        {PATH_REP_MOVSB, 8 * KIB, 8 * KIB, 3, 3, 0, 0, 16 * MIB},         /* at a lone rung */
        /* Cold copies take longer, so their smaller ratio decides. */
        {PATH_REP_MOVSB, 4 * KIB, 16 * KIB, 0.62, 1.4, 4 * KIB, 16 * KIB - 1, 16 * MIB},
        {PATH_REP_MOVSB, 8 * KIB, 256 * KIB, 1.5, 0.85, 0, 0, 16 * MIB},
        {PATH_STREAM, 4 * MIB, GIB, 1.5, 1.5, 0, 0, 4 * MIB},
        {PATH_STREAM, 2 * MIB, GIB, 0.9, 0.9, 0, 0, PLAN_NEVER},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        model_base();
        model_speeds(cases[i].method, cases[i].from, cases[i].to, cases[i].warm, cases[i].cold);
        const struct plan plan = chosen_plan();
        const bool has_sizes = plan.rep_movsb_min <= plan.rep_movsb_max;
        assert_int_equal(has_sizes ? plan.rep_movsb_min : 0, cases[i].rep_movsb_min);
        assert_int_equal(has_sizes ? plan.rep_movsb_max : 0, cases[i].rep_movsb_max);
        assert_int_equal(plan.stream_min, cases[i].stream_min);
    }
}

TEST(no_gain_elsewhere_buys_a_loss_at_one_size)
{
    model_base();
    model_method(PATH_REP_MOVSB, 4 * KIB, 512 * KIB, 2);
    model_method(PATH_REP_MOVSB, 16 * KIB, 16 * KIB, 0.9);
    assert_int_equal(chosen_plan().rep_movsb_min, 32 * KIB);
}

/* After a Zen 5, on which `rep movsb` wins by 1.3 times from 32 KiB to 8 MiB. */
TEST(a_gain_stands_though_one_size_and_another_change_are_refused)
{
    model_base();
    model_method(PATH_REP_MOVSB, 32 * KIB, 8 * MIB, 1.3);
    model_method(PATH_STREAM, 8 * MIB, 8 * MIB, 1.5);
    struct plan plan = chosen_plan();
    assert_true(plan.rep_movsb_max == 8 * MIB - 1 && plan.stream_min == 8 * MIB);

    ladder_refuse(&ladder, 6 * MIB);
    ladder_refuse(&ladder, 8 * MIB);
    plan = chosen_plan();
    assert_true(plan.rep_movsb_min == 32 * KIB && plan.rep_movsb_max == 4 * MIB - 1);
    assert_int_equal(plan.stream_min, 16 * MIB);
}

TEST(the_window_stays_shut_though_rep_movsb_seems_to_win_in_it)
{
    model_base();
    model_method(PATH_REP_MOVSB, 0, GIB, 3);
    const struct plan plan = chosen_plan();
    for (size_t rung = 0; rung < RUNGS; rung++) {
        assert_int_equal(method_for(&plan, rung_size(rung), PLACEMENTS[COLD_CASE]), PATH_REP_MOVSB);
        for (unsigned d = CLIFF_MIN_DISTANCE; d <= CLIFF_GUARD_DISTANCE; d++)
            assert_int_not_equal(method_for(&plan, rung_size(rung), (struct placement){0, d}),
                                 PATH_REP_MOVSB);
    }
}

TEST(a_threshold_between_two_rungs_can_move_to_either)
{
    const struct tunables base = parse("rep_movsb_min=never:prefetch_min=1M:stream_min=10M", &ZEN3);
    static const size_t cases[][2] = {{8 * MIB, 8 * MIB}, {32 * MIB, 16 * MIB}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        model_base();
        model_method(PATH_STREAM, 0, GIB, 0.7);
        model_method(PATH_STREAM, cases[i][0], GIB, 2);
        assert_int_equal(choose_thresholds(&ZEN3, &base, &ladder).value[TUNABLE_STREAM_MIN],
                         cases[i][1]);
    }
}

TEST(sizes_beyond_a_ladder_that_was_cut_short_keep_their_method)
{
    model_base();
    model_method(PATH_STREAM, 2 * MIB, GIB, 0.5);
    ladder.rungs = RUNGS - 4;
    ladder.leaves_cache = false;
    assert_int_equal(chosen_plan().stream_min, 16 * MIB);
}

TEST(the_line_reads_back_on_its_cpu_and_on_no_other)
{
    static const char text[] = "cpu=AuthenticAMD-25-33:kernel=sse2:rep_movsb_min=8K:"
                               "rep_movsb_max=262143:slow_distance_min=0:slow_distance_max=200:"
                               "stream_min=never:prefetch_min=2M";
    const struct tunables tunables = parse(text, &ZEN3);
    const char *const line = tunables_line(&ZEN3, &tunables);
    assert_string_equal(line, text);

    struct cpu other = ZEN3;
    other.model++;
    const struct tunables elsewhere = parse(line, &other);
    assert_null(memchr(elsewhere.given, true, sizeof elsewhere.given));
}

SUITE(NULL, NULL)

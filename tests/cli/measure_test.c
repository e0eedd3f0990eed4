/* The timing core, and the workloads that bench and tune share. */
#include "tests/unit.h"

#include "cli/measure/mix.h"
#include "cli/measure/timing.h"

#include <string.h>

static char turns[32];

static void note_turn(void *name, size_t repeats)
{
    (void)repeats;
    turns[strlen(turns)] = *(const char *)name;
}

static void note_preparation(void *name)
{
    (void)name;
    note_turn((void *)"-", 1);
}

TEST(each_round_starts_with_the_next_contestant)
{
    char names[] = "abc";
    struct contestant contestants[3] = {{.prepare = note_preparation}};
    for (size_t i = 0; i < 3; i++) {
        contestants[i].run = note_turn;
        contestants[i].job = &names[i];
        contestants[i].repeats = 1;
    }
    race(contestants, 3, 2, 1e-3);
    race(contestants, 3, 2, 1e-3);
    assert_string_equal(turns, "-abcbc-ac-ab-abc");
    assert_int_equal(contestants[2].rounds, 4);
}

TEST(a_slow_spell_cancels_out_of_a_speedup)
{
    const struct contestant first = {.rounds = 5, .seconds = {1, 1, 8, 8, 90}};
    const struct contestant rival = {.rounds = 5, .seconds = {2, 2, 16, 16, 2}};
    const struct spread seconds = contestant_seconds(&first);
    assert_true(seconds.low == 1 && seconds.median == 8 && seconds.high == 8);
    assert_true(contestant_speedup(&first, &rival).median == 2);
    assert_true(spread_of((double[]){4, 1, 2, 3}, 4).median == 2.5);
    assert_true(spread_share((struct spread){3, 4, 5}) == 0.25);
}

static struct workload typical_mix(size_t span, bool chained)
{
    struct histogram typical = typical_histogram();
    const struct workload mix = mix_draw(&typical, span, chained);
    histogram_free(&typical);
    return mix;
}

TEST(a_mix_starts_within_its_span_and_ends_within_its_buffers)
{
    const struct workload mix = typical_mix(1000, false);
    for (const struct call *call = mix.calls; call < mix.calls + mix.count; call++) {
        assert_true(larger(call->src, call->dst) < 1000);
        assert_true(larger(call->src, call->dst) + call->size <= mix.buffers.size);
    }
    mix_free(mix);
}

TEST(in_a_chain_each_copy_reads_what_the_last_wrote_and_none_overlaps)
{
    const struct workload mix = typical_mix(8 * KIB, true);
    assert_ptr_equal(mix.buffers.src, mix.buffers.dst);
    for (const struct call *call = mix.calls; call < mix.calls + mix.count; call++) {
        assert_true(call == mix.calls || call->src == call[-1].dst);
        assert_true(smaller(call->src, call->dst) + call->size <= larger(call->src, call->dst));
        assert_true(larger(call->src, call->dst) + call->size <= mix.buffers.size);
    }
    mix_free(mix);
}

TEST(calls_that_move_on_reach_every_page_of_their_span_and_keep_their_alignment)
{
    enum { PAGES = 100, SPAN = PAGES * PAGE_BYTES + 123 };
    struct call call = {.size = 1, .src = 7, .dst = 48};
    struct calls_job job = {.workload = {.calls = &call, .count = 1, .dst_span = SPAN}};
    bool reached[PAGES + 1] = {false};
    for (size_t turn = 0; turn < 2 * PAGES; turn++) {
        move_calls_on(&job);
        assert_true(call.src == 7 && call.dst < SPAN && call.dst % PAGE_BYTES == 48);
        reached[call.dst / PAGE_BYTES] = true;
    }
    assert_null(memchr(&reached[1], false, PAGES - 1));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_round_starts_with_the_next_contestant),
        cmocka_unit_test(a_slow_spell_cancels_out_of_a_speedup),
        cmocka_unit_test(a_mix_starts_within_its_span_and_ends_within_its_buffers),
        cmocka_unit_test(in_a_chain_each_copy_reads_what_the_last_wrote_and_none_overlaps),
        cmocka_unit_test(
            calls_that_move_on_reach_every_page_of_their_span_and_keep_their_alignment),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

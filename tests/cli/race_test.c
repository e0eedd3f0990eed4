/* The race, its timing core, and the kinds of work that draw their calls. */
#include "tests/unit.h"

#include "cli/race/calls.h"
#include "cli/race/histogram.h"
#include "cli/race/race.h"

#include <string.h>

static char steps[64];

static void note(char step)
{
    steps[strlen(steps)] = step;
}

static void note_open(struct task *task)
{
    note((char)task->size);
}

static void note_verify(const struct job *job)
{
    (void)job;
    note('?');
}

static void note_prepare(const struct job *job)
{
    if (*job->routine.name == 'a')
        note('-');
}

static void note_run(const struct job *job, size_t repeats)
{
    while (repeats--)
        note(*job->routine.name);
}

static void note_close(struct task *task)
{
    (void)task;
    note('.');
}

TEST(each_round_starts_with_the_next_routine)
{
    static const struct work noted = {note_open, note_verify, note_prepare, note_run, note_close};
    static const struct {
        bool verifies, mixes_rows;
        size_t repeats;
        const char *steps;
    } cases[] = {
        {false, false, 1, "1-abcbc-a.2-abcbc-a."},
        {true, false, 1, "1\?\?\?-abcbc-a.2\?\?\?-abcbc-a."},
        {false, true, 1, "12-abc-abcbc-abc-a.."},
        {false, false, 2, "1-aabbccbbcc-aa.2-aabbccbbcc-aa."},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct race race = {{{.name = "a"}, {.name = "b"}, {.name = "c"}},
                            .routine_count = 3,
                            .rounds = 2,
                            .turn.repeats = cases[i].repeats,
                            .verifies = cases[i].verifies,
                            .mixes_rows = cases[i].mixes_rows};
        race_add(&race, &noted, (struct task){.size = '1'}, "first");
        race_add(&race, &noted, (struct task){.size = '2'}, "second");
        memset(steps, 0, sizeof steps);
        race_run(&race, NULL);
        assert_string_equal(steps, cases[i].steps);
        race_free(&race);
    }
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

TEST(calls_start_within_their_spans_and_end_within_the_buffers)
{
    struct histogram typical = typical_histogram();
    const size_t turn_bytes = MIB;
    const struct {
        const struct work *work;
        struct task task;
    } cases[] = {
        {&roaming_mixed_calls, {.src_span = 1000, .dst_span = 50000, .input = &typical}},
        {&scattered_calls, cold_task(WARM_TO_COLD, 777, 50000, &turn_bytes)},
        {&scattered_calls, cold_task(COLD_TO_WARM, 3 * MIB, 50000, &turn_bytes)},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct buffers buffers = {0};
        struct task task = cases[i].task;
        task_open(&task, cases[i].work, &buffers);
        cases[i].work->prepare(&(struct job){.task = &task});
        const struct call *const calls = ((const struct call_list *)task.state)->calls;
        size_t bytes = 0;
        for (const struct call *call = calls; call < calls + task.calls; bytes += call++->size)
            assert_true(call->src < larger(task.src_span, 1) &&
                        call->dst < larger(task.dst_span, 1) &&
                        call->src + call->size <= buffers.src_size &&
                        call->dst + call->size <= buffers.dst_size);
        assert_true(bytes > 0 && bytes == task.bytes);
        task_close(&task, cases[i].work);
        buffers_free(&buffers);
    }
    histogram_free(&typical);
}

TEST(in_a_chain_each_copy_reads_what_the_last_wrote_and_none_overlaps)
{
    struct histogram typical = typical_histogram();
    struct buffers buffers = {0};
    struct task task = {.dst_span = 8 * KIB, .input = &typical};
    task_open(&task, &chained_calls, &buffers);
    const struct call_list *const list = task.state;
    assert_true(list->in_one_buffer);
    for (const struct call *call = list->calls; call < list->calls + task.calls; call++) {
        assert_true(call == list->calls || call->src == call[-1].dst);
        assert_true(smaller(call->src, call->dst) + call->size <= larger(call->src, call->dst));
        assert_true(larger(call->src, call->dst) + call->size <= buffers.dst_size);
    }
    task_close(&task, &chained_calls);
    buffers_free(&buffers);
    histogram_free(&typical);
}

TEST(calls_that_move_on_reach_every_page_of_their_span_and_keep_their_alignment)
{
    enum { PAGES = 100, SPAN = PAGES * PAGE_BYTES + 123 };
    struct task task = {.dst_span = SPAN};
    struct call *const call = call_list_open(&task, 1)->calls;
    *call = (struct call){.size = 1, .src = 7, .dst = 48};
    bool reached[PAGES + 1] = {false};
    for (size_t turn = 0; turn < 2 * PAGES; turn++) {
        move_calls_on(&(struct job){.task = &task});
        assert_true(call->src == 7 && call->dst < SPAN && call->dst % PAGE_BYTES == 48);
        reached[call->dst / PAGE_BYTES] = true;
    }
    assert_null(memchr(&reached[1], false, PAGES - 1));
    task_free_state(&task);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_round_starts_with_the_next_routine),
        cmocka_unit_test(a_slow_spell_cancels_out_of_a_speedup),
        cmocka_unit_test(calls_start_within_their_spans_and_end_within_the_buffers),
        cmocka_unit_test(in_a_chain_each_copy_reads_what_the_last_wrote_and_none_overlaps),
        cmocka_unit_test(
            calls_that_move_on_reach_every_page_of_their_span_and_keep_their_alignment),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

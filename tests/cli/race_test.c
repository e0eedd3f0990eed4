/* The race, its timing core, and the kinds of work that draw their calls. */
#include "tests/unit.h"

#include "cli/race/calls.h"

#include <string.h>

static char steps[64];

static void note_open(struct task *task)
{
    steps[strlen(steps)] = (char)task->size;
}

static void note_prepare(const struct job *job)
{
    steps[strlen(steps)] = *job->routine.name == 'a' ? '-' : '\0';
}

static void note_run(const struct job *job, size_t repeats)
{
    memset(steps + strlen(steps), *job->routine.name, repeats);
}

static const char *steps_of_race(size_t repeats, bool mixes_rows)
{
    static const struct work noted = {note_open, note_run, .prepare = note_prepare};
    struct race race = {{{.name = "a"}, {.name = "b"}, {.name = "c"}},
                        3,
                        .rounds = 2,
                        .turn.repeats = repeats,
                        .mixes_rows = mixes_rows};
    race_add(&race, (struct task){&noted, .size = '1'}, "");
    race_add(&race, (struct task){&noted, .size = '2'}, "");
    memset(steps, 0, sizeof steps);
    race_run(&race);
    free(race.rows);
    return steps;
}

TEST(each_round_starts_with_the_next_routine)
{
    assert_string_equal(steps_of_race(1, false), "1-abcbc-a2-abcbc-a");
    assert_string_equal(steps_of_race(1, true), "12-abc-abcbc-abc-a");
    assert_string_equal(steps_of_race(2, false), "1-aabbccbbcc-aa2-aabbccbbcc-aa");
}

TEST(a_slow_spell_cancels_out_of_a_speedup)
{
    const struct contestant first = {.rounds = 5, .seconds = {1, 1, 8, 8, 90}};
    const struct contestant rival = {.rounds = 5, .seconds = {2, 2, 16, 16, 2}};
    const struct spread seconds = contestant_seconds(&first);
    assert_true(seconds.low == 1 && seconds.median == 8 && seconds.high == 8);
    assert_true(contestant_speedup(&first, &rival).median == 2);
    assert_true(quantile((double[]){4, 1, 2, 3}, 4, 0.5) == 2.5);
}

TEST(calls_keep_to_their_spans_and_buffers_and_a_chain_is_linked)
{
    struct histogram mix = typical_histogram();
    struct task tasks[] = {
        {&roaming_mixed_calls, .src_span = 1000, 50000, .input = &mix},
        cold_task(WARM_TO_COLD, 777, 50000, MIB),
        cold_task(COLD_TO_WARM, 3 * MIB, 50000, MIB),
        chain_task(&mix),
    };
    for (struct task *task = tasks; task < tasks + COUNT_OF(tasks); task++) {
        task_open(task);
        if (task->work->prepare)
            task->work->prepare(&(struct job){.task = task});
        const struct call *const calls = task->state;
        size_t bytes = 0;
        for (const struct call *c = calls; c < calls + task->calls; bytes += c++->size) {
            assert_true(c->dst + c->size <= buffers.dst_size);
            if (task->in_one_buffer)
                assert_true((c == calls || c->src == c[-1].dst) &&
                            smaller(c->src, c->dst) + c->size <= larger(c->src, c->dst));
            else
                assert_true(c->src < larger(task->src_span, 1) &&
                            c->dst < larger(task->dst_span, 1) &&
                            c->src + c->size <= buffers.src_size);
        }
        assert_true(bytes > 0 && bytes == task->bytes);
        free(task->state);
        buffers_free();
    }
    histogram_free(&mix);
}

TEST(calls_that_move_on_reach_every_page_of_their_span_and_keep_their_alignment)
{
    enum { PAGES = 100, SPAN = PAGES * PAGE_BYTES + 123 };
    struct call call = {.size = 1, .src = 7, .dst = 48};
    bool reached[PAGES + 1] = {false};
    for (size_t turn = 0; turn < 2 * PAGES; turn++) {
        move_calls_on(
            &(struct job){.task = &(struct task){.dst_span = SPAN, .calls = 1, .state = &call}});
        assert_true(call.src == 7 && call.dst < SPAN && call.dst % PAGE_BYTES == 48);
        reached[call.dst / PAGE_BYTES] = true;
    }
    assert_null(memchr(&reached[1], false, PAGES - 1));
}

SUITE(NULL, NULL)

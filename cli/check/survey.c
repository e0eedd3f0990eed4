#include "cli/check/survey.h"

#include "cli/host/host.h"
#include "cli/race/race.h"
#include "cli/race/reads.h"
#include "cli/util/memory.h"

#include <stdlib.h>

static const double MAX_SECONDS = 8.5, TURN_SECONDS = 100e-6;

/* Between a read that the io preload steers, measured at 2.0 on Zen 3, and the published 2.7. */
static const float LONG_READ_SLOWDOWN = 2.25F;

/* The size of the published slow read. It is never touched, so it costs no memory. */
static unsigned malloc_page_offset(void)
{
    void *const volatile block = malloc(64 * MIB);
    if (!block)
        fatal_errno("cannot allocate 64 MiB");
    const unsigned offset = (unsigned)((uintptr_t)block % PAGE_BYTES);
    free(block);
    return offset;
}

/* The time of a read() to that page offset, over that of a read() to where smartcopy_io_place says.
 */
static double read_slowdown(unsigned page_offset)
{
    struct race race = {{{.run = run_placed_read}, {.run = run_read}},
                        .routine_count = 2,
                        .rounds = MAX_ROUNDS,
                        .turn.seconds = TURN_SECONDS};
    struct buffers buffers = {0};
    race_add(&race, &buffer_reads, (struct task){MAX_READ_SIZE, .dst = page_offset}, "malloc");
    race_run(&race, &buffers);
    const double slowdown = row_speedup(race.rows, 1).median;
    race_free(&race);
    buffers_free(&buffers);
    return slowdown;
}

static void enter(struct survey *survey, enum role role, struct routine routine)
{
    survey->sweeps[survey->count].role = role;
    survey->sweeps[survey->count++].routine = routine;
}

struct survey survey_take(const struct routine *peers, size_t peer_count)
{
    struct survey survey = {host_get()->cpu, malloc_page_offset(),
                            .sweeps = xcalloc(ROLE_PEER + peer_count, sizeof *survey.sweeps)};
    if (smartcopy_rep_copier())
        enter(&survey, ROLE_REP_MOVSB, routine_named("rep_movsb", OPERATION_COPY));
    enter(&survey, ROLE_LIBC, routine_named("libc", OPERATION_COPY));
    enter(&survey, ROLE_SMARTCOPY, routine_named("smartcopy", OPERATION_COPY));
    enter(&survey, ROLE_READ, (struct routine){.name = "read()"});
    for (size_t i = 0; i < peer_count; i++)
        enter(&survey, ROLE_PEER, peers[i]);
    pin_to_core();
    survey.malloc_slowdown = read_slowdown(survey.malloc_offset);
    sweeps_run(survey.sweeps, survey.count, MAX_SECONDS);
    return survey;
}

const struct sweep *survey_find(const struct survey *survey, enum role role)
{
    for (size_t i = 0; i < survey->count; i++)
        if (survey->sweeps[i].role == role)
            return &survey->sweeps[i];
    return NULL;
}

bool malloc_is_on_cliff(const struct survey *survey, const struct sweep *reads)
{
    if (!reads->on_cliff[survey->malloc_offset] || reads->cut_short)
        return false;
    const struct samples *const longest = &reads->rows[reads->row_count - 1];
    return !longest->noisy && longest->slowdown[survey->malloc_offset] >= LONG_READ_SLOWDOWN;
}

enum verdict routine_verdict(const struct survey *survey, const struct sweep *sweep)
{
    const enum role role = sweep->role;
    if (role == ROLE_REP_MOVSB || role == ROLE_SMARTCOPY)
        return VERDICT_CLEAR;
    if (role == ROLE_READ ? malloc_is_on_cliff(survey, sweep) : sweep->window_count > 0)
        return VERDICT_CLIFF;
    return sweep->noisy ? VERDICT_NOISY : VERDICT_CLEAR;
}

enum verdict survey_verdict(const struct survey *survey)
{
    enum verdict worst = VERDICT_CLEAR;
    for (size_t i = 0; i < survey->count; i++) {
        const enum verdict verdict = routine_verdict(survey, &survey->sweeps[i]);
        if (verdict > worst)
            worst = verdict;
    }
    return worst;
}

enum agreement table_agreement(const struct survey *survey)
{
    const struct sweep *const raw = survey_find(survey, ROLE_REP_MOVSB);
    if (!raw || (raw->noisy && !raw->window_count))
        return TABLE_UNTESTED;
    if (!cpu_has_cliff(&survey->cpu))
        return raw->window_count ? TABLE_MISSES_CLIFF : TABLE_AGREES;
    const struct span guarded = {CLIFF_MIN_DISTANCE, CLIFF_GUARD_DISTANCE};
    for (unsigned d = 0; d < DISTANCES; d++)
        if (raw->on_cliff[d] && !span_holds(guarded, d))
            return TABLE_MISSES_WINDOW;
    return raw->window_count ? TABLE_AGREES : TABLE_CLIFF_UNSEEN;
}

#include "cli/race/timing.h"

#include <assert.h>
#include <math.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

/* A trial turn must last this share of a real one before it is scaled up. */
static const double TRIAL_SHARE = 0.125;

static cpu_set_t cores_before; /* empty unless we are pinned */

void pin_to_core(void)
{
    const int core = sched_getcpu();
    if (core < 0 || core >= CPU_SETSIZE || CPU_COUNT(&cores_before))
        return;
    cpu_set_t only = {0};
    CPU_SET((size_t)core, &only);
    sched_getaffinity(0, sizeof cores_before, &cores_before);
    sched_setaffinity(0, sizeof only, &only); /* where that is forbidden, the spread tells */
}

void unpin_from_core(void)
{
    if (CPU_COUNT(&cores_before))
        sched_setaffinity(0, sizeof cores_before, &cores_before);
    CPU_ZERO(&cores_before);
}

double now_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

double seconds_of(void (*run)(void *job, size_t repeats), void *job, size_t repeats)
{
    const double start = now_seconds();
    run(job, repeats);
    return now_seconds() - start;
}

static double take_turn(const struct contestant *contestant, size_t repeats)
{
    if (contestant->prepare)
        contestant->prepare(contestant->job);
    return seconds_of(contestant->run, contestant->job, repeats);
}

/* Warms the caches as well. The better of two trials counts: one may be cold or interrupted. */
static size_t repeats_to_fill(const struct contestant *contestant, double turn_seconds)
{
    for (size_t repeats = 1;; repeats *= 4) {
        const double first = take_turn(contestant, repeats);
        const double seconds = fmin(first, take_turn(contestant, repeats));
        if (seconds > turn_seconds * TRIAL_SHARE)
            return (size_t)fmax(1, (double)repeats * turn_seconds / seconds);
    }
}

void take_turns(struct contestant *contestants, size_t count, size_t rounds, double turn_seconds)
{
    for (size_t i = 0; i < count; i++) {
        assert(contestants[i].rounds + rounds <= MAX_ROUNDS);
        if (!contestants[i].repeats)
            contestants[i].repeats = repeats_to_fill(&contestants[i], turn_seconds);
    }
    for (size_t round = 0; round < rounds && count; round++) {
        const size_t first = contestants[0].rounds;
        for (size_t turn = 0; turn < count; turn++) {
            struct contestant *next = &contestants[(first + turn) % count];
            next->seconds[next->rounds++] = take_turn(next, next->repeats) / (double)next->repeats;
        }
    }
}

static int ascending(const void *a, const void *b)
{
    const double left = *(const double *)a, right = *(const double *)b;
    return (left > right) - (left < right);
}

double quantile(double *values, size_t count, double share)
{
    assert(count > 0);
    qsort(values, count, sizeof *values, ascending);
    const double place = share * (double)(count - 1);
    const double below = values[(size_t)floor(place)], above = values[(size_t)ceil(place)];
    return below + (above - below) * (place - floor(place));
}

static struct spread spread_of(double *values, size_t count)
{
    return (struct spread){quantile(values, count, 0.25), quantile(values, count, 0.5),
                           quantile(values, count, 0.75)};
}

struct spread contestant_seconds(const struct contestant *contestant)
{
    double seconds[MAX_ROUNDS];
    memcpy(seconds, contestant->seconds, sizeof seconds);
    return spread_of(seconds, contestant->rounds);
}

struct spread contestant_speedup(const struct contestant *first, const struct contestant *rival)
{
    double ratios[MAX_ROUNDS];
    for (size_t round = 0; round < first->rounds; round++)
        ratios[round] = rival->seconds[round] / first->seconds[round];
    return spread_of(ratios, first->rounds);
}

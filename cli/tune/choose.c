#include "cli/tune/choose.h"

#include "cli/util/memory.h"
#include "cli/util/units.h"

#include <math.h>
#include <stdlib.h>

/* Both aligned; as from mmap to malloc; both misaligned; the source alone misaligned. */
const struct placement PLACEMENTS[PLACEMENT_COUNT] = {{0, 0}, {0, 16}, {3, 2056}, {1000, 0}};

/* A change of method pays for itself above this gain, which is well clear of the noise. */
static const double WORTHWHILE_GAIN = 1.05;

/* Of two lines that do the same, this makes the shorter one win. */
static const double COST_OF_A_KEY = 1e-6;

enum path method_for(const struct plan *plan, size_t size, struct placement placement)
{
    const uintptr_t apart = (UINTPTR_MAX >> 1) + 1; /* so that no size overlaps */
    const enum path path =
        smartcopy_route(plan, apart + placement.dst, placement.src, smaller(size, apart / 2)).path;
    return path == PATH_BACKWARD ? PATH_FORWARD : path;
}

double mean_speed(const struct ladder *ladder, size_t rung, enum path method)
{
    double product = 1, count = 0;
    for (size_t i = 0; i < PLACEMENT_COUNT; i++)
        if (ladder->speed[rung][i][method] > 0) {
            product *= ladder->speed[rung][i][method];
            count++;
        }
    return count > 0 ? pow(product, 1 / count) : 0;
}

struct search {
    const struct cpu *cpu;
    const struct ladder *ladder;
    struct plan base;
};

/* What `plan` gains at one size, going by the nearest rung; -INFINITY if it risks a loss. */
static double score_size(const struct search *search, const struct plan *plan, size_t size,
                         size_t rung)
{
    const struct ladder *const ladder = search->ladder;
    const bool known = ladder->leaves_cache || size < rung_size(ladder->rungs - 1);
    double score = 0;
    for (size_t i = 0; i < PLACEMENT_COUNT; i++) {
        const enum path before = method_for(&search->base, size, PLACEMENTS[i]);
        const enum path after = method_for(plan, size, PLACEMENTS[i]);
        const double *const speed = ladder->speed[rung][i];
        if (before == after)
            continue;
        if (!known || speed[before] <= 0 || speed[after] < speed[before])
            return -INFINITY;
        score += log(speed[after] / speed[before] / WORTHWHILE_GAIN);
    }
    return score;
}

static double score_tunables(const struct search *search, const struct tunables *tunables)
{
    const struct plan plan = smartcopy_plan_make(search->cpu, tunables);
    double score = score_size(search, &plan, PLAN_NEVER - 1, search->ladder->rungs - 1);
    for (size_t rung = 0; rung < search->ladder->rungs && isfinite(score); rung++)
        score += score_size(search, &plan, rung_size(rung) - 1, rung) +
                 score_size(search, &plan, rung_size(rung), rung);
    for (enum tunable tunable = 0; tunable < TUNABLE_COUNT; tunable++)
        score -= tunables->given[tunable] * COST_OF_A_KEY;
    return score;
}

/* Each threshold is on a rung, or "never", or left alone: one digit of the candidate's number. */
static const enum tunable THRESHOLDS[] = {TUNABLE_REP_MOVSB_MIN, TUNABLE_REP_MOVSB_MAX,
                                          TUNABLE_PREFETCH_MIN, TUNABLE_STREAM_MIN};

/* False past the last candidate. */
static bool set_candidate(struct tunables *tunables, size_t number, size_t rungs)
{
    for (size_t i = 0; i < COUNT_OF(THRESHOLDS); i++, number /= rungs + 2) {
        const size_t digit = number % (rungs + 2);
        const bool is_max = THRESHOLDS[i] == TUNABLE_REP_MOVSB_MAX;
        if (digit < rungs)
            tunable_set(tunables, THRESHOLDS[i], rung_size(digit) - is_max);
        else if (digit == rungs)
            tunable_set(tunables, THRESHOLDS[i], PLAN_NEVER);
    }
    return number == 0;
}

struct tunables choose_thresholds(const struct cpu *cpu, const struct tunables *base,
                                  const struct ladder *ladder)
{
    const struct search search = {cpu, ladder, smartcopy_plan_make(cpu, base)};
    struct tunables best = *base;
    double best_score = score_tunables(&search, base);
    for (size_t number = 0;; number++) {
        struct tunables candidate = *base;
        if (!set_candidate(&candidate, number, ladder->rungs))
            return best;
        const double score = score_tunables(&search, &candidate);
        if (score > best_score) {
            best = candidate;
            best_score = score;
        }
    }
}

static char *format_value(enum tunable tunable, size_t value)
{
    if (tunable == TUNABLE_KERNEL)
        return xasprintf("%s", smartcopy_kernel_label((enum kernel)value));
    if (value == PLAN_NEVER)
        return xasprintf("never");
    if (value == 0 || value % KIB)
        return xasprintf("%zu", value);
    return value % MIB ? xasprintf("%zuK", value / KIB) : xasprintf("%zuM", value / MIB);
}

char *tunables_line(const struct cpu *cpu, const struct tunables *tunables)
{
    char tag[CPU_TAG_SIZE];
    smartcopy_cpu_tag(tag, cpu);
    char *line = xasprintf("cpu=%s", tag);
    for (enum tunable tunable = 0; tunable < TUNABLE_COUNT; tunable++) {
        if (!tunables->given[tunable])
            continue;
        char *const head = line, *const value = format_value(tunable, tunables->value[tunable]);
        line = xasprintf("%s:%s=%s", head, smartcopy_tunable_key(tunable), value);
        free(head);
        free(value);
    }
    return line;
}

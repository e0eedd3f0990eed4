#include "cli/tune/choose.h"

#include "cli/util/memory.h"
#include "cli/util/units.h"

#include <math.h>

/* Both aligned; as from mmap to malloc; both misaligned; the source alone misaligned. Cold copies
 * lie anywhere, and nearly all of them take the path of the last. */
const struct placement PLACEMENTS[CASE_COUNT] = {{0, 0}, {0, 16}, {3, 2056}, {1000, 0}, {0, 2048}};

/* Of two lines that do the same, this makes the shorter one win. */
static const double COST_OF_A_KEY = 1e-6;

enum path method_for(const struct plan *plan, size_t size, struct placement placement)
{
    const uintptr_t apart = (UINTPTR_MAX >> 1) + 1; /* so that no size overlaps */
    const enum path path =
        smartcopy_route(plan, apart + placement.dst, placement.src, smaller(size, apart / 2)).path;
    return path == PATH_BACKWARD || path == PATH_LANES ? PATH_FORWARD : path;
}

double weighed_ns(const double ns[CASE_COUNT])
{
    double sum = 0;
    for (size_t i = 0; i < CASE_COUNT; i++) {
        if (ns[i] <= 0)
            return 0;
        sum += i == COLD_CASE ? ns[i] : ns[i] / WARM_CASES;
    }
    return sum / 2;
}

bool plans_differ_at(const struct plan *a, const struct plan *b, size_t size)
{
    for (size_t i = 0; i < CASE_COUNT; i++)
        if (a->kernel != b->kernel ||
            method_for(a, size, PLACEMENTS[i]) != method_for(b, size, PLACEMENTS[i]))
            return true;
    return false;
}

static double plan_ns(const struct plan *plan, size_t size, const struct timings *timings)
{
    double ns[CASE_COUNT];
    for (size_t i = 0; i < CASE_COUNT; i++)
        ns[i] = timings->ns[i][method_for(plan, size, PLACEMENTS[i])];
    return weighed_ns(ns);
}

struct search {
    const struct cpu *cpu;
    const struct ladder *ladder;
    struct plan base;
};

/* What `plan` gains at one size; -INFINITY if it loses, or if we cannot tell. */
static double score_size(const struct search *search, const struct plan *plan, size_t size,
                         const struct timings *timings)
{
    if (!plans_differ_at(plan, &search->base, size))
        return 0;
    const double ns = plan_ns(plan, size, timings);
    const double speed = ns > 0 ? plan_ns(&search->base, size, timings) / ns : 0;
    return speed < MIN_SPEED ? -INFINITY : log(speed / WORTHWHILE_GAIN);
}

/* The same for the sizes from a rung up to the next. */
static double score_step(const struct search *search, const struct plan *plan, size_t rung)
{
    static const struct timings unknown;
    const struct ladder *const ladder = search->ladder;
    const bool top = rung + 1 == ladder->rungs;
    const bool is_known = !ladder->refused[rung] && (!top || ladder->leaves_cache);
    const struct timings *const low = is_known ? &ladder->at[rung] : &unknown;
    const struct timings *const high = is_known && !top ? low + 1 : low;
    const size_t last = top ? PLAN_NEVER - 1 : rung_size(rung + 1) - 1;
    return (score_size(search, plan, rung_size(rung), low) + score_size(search, plan, last, high)) /
           2;
}

static double score_tunables(const struct search *search, const struct tunables *tunables)
{
    const struct plan plan = smartcopy_plan_make(search->cpu, tunables);
    double score = 0;
    for (size_t rung = 0; rung < search->ladder->rungs && isfinite(score); rung++)
        score += score_step(search, &plan, rung);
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

void ladder_refuse(struct ladder *ladder, size_t size)
{
    for (size_t rung = 0; rung < ladder->rungs; rung++)
        ladder->refused[rung] |= size / rung_size(rung) == 1;
}

static const char *value_text(enum tunable tunable, size_t value)
{
    if (tunable == TUNABLE_KERNEL)
        return smartcopy_kernel_label((enum kernel)value);
    if (value == 0 || value % KIB)
        return value == PLAN_NEVER ? "never" : formatted("%zu", value);
    return value % MIB ? formatted("%zuK", value / KIB) : formatted("%zuM", value / MIB);
}

const char *tunables_line(const struct cpu *cpu, const struct tunables *tunables)
{
    char tag[CPU_TAG_SIZE];
    smartcopy_cpu_tag(tag, cpu);
    const char *line = formatted("cpu=%s", tag);
    for (enum tunable tunable = 0; tunable < TUNABLE_COUNT; tunable++)
        if (tunables->given[tunable])
            line = formatted("%s:%s=%s", line, smartcopy_tunable_key(tunable),
                             value_text(tunable, tunables->value[tunable]));
    return line;
}

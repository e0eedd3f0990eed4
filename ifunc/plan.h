/* Policy: which kernel copies on a CPU, and where it changes method. */
#ifndef IFUNC_PLAN_H
#define IFUNC_PLAN_H

#include "cpudetect/cliff.h"
#include "ifunc/kernel.h"
#include "ifunc/layout.h"

/* A threshold that no copy reaches. */
#define PLAN_NEVER SIZE_MAX

/* Buffers that do not overlap are copied by the first of these that applies, or else by the plain
 * vector loop. Ranges include both ends; one whose max is below its min is empty. */
struct plan {
    size_t rep_movsb_min, rep_movsb_max; /* `rep movsb` for these sizes... */
    size_t slow_min, slow_max;           /* ...unless (dst - src) mod 4096 is in this range */
    size_t stream_min;                   /* non-temporal stores from this size up */
    size_t prefetch_min;                 /* ordinary stores with prefetching from this size up */
    size_t lanes_min;    /* two parts of the buffer at once from this size up; fills too */
    size_t prefault_min; /* from this size up, any method and any fill prefaults dst first */
    uint32_t loop_width; /* bytes a move in the loops: the kernel's, or fewer */
    enum kernel kernel;

    /* A fill streams, or else takes `rep stosb`, or else the lanes. */
    size_t rep_stosb_min;
    size_t fill_stream_min;

    uint32_t stream_lanes; /* of a copy that streams: 2, or else 4 */
};

/* The plain loop for everything. */
#define PLAIN_PLAN(which, width)                                                           \
    {                                                                                      \
        .rep_movsb_min = PLAN_NEVER, .stream_min = PLAN_NEVER, .prefetch_min = PLAN_NEVER, \
        .lanes_min = PLAN_NEVER, .prefault_min = PLAN_NEVER, .loop_width = (width),        \
        .kernel = (which), .rep_stosb_min = PLAN_NEVER, .fill_stream_min = PLAN_NEVER      \
    }

/* What a user may set. tunables.h reads it from a line of text. */
enum tunable {
    TUNABLE_KERNEL,        /* an enum kernel */
    TUNABLE_REP_MOVSB_MIN, /* the others as in struct plan; "never" is PLAN_NEVER */
    TUNABLE_REP_MOVSB_MAX,
    TUNABLE_SLOW_MIN,
    TUNABLE_SLOW_MAX,
    TUNABLE_STREAM_MIN,
    TUNABLE_PREFETCH_MIN,
    TUNABLE_LANES_MIN,
    TUNABLE_PREFAULT_MIN,
    TUNABLE_REP_STOSB_MIN,
    TUNABLE_FILL_STREAM_MIN,
    TUNABLE_COUNT
};

/* All zero: none given. */
struct tunables {
    bool given[TUNABLE_COUNT];
    size_t value[TUNABLE_COUNT];
};

/* A pure function. Any CPU and any tunables give a plan that copies correctly there. */
struct plan smartcopy_plan_make(const struct cpu *cpu, const struct tunables *tunables);

/* The plan of this process. */
const struct plan *smartcopy_plan_active(void);

#endif

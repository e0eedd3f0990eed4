/* The fixes, and which of them a command line asks for. */
#ifndef CLI_LAUNCH_REQUEST_H
#define CLI_LAUNCH_REQUEST_H

#include "cli/util/options.h"
#include "cpudetect/cliff.h"

/* The later a preload stands here, the earlier it stands in LD_PRELOAD. */
enum fix {
    FIX_MEMCPY,
    FIX_TUNABLE,
    FIX_IO,
    FIX_PREFAULT,       /* of copies and fills */
    FIX_PREFAULT_READS, /* --prefault asks for both */
    FIX_HUGE_HEAP,
    FIX_COUNT
};

struct fix_facts {
    const char *key;      /* in JSON */
    const char *title;    /* completes "the ..." */
    const char *preload;  /* its file name, or NULL */
    const char *function; /* one that the preload stands in for */
    enum { DEFAULT_OFF, DEFAULT_ON_CLIFF, DEFAULT_ON } by_default;
};

extern const struct fix_facts fix_facts[FIX_COUNT];

/* The tunable's value under the fix: no copy that glibc would give to `rep movsb` is this long. */
#define FIXED_THRESHOLD GIB

enum choice { CHOICE_AUTOMATIC, CHOICE_ON, CHOICE_OFF };

struct request {
    enum choice choices[FIX_COUNT];
    bool only_if_affected;
};

/* For a table of options, whose own values must stay below these. */
enum { OPTION_ON = 256, OPTION_OFF = OPTION_ON + FIX_COUNT, OPTION_IF_AFFECTED = 512 };
/* clang-format off */
#define FIX_OPTIONS(name, fix) \
    {name, no_argument, NULL, OPTION_ON + (fix)}, {"no-" name, no_argument, NULL, OPTION_OFF + (fix)}
#define REQUEST_OPTIONS                                                   \
    FIX_OPTIONS("memcpy", FIX_MEMCPY), FIX_OPTIONS("huge-heap", FIX_HUGE_HEAP), \
    FIX_OPTIONS("tunable", FIX_TUNABLE), FIX_OPTIONS("io", FIX_IO),       \
    FIX_OPTIONS("prefault", FIX_PREFAULT),                                \
    {"only-if-affected", no_argument, NULL, OPTION_IF_AFFECTED}
/* clang-format on */

/* Ignores an option that is not one of those. */
void request_take_option(struct request *request, int option);

/* Whether nothing is to be changed at all. */
bool request_is_idle(const struct request *request, const struct cpu *cpu);

struct decision {
    bool wanted;
    const char *reason; /* why, or why not */
};

struct decision request_decide(const struct request *request, enum fix fix, const struct cpu *cpu);

#endif

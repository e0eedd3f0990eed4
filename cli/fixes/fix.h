/* The fixes, and which of them a command line asks for. */
#ifndef CLI_FIXES_FIX_H
#define CLI_FIXES_FIX_H

#include "cli/host/glibc.h"
#include "cli/host/image.h"
#include "cli/util/options.h"

enum fix {
    FIX_MEMCPY,
    FIX_TUNABLE,
    FIX_IO,
    FIX_PREFAULT,       /* of copies and fills: a setting in SMARTCOPY_TUNABLES */
    FIX_PREFAULT_READS, /* --prefault asks for both */
    FIX_HUGE_HEAP,
    FIX_COUNT
};

struct fix_facts {
    const char *key;   /* in JSON */
    const char *title; /* completes "the ..." */
    enum { DEFAULT_OFF, DEFAULT_ON_CLIFF, DEFAULT_ON } by_default;
    const char *preload; /* its file name, or NULL */
    /* Or NULL. The fix is in force if the first has its value, or a greater one. */
    const struct glibc_setting *settings;
    const char *functions[5]; /* a library that defines one of these keeps the calls */
};

extern const struct fix_facts fix_facts[FIX_COUNT];

/* Why a fix would not get the executable's own calls, or NULL. It completes "PATH ...", and lasts
 * until the next call. */
const char *fix_bypassed_by(enum fix fix, const struct image *image);

struct request {
    enum choice { CHOICE_AUTOMATIC, CHOICE_ON, CHOICE_OFF } choices[FIX_COUNT];
    bool only_if_affected;
};

/* For a table of options, whose own values must stay below these. */
enum { OPTION_ON = 256, OPTION_OFF = OPTION_ON + FIX_COUNT, OPTION_IF_AFFECTED = 512 };
/* clang-format off */
#define FIX_OPTIONS(name, fix) \
    {name, no_argument, NULL, OPTION_ON + (fix)}, {"no-" name, no_argument, NULL, OPTION_OFF + (fix)}
#define REQUEST_OPTIONS                                                     \
    FIX_OPTIONS("memcpy", FIX_MEMCPY), FIX_OPTIONS("tunable", FIX_TUNABLE), \
    FIX_OPTIONS("io", FIX_IO), FIX_OPTIONS("prefault", FIX_PREFAULT),       \
    FIX_OPTIONS("huge-heap", FIX_HUGE_HEAP),                                \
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

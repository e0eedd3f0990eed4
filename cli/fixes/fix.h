/* The fixes, and which of them a command line asks for. */
#ifndef CLI_FIXES_FIX_H
#define CLI_FIXES_FIX_H

#include "cli/host/image.h"
#include "cli/util/options.h"
#include "cpudetect/cliff.h"

enum fix {
    FIX_MEMCPY,
    FIX_TUNABLE,
    FIX_IO,
    FIX_PREFAULT,       /* of copies and fills: a setting in SMARTCOPY_TUNABLES */
    FIX_PREFAULT_READS, /* --prefault asks for both */
    FIX_HUGE_HEAP,
    FIX_COUNT
};

struct glibc_setting {
    const char *name; /* in GLIBC_TUNABLES; NULL ends a table */
    uint64_t value;
    const char *variable; /* an older way for the user to set it, or NULL */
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

/* Why a fix would not get the executable's own calls, or NULL. It completes "PATH ...". */
const char *fix_bypassed_by(enum fix fix, const struct image *image);

struct request {
    enum choice { CHOICE_AUTOMATIC, CHOICE_ON, CHOICE_OFF } choices[FIX_COUNT];
    bool only_if_affected;
};

/* The options that make a request, for a table of flags. */
flag_fn take_choice;
/* clang-format off */
#define FIX_FLAGS(request, fix, name, help) \
    {"--" name, NULL, help, take_choice, .target = &(request)->choices[fix]}, \
    {"--no-" name, NULL, NULL, take_choice, .target = &(request)->choices[fix]}
#define REQUEST_FLAGS(request) \
    FIX_FLAGS(request, FIX_MEMCPY, "memcpy", "faster memcpy, memmove and memset (default: on)"), \
    FIX_FLAGS(request, FIX_TUNABLE, "tunable", \
              "keep copies inside glibc off the cliff (default: on where the CPU has it)"), \
    FIX_FLAGS(request, FIX_IO, "io", \
              "keep large reads of files off the cliff (default: on for Zen 3 and 4)"), \
    FIX_FLAGS(request, FIX_HUGE_HEAP, "huge-heap", \
              "put glibc's malloc on huge pages (default: off; a sparse heap grows)"), \
    FIX_FLAGS(request, FIX_PREFAULT, "prefault", \
              "fewer page faults in large copies, fills and file reads (default: off)"), \
    {"--only-if-affected", NULL, "no fix at all on a CPU without the cliff", take_switch, \
     .target = &(request)->only_if_affected}
/* clang-format on */

enum choice request_choice(const struct request *request, enum fix fix);

/* Whether nothing is to be changed at all. */
bool request_is_idle(const struct request *request, const struct cpu *cpu);

struct decision {
    bool wanted;
    const char *reason; /* why, or why not */
};

struct decision request_decide(const struct request *request, enum fix fix, const struct cpu *cpu);

#endif

/* What is known of a glibc without running it. */
#ifndef CLI_HOST_GLIBC_H
#define CLI_HOST_GLIBC_H

#include "cli/host/elf-file.h"

/* glibc gives no copy below this tunable's value to `rep movsb`. */
#define GLIBC_THRESHOLD_TUNABLE "glibc.cpu.x86_rep_movsb_threshold"

struct glibc {
    unsigned minor;   /* 36 for glibc 2.36; 0 when not known */
    bool has_tunable; /* it came with 2.32, and distributions have backported it */
};

/* `file` is glibc's loader or a static program, and `name` its file name. */
struct glibc glibc_identify(struct bytes file, const char *name);

/* The release that began to copy with `rep movsb`. */
enum { GLIBC_FIRST_WITH_REP_MOVSB = 24 };

static inline bool glibc_predates_rep_movsb(unsigned minor)
{
    return minor && minor < GLIBC_FIRST_WITH_REP_MOVSB;
}

/* Both ends are included. It is empty when max is below min. */
struct size_range {
    uint64_t min, max;
};

/* The sizes that an unpatched glibc 2.`minor` gives to `rep movsb` on a Zen 3; false if they are
 * not known. A max of UINT64_MAX stands for its non-temporal threshold, which depends on the L3. */
bool glibc_rep_movsb_on_zen3(unsigned minor, struct size_range *sizes);

#endif

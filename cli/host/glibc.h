/* What is known of a glibc without running it. */
#ifndef CLI_HOST_GLIBC_H
#define CLI_HOST_GLIBC_H

#include "cli/host/elf-file.h"
#include "cpudetect/cliff.h"

/* glibc gives no copy below this tunable's value to `rep movsb`. */
#define GLIBC_THRESHOLD_TUNABLE "glibc.cpu.x86_rep_movsb_threshold"

struct glibc_setting {
    const char *name; /* in GLIBC_TUNABLES; NULL ends a table */
    uint64_t value;
    const char *variable; /* an older way for the user to set it, or NULL */
};

struct glibc {
    unsigned minor;   /* 36 for glibc 2.36; 0 when not known */
    bool has_tunable; /* it came with 2.32, and distributions have backported it */
    bool has_hugetlb; /* its malloc can ask for huge pages, as from 2.35 */
};

/* `file` is glibc's loader or a static program, and `name` its file name. */
struct glibc glibc_identify(struct bytes file, const char *name);

/* By the file's name, which had the version in it until 2.34. */
static inline bool is_libc(const char *path)
{
    return starts_with(basename(path), "libc.so") || starts_with(basename(path), "libc-2.");
}

static inline bool glibc_predates_rep_movsb(unsigned minor)
{
    return minor && minor < CLIFF_FIRST_GLIBC;
}

#endif

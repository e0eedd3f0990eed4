/* Whether the C library's own memcpy would meet this CPU's cliff. */
#ifndef CLI_HOST_EXPOSURE_H
#define CLI_HOST_EXPOSURE_H

#include "cli/host/image.h"
#include "cli/report/report.h"
#include "cpudetect/cliff.h"

enum exposed { EXPOSED_NO, EXPOSED_YES, EXPOSED_UNKNOWN };

struct exposure {
    enum exposed exposed;
    const char *libc;   /* libc_name() */
    const char *reason; /* completes "exposed:", "not exposed:" or "may be exposed:" */
};

const char *libc_name(void); /* "glibc 2.36" */

/* Of the libc that we run on, under our GLIBC_TUNABLES. A preloaded memcpy makes no difference. */
struct exposure exposure_of_libc(const struct cpu *cpu);

struct libc_evidence {
    struct glibc glibc;
    const char *diagnostics; /* what `ld.so --list-diagnostics` printed */
    const char *tunables;    /* GLIBC_TUNABLES, or NULL */
};

/* The pure part. */
struct exposure exposure_judge(const struct cpu *cpu, const struct libc_evidence *evidence);

/* Adds the member "libc", which is the field "C library". */
void exposure_report(struct report *report, const struct exposure *exposure);

/* What a report of timings starts with: the CPU, the C library and our kernel. */
void setup_report(struct report *report);

#endif

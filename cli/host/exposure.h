/* Whether the C library's own memcpy would meet this CPU's cliff. */
#ifndef CLI_HOST_EXPOSURE_H
#define CLI_HOST_EXPOSURE_H

#include "cli/util/json.h"
#include "cpudetect/cliff.h"

enum exposed { EXPOSED_NO, EXPOSED_YES, EXPOSED_UNKNOWN };

struct exposure {
    enum exposed exposed;
    const char *libc; /* libc_name() */
    char reason[160]; /* completes "exposed:", "not exposed:" or "may be exposed:" */
};

const char *libc_name(void); /* "glibc 2.36" */

/* Asks glibc's loader, which sees our GLIBC_TUNABLES. A preloaded memcpy makes no difference. */
struct exposure exposure_of_libc(const struct cpu *cpu);

/* The pure part: `diagnostics` is what `ld.so --list-diagnostics` printed. */
struct exposure exposure_judge(const struct cpu *cpu, const char *diagnostics);

/* Writes the member "libc". */
void exposure_json(struct json *json, const struct exposure *exposure);

#endif

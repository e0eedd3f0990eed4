/* SMARTCOPY_TUNABLES: key=value pairs between colons. docs/copying.md describes the keys. */
#ifndef IFUNC_TUNABLES_H
#define IFUNC_TUNABLES_H

#include "ifunc/plan.h"

#define TUNABLES_VARIABLE "SMARTCOPY_TUNABLES"

/* A longer line is ignored whole. */
enum { TUNABLES_MAX_LENGTH = 4096 };

/* Hears of each ignored item; it is `length` bytes of the line, with no NUL after them. */
typedef void tunable_ignored_fn(void *context, const char *item, size_t length, const char *why);

/* The usable items of `line`, which may be NULL, as may `ignored`. The last of a key wins. With
 * cpu=VENDOR-FAMILY-MODEL (AuthenticAMD-25-17) anywhere in it, the line holds on that CPU alone,
 * but for prefault_min, which is no property of a CPU. */
struct tunables smartcopy_tunables_parse(const char *line, const struct cpu *cpu,
                                         tunable_ignored_fn *ignored, void *context);

const char *smartcopy_tunable_key(enum tunable tunable);

/* The value that cpu= must have to match. Of the vendor it keeps only letters and digits. */
enum { CPU_TAG_SIZE = 40 };
void smartcopy_cpu_tag(char tag[CPU_TAG_SIZE], const struct cpu *cpu);

#endif

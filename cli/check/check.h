/* What the files of `smartcopy check` share. */
#ifndef CLI_CHECK_CHECK_H
#define CLI_CHECK_CHECK_H

#include "cli/report/report.h"
#include "cli/sweep/sweep.h"

/* verdict.c, which is pure. `malloc_offset` is where in its page a large block from malloc starts.
 */

enum verdict { VERDICT_CLEAR, VERDICT_NOISY, VERDICT_CLIFF }; /* a later one outranks an earlier */

/* Would programs hit a cliff through this routine? */
enum verdict verdict_on(const struct sweep *sweep, unsigned malloc_offset);

/* How the sweep of `rep movsb`, which may be NULL, compares with what the CPU table says. */
enum agreement {
    TABLE_UNTESTED,
    TABLE_AGREES,
    TABLE_MISSES_CLIFF,  /* it lists none, and there is one */
    TABLE_MISSES_WINDOW, /* it lists one, but not at these distances */
    TABLE_CLIFF_UNSEEN   /* it lists one, and there is none */
};

enum agreement table_agreement(const struct cpu *cpu, const struct sweep *raw);

/* heat-map.c: a line for each size, and two panels, one of all distances and one close up. */

/* In 79 columns of ASCII. The characters alone carry the meaning. */
void heat_map_report(struct report *report, const struct sweep *sweeps, size_t count);
void heat_map_save(const char *path, const struct sweep *sweeps, size_t count);

#endif

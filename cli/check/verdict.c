#include "cli/check/check.h"

/* Between a read that the io preload steers, measured at 1.8 on Zen 3, and the published 2.7. */
static const float LONG_READ_SLOWDOWN = 2.25F;

/* A large block is filled by long reads, and the io preload leaves short ones alone. */
static bool slows_the_longest_read(const struct sweep *reads, unsigned offset)
{
    if (!reads->on_cliff[offset] || reads->cut_short)
        return false;
    const struct samples *const longest = &reads->rows[reads->row_count - 1];
    return !longest->noisy && longest->slowdown[offset] >= LONG_READ_SLOWDOWN;
}

enum verdict verdict_on(const struct sweep *sweep, unsigned malloc_offset)
{
    const enum role role = sweep->role;
    if (role == ROLE_REP_MOVSB || role == ROLE_SMARTCOPY) /* which programs have to ask for */
        return VERDICT_CLEAR;
    if (role == ROLE_READ ? slows_the_longest_read(sweep, malloc_offset) : sweep->window_count > 0)
        return VERDICT_CLIFF;
    return sweep->noisy ? VERDICT_NOISY : VERDICT_CLEAR;
}

enum agreement table_agreement(const struct cpu *cpu, const struct sweep *raw)
{
    if (!raw || (raw->noisy && !raw->window_count))
        return TABLE_UNTESTED;
    if (!cpu_has_cliff(cpu))
        return raw->window_count ? TABLE_MISSES_CLIFF : TABLE_AGREES;
    const struct span guarded = {CLIFF_MIN_DISTANCE, CLIFF_GUARD_DISTANCE};
    for (unsigned d = 0; d < DISTANCES; d++)
        if (raw->on_cliff[d] && !span_holds(guarded, d))
            return TABLE_MISSES_WINDOW;
    return raw->window_count ? TABLE_AGREES : TABLE_CLIFF_UNSEEN;
}

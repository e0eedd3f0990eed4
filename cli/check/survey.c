#include "cli/check/survey.h"

const struct findings *survey_find(const struct survey *survey, enum role role)
{
    for (size_t i = 0; i < survey->count; i++)
        if (survey->findings[i].sweep->role == role)
            return &survey->findings[i];
    return NULL;
}

bool malloc_is_on_cliff(const struct survey *survey, const struct findings *reads)
{
    if (!reads->on_cliff[survey->malloc_offset] || reads->sweep->cut_short)
        return false;
    const struct graded_row *const longest = &reads->rows[reads->sweep->row_count - 1];
    return !longest->noisy && longest->grade[survey->malloc_offset] != GRADE_USUAL;
}

enum verdict routine_verdict(const struct survey *survey, const struct findings *findings)
{
    const enum role role = findings->sweep->role;
    if (role == ROLE_REP_MOVSB || role == ROLE_SMARTCOPY)
        return VERDICT_CLEAR;
    if (role == ROLE_READ ? malloc_is_on_cliff(survey, findings) : findings->window_count > 0)
        return VERDICT_CLIFF;
    return findings->noisy ? VERDICT_NOISY : VERDICT_CLEAR;
}

enum verdict survey_verdict(const struct survey *survey)
{
    enum verdict worst = VERDICT_CLEAR;
    for (size_t i = 0; i < survey->count; i++) {
        const enum verdict verdict = routine_verdict(survey, &survey->findings[i]);
        if (verdict > worst)
            worst = verdict;
    }
    return worst;
}

enum agreement table_agreement(const struct survey *survey)
{
    const struct findings *const raw = survey_find(survey, ROLE_REP_MOVSB);
    if (!raw || (raw->noisy && !raw->window_count))
        return TABLE_UNTESTED;
    if (!cpu_has_cliff(&survey->cpu))
        return raw->window_count ? TABLE_MISSES_CLIFF : TABLE_AGREES;
    const struct span guarded = {CLIFF_MIN_DISTANCE, CLIFF_GUARD_DISTANCE};
    for (unsigned d = 0; d < DISTANCES; d++)
        if (raw->on_cliff[d] && !span_holds(guarded, d))
            return TABLE_MISSES_WINDOW;
    return raw->window_count ? TABLE_AGREES : TABLE_CLIFF_UNSEEN;
}

/* Which fixes are at work in one running process. */
#ifndef CLI_STATUS_JUDGE_H
#define CLI_STATUS_JUDGE_H

#include "cli/launch/request.h"
#include "cli/status/process.h"

/* From best to worst, for one who expects the fix. */
enum fix_state { STATE_ON, STATE_UNNEEDED, STATE_UNKNOWN, STATE_OFF };

struct verdict {
    enum fix_state state;
    char reason[200]; /* outside text; empty when there is nothing to add */
};

struct judged {
    struct process process;
    struct verdict verdicts[FIX_COUNT];
};

/* Fills in the verdicts. False if the process has exited, before or meanwhile. */
bool judge_process(struct judged *judged);

/* The worst of the expected fixes; STATE_ON if all are on or unneeded. */
enum fix_state judge_worst(const struct judged *judged, const bool expected[FIX_COUNT]);

#endif

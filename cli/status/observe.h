/* Which fixes are at work in one running process. */
#ifndef CLI_STATUS_OBSERVE_H
#define CLI_STATUS_OBSERVE_H

#include "cli/fixes/judge.h"
#include "cli/host/process.h"

/* False if the process has exited, before or meanwhile. */
bool observe(struct verdict verdicts[FIX_COUNT], struct process *process);

#endif

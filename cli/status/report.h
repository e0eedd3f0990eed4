/* What `smartcopy status` prints. */
#ifndef CLI_STATUS_REPORT_H
#define CLI_STATUS_REPORT_H

#include "cli/status/judge.h"

struct survey {
    bool expected[FIX_COUNT];
    size_t count;
    struct judged *processes;
    bool some_are_hidden;
    enum fix_state worst; /* of the expected fixes, in all the processes */
};

void status_print_text(const struct survey *survey);
void status_print_json(const struct survey *survey);

#endif

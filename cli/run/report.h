/* What `smartcopy run` prints. `program` is NULL when none was named. */
#ifndef CLI_RUN_REPORT_H
#define CLI_RUN_REPORT_H

#include "cli/launch/fixes.h"

/* The variables that the fixes edit, as they were before: NULL for one that was not set. */
enum { RUN_VARIABLE_COUNT = 4 };
struct run_variables {
    char *values[RUN_VARIABLE_COUNT];
};

struct run_variables run_variables_save(void);
void run_variables_free(struct run_variables *saved);

enum env_form { FORM_SHELL, FORM_PLAIN };

void run_warn(const struct fix_outcome outcomes[FIX_COUNT]);
void run_explain(const struct fix_outcome outcomes[FIX_COUNT], const struct program *program);
void run_print_env(const struct run_variables *before, enum env_form form);
void run_print_json(const struct fix_outcome outcomes[FIX_COUNT], const struct program *program,
                    const struct run_variables *before);

#endif
